"""The greeting, and the store's counts."""

from dataclasses import dataclass

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.hooks import deliver
from hitherto.store import Store, episodes, greetings, memories, projects, sessions
from hitherto.views import greeting


@dataclass(frozen=True)
class Stats:
    projects: int
    sessions: int
    episodes: int
    memories: int


def briefing(project: Folder = None) -> str:
    """The greeting that a session in the folder would get now."""
    with access.opened() as db:
        checkout, policy = access.checkout(db, project), access.policy_of(db)
        if not policy.allows(checkout):
            return ""
        found = project if isinstance(project, int) else policy.register(checkout)
        return _greeting(db, found, greetings.lead(db, found, checkout.branch))


def latest_briefing() -> str:
    with access.opened() as db:
        latest = greeting.latest_projects(db)
        return _greeting(db, latest[0].project_id, "") if latest else ""


def stats() -> Stats:
    with access.maintained() as db:
        return count_all(db)


def count_all(db: Store) -> Stats:
    in_use = len(projects.by_activity(db))
    return Stats(in_use, sessions.count(db), episodes.count(db), memories.count(db))


def _greeting(db: Store, project: int, lead: str) -> str:
    made = greeting.render(db, project, lead)
    return deliver.text_of(deliver.framed("greeting", made.offers, made.subject))
