"""Writing the store, or one project of it, as JSON Lines."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from sqlite3 import Row
from typing import IO, Any

from hitherto.memories.replicas import replica as replicas
from hitherto.mirrors import wire
from hitherto.store import origins, tombstones
from hitherto.store.db import Store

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
