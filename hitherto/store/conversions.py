"""The parts of migrations that SQL cannot do.

Each sees the tables as its own script left them, so it uses none of the package's queries.
"""

import json
import sqlite3
from typing import Any

from hitherto.model import checksum, checksum_of_fields

Fields = dict[str, Any]


def _to_format_2(db: sqlite3.Connection) -> None:
    """Sync's checksums were of Python's `repr`. Those that still match become those of fields."""
    for item, before in db.execute("SELECT item, checksum FROM synced").fetchall():
        found = _summary(db, item) if item.startswith("session:") else _memory(db, item)
        if found and checksum(found[1]) == before:
            sql = "UPDATE synced SET checksum = ? WHERE item = ?"
            db.execute(sql, (checksum_of_fields(found[0]), item))


def _memory(db: sqlite3.Connection, ref: str) -> tuple[Fields, str] | None:
    """A memory's fields, and the text that format 1 hashed."""
    sql = """
        SELECT key, tags, importance, confidence, pinned, expires, standing, standing_since,
            decided_by, kind, id, adjustment, project_id FROM memories WHERE ref = ?
    """
    if not (rows := _rows(db, sql, ref)):
        return None
    row = rows[0]
    kind, memory, adjustment, project = map(row.pop, ("kind", "id", "adjustment", "project_id"))
    sql = "SELECT text, author, recorded FROM versions WHERE memory_id = ? ORDER BY version"
    versions = _rows(db, sql, memory)
    sql = """
        SELECT version, valid_from, valid_until, ended_by
        FROM spans JOIN versions v ON v.id = version_id WHERE memory_id = ? ORDER BY spans.id
    """
    by_start = {(span["valid_from"], span["version"]): span for span in _rows(db, sql, memory)}
    spans = [by_start[start] for start in sorted(by_start)]
    links = db.execute("SELECT relation, target FROM links WHERE source = ? ORDER BY 1, 2", (ref,))
    fields = {"ref": ref, "kind": kind, "versions": versions, "spans": spans} | row
    fields.update(
        tags=tuple(json.loads(row["tags"])),
        importance=round(row["importance"] - adjustment, 6),
        pinned=bool(row["pinned"]),
        links=tuple(map(tuple, links)),
        project=project,
    )
    nested = {
        "versions": tuple(_Written("Version", version) for version in versions),
        "spans": tuple(_Written("Span", span) for span in spans),
    }
    return fields, repr(_Written("Replica", fields | nested))


def _summary(db: sqlite3.Connection, item: str) -> tuple[Fields, str] | None:
    """The fields of a session's summary, and the text that format 1 hashed."""
    sql = "SELECT ended, digest FROM sessions WHERE client = ? AND name = ? AND digest IS NOT NULL"
    if not (rows := _rows(db, sql, *item.split(":", 2)[1:])):
        return None
    ended, digest = rows[0]["ended"], json.loads(rows[0]["digest"])
    for part in (digest, *digest["tasks"], *digest["failing"]):
        part["ref"] = ""
    del digest["edited"][50:]
    classes = {"tasks": "Task", "commits": "Commit", "failing": "Failure"}
    nested = {key: [_Written(name, one) for one in digest[key]] for key, name in classes.items()}
    return {"ended": ended, "digest": digest}, repr((ended, _Written("Digest", digest | nested)))


class _Written:
    """Has the `repr` of a dataclass with that name and those fields."""

    def __init__(self, name: str, fields: Fields) -> None:
        self.text = f"{name}({', '.join(f'{key}={value!r}' for key, value in fields.items())})"

    def __repr__(self) -> str:
        return self.text


def _rows(db: sqlite3.Connection, sql: str, *values: object) -> list[Fields]:
    cursor = db.execute(sql, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


BY_FORMAT = {2: _to_format_2}
