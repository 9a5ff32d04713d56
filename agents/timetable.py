"""When each agent runs, and which runs cron has missed."""

from datetime import datetime, timedelta

from hitherto import clock
from hitherto.config import Config
from hitherto.store import Store, state

# In cron's notation and local time: minute, hour, and the day of the week from Sunday.
TIMES = {
    "consolidate": "0 1 * * *",
    "briefing": "30 5 * * *",
    "patterns": "0 23 * * *",
    "twin": "0 2 * * 0",
    "causal": "0 23 * * 5",
}
GRACE = timedelta(minutes=10)  # for cron to start a run by itself


def start(db: Store, config: Config) -> None:
    """Begin the timetable. No run counts as missed from before the first installation."""
    state.setdefault(db, "scheduled_since", clock.now())
    note_next(db, config)


def note_run(db: Store, agent: str, time: str) -> None:
    """Record that a run over all projects has ended. A failed one is not tried again early."""
    state.put(db, "ran", time, of=agent)


def due(db: Store, agent: str) -> str:
    last = state.get(db, "ran", agent) or state.get(db, "scheduled_since")
    if last > clock.shift(clock.now(), days=1):
        return clock.now()  # the clock was wrong then, so when it last ran is not known
    return _next(TIMES[agent], last) if last else clock.NEVER


def missed(db: Store, config: Config) -> list[str]:
    return [agent for agent in config.enabled_agents if due(db, agent) <= clock.now()]


def note_next(db: Store, config: Config) -> None:
    """Store when the next agent is due, so that SessionStart needs only one lookup."""
    times = (due(db, agent) for agent in config.enabled_agents)
    state.put(db, "agents_due", min(times, default=clock.NEVER))


def call_early(db: Store) -> None:
    state.put(db, "agents_due", clock.now())


def _next(line: str, after: str) -> str:
    minute, hour, _, _, weekday = line.split()
    since = clock.local(after).replace(tzinfo=None)  # wall time, which is what cron goes by
    moment: datetime = since.replace(hour=int(hour), minute=int(minute), second=0, microsecond=0)
    while moment <= since or weekday not in ("*", str(moment.isoweekday() % 7)):
        moment += timedelta(days=1)
    return clock.stamp(moment + GRACE)
