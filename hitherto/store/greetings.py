"""Rendered greetings, kept so that SessionStart only has to look one up."""

from hitherto import clock
from hitherto.store.db import Row, Store

NOTHING, TALK, WORK = range(3)  # a session's substance


def lead(db: Store, project: int, branch: str, compacted_session: str = "") -> str:
    """Which session a greeting starts with: the one just compacted, this branch's, or the last."""
    if compacted_session:
        return f"session:{compacted_session}"
    sql = "SELECT 1 FROM sessions WHERE project_id = ? AND branch = ? AND substance = ?"
    return f"branch:{branch}" if branch and db.number(sql, project, branch, WORK) else ""


def get(db: Store, project: int, lead: str, client: str = "claude") -> Row | None:
    sql = """
        SELECT text, banner, NOT stale AND zone = ? AND expires > ? AS is_fresh
        FROM greetings JOIN projects ON id = project_id
        WHERE project_id = ? AND lead = ? AND client = ?
    """
    return db.row(sql, clock.zone(), clock.now(), project, lead, client)


def put(
    db: Store, project: int, lead: str, client: str, text: str, banner: str, expires: str
) -> None:
    sql = "REPLACE INTO greetings VALUES (?, ?, ?, ?, ?, ?, ?)"
    db.execute(sql, (project, lead, client, text, banner, clock.zone(), expires))


def drop(db: Store, project: int) -> None:
    db.execute("DELETE FROM greetings WHERE project_id = ?", (project,))
