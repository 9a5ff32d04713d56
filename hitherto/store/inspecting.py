"""The lists and counts by which a person looks through one project."""

from collections.abc import Collection
from typing import NamedTuple

from hitherto.store.db import IN_LIST, Store
from hitherto.store.memories import Memory

# An import's source is the tool that it came from, and any other memory's is its origin.
_SOURCE = """iif(origin = 'import', ifnull(
    (SELECT substr(value, 8) FROM json_each(tags) WHERE value GLOB 'source:*'), origin
), origin)"""


class Group(NamedTuple):
    """The memories that are alike in all that a list is filtered by."""

    state: str
    kind: str
    source: str
    pin: str  # "pinned" or "unpinned"
    ids: list[int]


def memory_groups(db: Store, project: int, words: list[str], tag: str) -> list[Group]:
    """Of the project's memories and the global ones, those with all the words and any tag given."""
    db.create_function("casefold", 1, str.casefold, deterministic=True)
    has_words = " AND instr(casefold(text || ' ' || ifnull(key, '')), casefold(?))" * len(words)
    sql = f"""
        SELECT state, kind, {_SOURCE}, iif(pinned, 'pinned', 'unpinned'), group_concat(id)
        FROM {Memory.TABLE if words else "memories"} WHERE ifnull(project_id, 0) IN (?, 0)
            AND (? = '' OR ? IN (SELECT value FROM json_each(tags))) {has_words}
        GROUP BY 1, 2, 3, 4
    """
    found = db.run(sql, project, tag, tag, *words)
    return [Group._make([*alike, [*map(int, ids.split(","))]]) for *alike, ids in found]


def memories(db: Store, ids: Collection[int]) -> list[Memory]:
    return db.select(Memory, f"id {IN_LIST} ORDER BY id DESC", ids)


def count_episodes(db: Store, project: int) -> int:
    own = "SELECT id FROM sessions WHERE project_id = ? AND machine = ''"
    return db.number(f"SELECT count(*) FROM episodes WHERE session_id IN ({own})", project)


def first_times(db: Store, session_id: int) -> list[str]:
    """When a session was first active on each of its days."""
    sql = "SELECT min(time) FROM episodes WHERE session_id = ? AND NOT retired"
    return db.column(f"{sql} GROUP BY date(time, 'localtime')", session_id)


def commands_since(db: Store, session: str, time: str) -> list[str]:
    own = "session_id IN (SELECT id FROM sessions WHERE name = ?) AND NOT retired"
    sql = f"SELECT DISTINCT text FROM episodes WHERE {own} AND action = 'run' AND time >= ?"
    return db.column(sql, session, time)
