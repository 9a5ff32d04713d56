"""The append-only log of changes to memories, and of what agents post for each other.

SQLite admits one writer at a time, so ids become visible in order and a cursor skips nothing.
"""

from dataclasses import dataclass

from hitherto import clock
from hitherto.store.db import Store


@dataclass(frozen=True)
class Event:
    id: int
    time: str
    type: str
    author: str
    ref: str
    text: str


def add(
    db: Store, project: int | None, type: str, author: str, ref: str = "", text: str = ""
) -> Event:
    sql = """
        INSERT INTO events (time, project_id, type, author, ref, text) VALUES (?, ?, ?, ?, ?, ?)
        RETURNING id, time, type, author, ref, text
    """
    return Event(*db.execute(sql, (clock.now(), project, type, author, ref, text)).fetchall()[0])


def after(db: Store, project: int, cursor: int, type: str | None, limit: int) -> list[Event]:
    sql = """
        SELECT id, time, type, author, ref, text FROM events
        WHERE id > ? AND (project_id = ? OR project_id IS NULL) AND type = ifnull(?, type)
        ORDER BY id LIMIT ?
    """
    return [Event(*row) for row in db.execute(sql, (cursor, project, type, limit))]
