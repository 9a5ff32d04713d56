"""Taking up a plain rule or a reversal as soon as it is captured, and not only at night."""

from hitherto import clock
from hitherto.config import Config
from hitherto.model import STATEMENTS, Episode
from hitherto.store import Store, episodes, events, memories, projects, runs, state
from hitherto.system import locks

NAME = "hearing"  # of its runs, which must not pass for the night's


def catch_up(db: Store, config: Config) -> None:
    """Look at each project's new prompts. If the consolidator is at work, they wait."""
    if "consolidate" not in config.enabled_agents:
        return
    for project in projects.every(db):
        mark = f"{NAME}:{project.id}"
        if new := episodes.prompts_after(db, project.id, state.get(db, "seen", mark)):
            with locks.held("consolidate") as locked:
                if not locked:
                    return
                try:
                    if _cannot_wait(db, project.id, new):
                        first = min(prompt.time for prompt in new)
                        _consolidate(db, project.id, max(first, config.kept_since))
                finally:  # a kill is made up for, but a failure is left to the night
                    state.put(db, "seen", new[-1].ref, of=mark)


def _cannot_wait(db: Store, project: int, prompts: list[Episode]) -> bool:
    from hitherto.english import rules  # most commands find no new prompt

    if any(rule.is_plain for prompt in prompts for rule in rules.of(prompt)):
        return True
    may_reverse = memories.count_current(db, project, STATEMENTS)
    return bool(may_reverse) and any(rules.changes(one) or rules.lifts(one) for one in prompts)


def _consolidate(db: Store, project: int, since: str) -> None:
    from hitherto.agents import journal  # most turns are spared these
    from hitherto.agents.consolidate import proposals

    seen_event = events.last_id(db)
    changes = list(proposals.at_once(db, project, since))
    if changes:
        run = runs.begin(db, NAME, clock.now())
        for change in changes:
            journal.apply(db, run, change, seen_event)
        runs.end(db, run)
