"""Which projects an agent has to look at. A night with nothing new should cost next to nothing."""

from hitherto.agents.consolidate import proposals

from hitherto import clock
from hitherto.config import Config
from hitherto.model import checksum
from hitherto.privacy.policy import Policy
from hitherto.store import meta, projects
from hitherto.store.db import Store
from hitherto.system import git

_ONLY_REPORT = ("patterns", "causal", "twin")  # what they write is no other agent's evidence

Marks = dict[int | None, str]  # by project; None is what belongs to none


def find(db: Store, config: Config, agent: str, scopes: list[int | None]) -> Marks:
    """Those whose state differs from what the agent last saw, each with a checksum of it."""
    sql = f"""
        SELECT project_id, max(id) FROM events
        WHERE ref != '' AND author != ? AND author NOT IN {_ONLY_REPORT} GROUP BY project_id
    """
    last_event = dict(db.execute(sql, (agent,)).fetchall())
    shared = [last_event.get(None), config.stamp, clock.zone()]
    marks = {
        scope: checksum(str([*shared, last_event.get(scope), *_state(db, agent, scope or 0)]))
        for scope in scopes
    }
    return {s: mark for s, mark in marks.items() if mark != meta.get(db, _key(agent, s))}


def note_seen(db: Store, agent: str, marks: Marks) -> None:
    for scope, mark in marks.items():
        meta.put(db, _key(agent, scope), mark)


def forget_seen(db: Store) -> None:
    """A new version may find more in the same history."""
    db.execute("DELETE FROM meta WHERE key GLOB 'seen:*'")


def _state(db: Store, agent: str, project: int) -> list[object]:
    state: list[object] = [projects.revision(db, project)]
    if agent == "consolidate":
        state.append(proposals.overdue(db, project))
    elif agent == "causal":
        state.append(git.stamp(projects.folder(db, project)))
    elif agent == "twin":
        state.append(Policy(db).allows_project(project))
    return state


def _key(agent: str, scope: int | None) -> str:
    return f"seen:{agent}:{scope}"
