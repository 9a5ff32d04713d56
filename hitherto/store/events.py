"""The append-only log of changes to memories, and of what agents post for each other.

SQLite admits one writer at a time, so ids become visible in order and a cursor skips nothing.
"""

from collections.abc import Collection

from hitherto import clock
from hitherto.store.db import IN_LIST, Record, Store


class Event(Record):
    TABLE = "events"

    id: int
    time: str
    project_id: int | None
    type: str
    author: str
    ref: str  # empty if it was posted
    text: str


def add(
    db: Store,
    project: int | None,
    type: str,
    author: str,
    ref: str = "",
    text: str = "",
    time: str = "",
) -> int:
    fields = {"time": time or clock.now(), "type": type, "author": author, "ref": ref, "text": text}
    return db.insert("events", project_id=project, **fields).lastrowid or 0


def find(
    db: Store,
    *scopes: int | None,
    ref: str | None = None,
    after: int | None = None,
    type: str | None = None,
    limit: int = -1,
) -> list[Event]:
    """The events of some projects, oldest first. None is the global scope; with no scope, all."""
    in_scope = {f"ifnull(project_id, 0) {IN_LIST}": [scope or 0 for scope in scopes] or None}
    tests: dict[str, object] = {**in_scope, "ref = ?": ref, "id > ?": after, "type = ?": type}
    return db.find(Event, tests, f"id LIMIT {limit:d}")


def posted(db: Store, project: int | None) -> list[Event]:
    """What was posted in a project or, with None, anywhere."""
    return find(db, project, ref="") if project else find(db, ref="")


def page(db: Store, project: int, size: int, offset: int) -> list[Event]:
    """A page of the project's events and the global ones, newest first."""
    where = "ifnull(project_id, 0) IN (?, 0) ORDER BY id DESC LIMIT ?, ?"
    return db.select(Event, where, project, offset, size)


def count_alike(db: Store, project: int | None, type: str, author: str, ref: str, time: str) -> int:
    where = "project_id IS ? AND type = ? AND author = ? AND ref = ? AND time = ?"
    return len(db.select(Event, where, project, type, author, ref, time))


def last_id(db: Store) -> int:
    return db.number("SELECT max(id) FROM events")


def last_time(db: Store, ref: str) -> str:
    return db.text("SELECT max(time) FROM events WHERE ref = ?", ref)


def last_changes(db: Store, not_by: Collection[str]) -> dict[int | None, int]:
    """By scope, the id of the last change to a memory."""
    sql = f"SELECT project_id, max(id) FROM events WHERE ref != '' AND author NOT {IN_LIST}"
    return dict(db.run(f"{sql} GROUP BY project_id", not_by).fetchall())


def reword(db: Store, event: Event, type: str, author: str, text: str) -> None:
    db.update("events", "id = ?", event.id, type=type, author=author, text=text)
