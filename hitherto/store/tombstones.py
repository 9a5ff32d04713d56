"""Hashes of what must never be stored, however often its source is read again.

Here are the table, and the tombstones of refs and other names. Those in `purged_statements.py` and
`hidden_values.py` hold everywhere, or in one scope: a project's key, or a session.
"""

from collections.abc import Iterable
from typing import NamedTuple

from hitherto import regex
from hitherto.model import checksum
from hitherto.store import projects
from hitherto.store.db import IN_LIST, Store

_WORD = regex.lazy(r"\w+")
_LASTS = "scope NOT GLOB 'session:*'"  # unlike a session's secrets
# A key that no project has here holds everywhere, since another store had other keys.
_IN_SCOPE = f"""(scope {IN_LIST}
    OR {_LASTS} AND scope NOT IN (SELECT key FROM projects))"""


class Tombstone(NamedTuple):
    hash: str
    words: int | None = None
    bucket: int | None = None
    time: str | None = None
    scope: str = ""
    shape: str | None = None
    mark: str | None = None


_COLUMNS = ", ".join(Tombstone._fields)
_INTO = f"INTO tombstones ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"


def select(db: Store, where: str, *values: object) -> list[Tombstone]:
    rows = db.run(f"SELECT {_COLUMNS} FROM tombstones WHERE {where}", *values)
    return [Tombstone(*row) for row in rows]


def holding_in(
    db: Store, project: int | None, where: str, *values: object, session: str = ""
) -> list[Tombstone]:
    """Those that pass a test, and hold everywhere, in the project or in the session."""
    scopes = [*projects.get(db, project).keys, f"session:{session}"]
    return select(db, f"{where} AND {_IN_SCOPE}", *values, scopes)


def put(db: Store, stone: Tombstone) -> None:
    db.execute(f"REPLACE {_INTO}", stone)


def put_if_new(db: Store, stone: Tombstone) -> bool:
    return bool(db.execute(f"INSERT OR IGNORE {_INTO}", stone).rowcount)


def add(db: Store, refs: list[str]) -> None:
    db.executemany(f"INSERT OR IGNORE {_INTO}", [Tombstone(checksum(ref)) for ref in refs])


def has(db: Store, ref: str) -> bool:
    return bool(db.number("SELECT 1 FROM tombstones WHERE hash = ?", checksum(ref)))


def beginning_with(db: Store, start: str) -> list[str]:
    return db.column("SELECT hash FROM tombstones WHERE hash BETWEEN ?1 AND ?1 || 'g'", start)


def commit_names(sha: str, subject: str, time: str) -> list[str]:
    """Two names for a commit, since a rebase changes its hash and a quiet commit shows none."""
    names = {f"commit {sha[:7]}": sha, f"commit {time[:10]} {subject[:60]}": subject}
    return [name for name, is_known in names.items() if is_known]


def add_commits(db: Store, refs: list[str]) -> None:
    """Keep the commits that these episodes made from coming back out of git's log."""
    sql = f"""
        SELECT key, sha, subject, time FROM commits JOIN episodes e ON e.id = episode_id
        JOIN projects p ON p.id = e.project_id WHERE ref {IN_LIST}
    """
    rows = db.run(sql, refs).fetchall()
    add(db, [scoped(key, name) for key, *commit in rows for name in commit_names(*commit)])


def has_commit(db: Store, project: int, sha: str, subject: str, time: str) -> bool:
    keys, names = projects.get(db, project).keys, commit_names(sha, subject, time)
    return any(has(db, scoped(key, name)) for key in keys for name in names)


def share(db: Store, key: str, with_key: str) -> None:
    """Have what was purged or erased in one project hold in another too."""
    for stone in select(db, "scope = ?", key):
        put_if_new(db, stone._replace(scope=with_key))


def lasting(db: Store) -> list[Tombstone]:
    """All tombstones except the sessions' secrets, whose hashes never leave the store."""
    return select(db, _LASTS)


def count_lasting(db: Store) -> int:
    """A number that rises with each purge and erasure."""
    return db.number(f"SELECT count(*) FROM tombstones WHERE {_LASTS}")


def stamp(db: Store) -> str:
    """A text that changes with each statement that is purged, and each string that is erased."""
    sql = f"SELECT count(time) || max(time) FROM tombstones WHERE {_LASTS}"
    return db.text(sql)


def restore(db: Store, stones: Iterable[Tombstone]) -> None:
    """Add another store's tombstones, except for memories that are alive here."""
    alive = set(map(checksum, db.column("SELECT ref FROM memories")))
    db.executemany(f"INSERT OR IGNORE {_INTO}", [one for one in stones if one.hash not in alive])


def scoped(project_key: str, text: str) -> str:
    """A name for a statement in one project, to add and look up like a ref."""
    return f"{project_key}:{phrase(text)}"


def words(text: str) -> list[str]:
    """What is left of a statement when case, spacing and punctuation are ignored."""
    return _WORD.findall(text.casefold())


def phrase(text: str) -> str:
    """A text's words between spaces, so that one phrase is in another only as whole words."""
    return f" {' '.join(words(text))} "
