"""Sessions on chosen days, and what the agents make of them."""

from hitherto import improve
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.read import list_memories

NO_MODULE = "Exit code 1\nE   ModuleNotFoundError: No module named 'tidepool'"


def on(machine, folder, day, hour=10, **options):
    """A session on a day of March 2026."""
    return machine.session(folder, at=f"2026-03-{day:02d}T{hour:02d}:00:00+00:00", **options)


def night(agent="all", **options):
    """The changes, as "action: text"."""
    import_history()
    report = improve(agent, **options)
    assert report.failures == []
    return [f"{change.action}: {change.text}" for change in report]


def stated(state="active"):
    found = list_memories(state=state, limit=100).memories
    return [memory for memory in found if memory.kind != "insight"]


def findings(tag):
    return list_memories(tag=tag, limit=100).memories


def greeted(start):
    """The greeting's lines that begin so."""
    return [line for line in briefing().splitlines() if line.startswith(start)]


def trip(machine, shop, day):
    session = on(machine, shop, day).user("Add tide alerts").edit("alerts.py")
    return session.bash("pytest", NO_MODULE, error=True).bash("uv run pytest", "3 passed")
