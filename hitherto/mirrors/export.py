"""Writing the store, or one project of it, as JSON Lines."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from sqlite3 import Row
from typing import IO, Any

from hitherto.memories.replicas import replica as replicas
from hitherto.mirrors import wire
from hitherto.redact import redact_all, redact_header
from hitherto.store import origins, tombstones
from hitherto.store.db import Store
from hitherto.system import files

_TEXTS = {
    *("text", "output", "path", "branch", "title", "custom_title", "summary"),
    *("key", "tags", "event"),
}
_IS_CHOSEN = """project_id IS ifnull(:project, project_id)
    AND ifnull(project_id, 0) NOT IN (SELECT value FROM json_each(:without))"""


def write(db: Store, file: IO[bytes], project: int | None, without: set[int]) -> Counter[str]:
    """Returns how many lines of each type it wrote."""
    counts = Counter[str]()
    db.execute("BEGIN")  # one moment's state, whoever writes meanwhile
    try:
        for line in lines(db, project, without):
            file.write(wire.dump(line))
            counts[line.type] += 1
    finally:
        db.execute("ROLLBACK")
    file.write(wire.dump(wire.End(counts.total())))
    return counts


def edit(path: Path, change: Callable[[str], str]) -> None:
    """Take something out of the texts in an export. A line that is damaged stays as it is."""
    with path.open("rb") as old, files.replacing(path) as new:
        for data in old:
            try:
                edited = _edited(line := json.loads(data), change)
            except ValueError:
                edited = line = None
            new.write(
                data if edited == line else f"{json.dumps(edited, ensure_ascii=False)}\n".encode()
            )


def _edited(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_edited(inner, change) for inner in value]
    if not isinstance(value, dict):
        return value
    edited = {
        k: redact_all(v, change) if k in _TEXTS else _edited(v, change) for k, v in value.items()
    }
    if isinstance(header := value.get("front_matter"), dict):
        edited["front_matter"] = redact_header(header, change)
    if "links" in value and "versions" in value:  # a name may be any part of a text, in lower case
        is_same = edited["versions"] == value["versions"]
        edited["links"] = [link for link in value["links"] if is_same or link[0] != "about"]
    return edited


def lines(db: Store, project: int | None, without: set[int]) -> Iterator[wire.Line]:
    origin, chosen = origins.of_all(db), {"project": project, "without": json.dumps([*without])}
    yield wire.Header(wire.FORMAT)
    for session in db.execute(f"SELECT * FROM sessions WHERE {_IS_CHOSEN} ORDER BY id", chosen):
        described = _columns(session, wire.SessionLine, scripted=bool(session["scripted"]))
        yield wire.SessionLine(origin[session["project_id"]], **described)
        sql = "SELECT * FROM episodes WHERE session_id = ? ORDER BY id"
        for row in db.execute(sql, (session["id"],)):
            yield wire.EpisodeLine(**_columns(row, wire.EpisodeLine, retired=bool(row["retired"])))
    for row in db.execute(f"SELECT * FROM events WHERE {_IS_CHOSEN} ORDER BY id", chosen):
        described = _columns(row, wire.EventLine, event=row["type"])
        yield wire.EventLine(origin.get(row["project_id"]), **described)
    sql = f"SELECT * FROM memories LEFT JOIN note_extras USING (ref) WHERE {_IS_CHOSEN} ORDER BY id"
    for row in db.execute(sql, chosen):
        if replica := replicas.read(db, row["ref"]):
            local = (row["adjustment"], row["uses"], json.loads(row["header"] or "{}"))
            yield wire.MemoryLine(origin.get(row["project_id"]), replica, (), *local)
    for row in tombstones.lasting(db) if project is None else ():
        yield wire.TombstoneLine(*row)


def _columns(row: Row, line: type[wire.Line], **others: object) -> dict[str, Any]:
    names = {field.name for field in fields(line)} - {"type"}
    return {name: row[name] for name in names.intersection(row.keys())} | others
