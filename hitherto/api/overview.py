"""The greeting, and the store's counts."""

from dataclasses import dataclass

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.store import greetings
from hitherto.store.db import Store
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
        checkout = access.checkout(db, project)
        if not (policy := access.policy_of(db)).allows(checkout):
            return ""
        found = policy.register(checkout)
        return greeting.render(db, found, greetings.lead(db, found, checkout.branch)).text


def latest_briefing() -> str:
    with access.opened() as db:
        latest = greeting.latest_projects(db)
        return greeting.render(db, latest[0].id, "").text if latest else ""


def stats() -> Stats:
    with access.maintained() as db:
        return count_all(db)


def count_all(db: Store) -> Stats:
    """The one episode that stands for another machine's session is not counted."""
    sql = """
        SELECT
            (SELECT count(*) FROM (
                SELECT project_id FROM sessions
                UNION SELECT project_id FROM memories WHERE project_id IS NOT NULL
            )),
            (SELECT count(*) FROM sessions WHERE client != 'git'),
            (SELECT count(*) FROM episodes) - (
                SELECT count(*) FROM sessions s CROSS JOIN episodes ON s.id = session_id
                WHERE machine != ''
            ),
            (SELECT count(*) FROM memories)
    """
    return Stats(*db.execute(sql).fetchone())
