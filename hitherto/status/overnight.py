"""Whether the agents run, and their model answers."""

from contextlib import nullcontext

from hitherto import clock, config, log, upkeep
from hitherto.agents import timetable
from hitherto.agents.consolidate import asking
from hitherto.status.health import Health, State
from hitherto.store import db as store
from hitherto.store import runs
from hitherto.system import locks
from hitherto.system.paths import printable
from hitherto.text import count

OVERDUE = 7  # days; a night that was missed is made up for without a word


def of_agents() -> Health:
    settings, said = config.load(), []
    state: State = "ok"
    with store.connect() as db:
        for agent in (*settings.enabled_agents, upkeep.NAME):
            run = runs.last(db, agent)
            with locks.held(agent) if run and run.error else nullcontext(True) as is_idle:
                if not run:
                    said.append(f"{agent} never ran")
                elif run.error and is_idle:
                    state = "warn"
                    said.append(f"{agent} failed on {clock.minute(run.time)}: {run.error}")
                else:
                    said.append(f"{agent} {'ran' if is_idle else 'began'} {clock.minute(run.time)}")
        missed = timetable.missed(db, settings)
        due = min((timetable.due(db, agent) for agent in missed), default=clock.NEVER)
    if state == "warn":
        said.append(f"see {printable(log.path())}, then run `hitherto improve`")
    elif due < clock.shift(clock.now(), days=-OVERDUE):
        state = "warn"
        said.append(f"runs have been missed since {clock.day(due)}; run `hitherto improve`")
    elif missed:
        said.append(f"your next session makes up for the missed runs of {', '.join(missed)}")
    return state, "; ".join(said)


def of_model() -> Health:
    model = config.load().model
    if not model.provider:
        return "ok", "off; no model is called"
    with store.connect() as db:
        usage = asking.last_usage(db)
    caps = f"{model.provider}, at most {model.max_calls} calls of {asking.INPUT:,} characters a run"
    if not usage:
        return "ok", f"{caps}; never called"
    used = f"{count(usage.calls, 'call')} and {usage.characters:,} characters"
    last = f"{caps}; {used} on {clock.minute(usage.time)}"
    if usage.error:
        cure = "Mend that, or [model] in config.toml. It is tried again after your next session."
        return "warn", f"{last}, and it failed: {usage.error}. {cure}"
    return "ok", last
