"""The twin's page: what the user has said and how they work, from memories and stored counts."""

import json
from dataclasses import asdict, dataclass, field
from sqlite3 import Row

from hitherto.store import memories, meta
from hitherto.store.db import Store

STATED = 50


@dataclass(frozen=True)
class Tallies:
    """In how many sessions each was seen."""

    sessions: int = 0
    languages: dict[str, int] = field(default_factory=dict)
    tools: dict[str, int] = field(default_factory=dict)
    hours: list[int] = field(default_factory=lambda: [0] * 24)  # local


@dataclass(frozen=True)
class Twin:
    stated: list[Row]
    habits: list[Row]
    tallies: Tallies


def tallies(db: Store) -> Tallies:
    return Tallies(**json.loads(meta.get(db, "tallies") or "{}"))


def save(db: Store, counted: Tallies) -> None:
    with db.writing():
        meta.put(db, "tallies", json.dumps(asdict(counted)))
        meta.put(db, "stale", "1")


def gather(db: Store) -> Twin:
    sql = f"""
        SELECT ref, valid_from, substr(text, 1, 600) AS text, ifnull(name, '') AS project
        FROM shown_memories m LEFT JOIN projects p ON p.id = project_id
        WHERE {memories.IS_CURRENT} AND {{}} ORDER BY project, importance DESC, m.id LIMIT {STATED}
    """
    stated = db.execute(sql.format("kind IN ('feedback', 'user')")).fetchall()
    habits = db.execute(sql.format("m.key GLOB 'found:twin:*'")).fetchall()
    return Twin(stated, habits, tallies(db))
