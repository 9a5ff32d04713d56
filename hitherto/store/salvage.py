"""What a repair takes from a damaged store because neither a backup nor the vault can tell it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from hitherto import files, paths
from hitherto.store import db as store
from hitherto.store import meta, tombstones
from hitherto.store.db import Store

_TOMBSTONES = "SELECT * FROM tombstones"


def keep_tombstones(db: Store) -> None:
    """A purge deletes the backups, so its tombstones need a copy outside the store."""
    if meta.get(db, "has_traces"):
        files.write(_kept(), json.dumps([*map(tuple, db.execute(_TOMBSTONES))]).encode())


def rows(sql: str) -> Iterator[tuple[Any, ...]]:
    """Those of the damaged store, as far as they can be read."""
    with (
        suppress(store.DatabaseError, UnicodeError),
        store.connect_as_it_is(paths.database()) as damaged,
    ):
        yield from map(tuple, damaged.execute(sql))


def carry_over(db: Store) -> None:
    """The tombstones, which history the user wants, and who the projects are."""
    tombstones.restore(db, list(rows(_TOMBSTONES)))
    with suppress(ValueError):
        tombstones.restore(db, json.loads(files.read(_kept()) or "[]"))
    sql = f"SELECT * FROM meta WHERE key GLOB 'follow:*' OR key = '{meta.SOURCES_SINCE}'"
    db.executemany("INSERT OR IGNORE INTO meta VALUES (?, ?)", rows(sql))
    db.executemany(
        "INSERT OR IGNORE INTO projects (key, name, folder, first_commit) VALUES (?, ?, ?, ?)",
        rows("SELECT key, name, folder, first_commit FROM projects"),
    )
    db.executemany(
        "INSERT OR IGNORE INTO aliases SELECT ?, id, ? FROM projects WHERE key = ?",
        rows("SELECT alias, stamp, key FROM aliases JOIN projects ON id = project_id"),
    )


def _kept() -> Path:
    return Path(paths.home("tombstones.json"))
