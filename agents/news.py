"""Which projects an agent has to look at. A night with nothing new should cost next to nothing."""

from hitherto import clock
from hitherto.agents.consolidate import proposals
from hitherto.config import Config
from hitherto.model import checksum
from hitherto.privacy.policy import Policy
from hitherto.store import Store, events, projects, state
from hitherto.system import git

_ONLY_REPORT = ("patterns", "causal", "twin")  # what they write is no other agent's evidence

Marks = dict[int | None, str]  # by project; None is what belongs to none


def find(db: Store, config: Config, agent: str, scopes: list[int | None]) -> Marks:
    """The scopes that have changed since the agent last ran, each with a checksum of its state."""
    last_event = events.last_changes(db, not_by=(agent, *_ONLY_REPORT))
    shared = [last_event.get(None), config.stamp, clock.zone()]
    marks = {
        scope: checksum(str([*shared, last_event.get(scope), *_state(db, agent, scope or 0)]))
        for scope in scopes
    }
    return {s: mark for s, mark in marks.items() if mark != state.get(db, "seen", f"{agent}:{s}")}


def note_seen(db: Store, agent: str, marks: Marks) -> None:
    for scope, mark in marks.items():
        state.put(db, "seen", mark, of=f"{agent}:{scope}")


def _state(db: Store, agent: str, project: int) -> list[object]:
    marks: list[object] = [projects.get(db, project).revision]
    if agent == "consolidate":
        marks.append(proposals.overdue(db, project))
    elif agent == "causal":
        marks.append(git.stamp(projects.get(db, project).folder))
    elif agent == "twin":
        marks.append(Policy(db).allows_project(project))
    return marks
