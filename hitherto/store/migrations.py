"""Applying the numbered scripts in schema/. A released script never changes; add another."""

import hashlib
import math
import os
import sqlite3
from pathlib import Path
from typing import NamedTuple

from hitherto import locks, paths
from hitherto.errors import HithertoError

FOLDER = os.path.join(os.path.dirname(__file__), "schema")


class Migration(NamedTuple):
    number: int
    checksum: str
    script: str


def available() -> list[Migration]:
    found = []
    for name in sorted(os.listdir(FOLDER)):
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            script = file.read()
        found.append(Migration(int(name[:4]), hashlib.sha256(script.encode()).hexdigest(), script))
    return found


def migrate(db: sqlite3.Connection) -> None:
    """Bring the store to the current format, each step whole or not at all."""
    if not pending(db):
        return
    with locks.held("migration", math.inf):
        steps = pending(db)  # another process may have done it while we waited
        if steps and steps[0].number > 1:
            _back_up(db, steps[0].number - 1)
        db.execute("PRAGMA journal_mode = WAL")
        _apply(db, steps)


def pending(db: sqlite3.Connection) -> list[Migration]:
    """The migrations still to apply. A store that this version did not shape is refused."""
    known = available()
    current = db.execute("PRAGMA user_version").fetchone()[0]
    if current > len(known):
        raise HithertoError(
            f"{paths.database()} has format {current}, but this version of Hitherto reads up to "
            f"{len(known)}. Install the newer version again; the store is unchanged."
        )
    applied = dict(db.execute("SELECT number, checksum FROM migrations")) if current else {}
    for migration in known[:current]:
        if applied.get(migration.number) != migration.checksum:
            raise HithertoError(
                f"{paths.database()} was made by a build whose migration {migration.number} "
                "differs from this one's. Use that build, or move the file aside to start anew."
            )
    return known[current:]


def daily_backups() -> list[Path]:
    """Newest first."""
    return sorted(Path(paths.home("backups")).glob("hitherto-????-??-??.db"), reverse=True)


def _apply(db: sqlite3.Connection, steps: list[Migration]) -> None:
    for step in steps:
        db.executescript(f"""
            BEGIN IMMEDIATE;
            CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY, checksum TEXT);
            {step.script}
            INSERT INTO migrations VALUES ({step.number}, '{step.checksum}');
            PRAGMA user_version = {step.number};
            COMMIT;
        """)


def _back_up(db: sqlite3.Connection, number: int) -> None:
    target = os.path.join(paths.make_folder(paths.home("backups")), f"hitherto-format-{number}.db")
    os.close(paths.owner_only(target, os.O_CREAT | os.O_WRONLY | os.O_TRUNC))
    db.execute("VACUUM INTO ?", (target,))
