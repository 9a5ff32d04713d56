"""What the store knows of each file in the vault, from when it last read or wrote it."""

import json
import os
from pathlib import Path
from sqlite3 import Row
from typing import Any

from hitherto.model import checksum
from hitherto.store.db import Store


def stamp(path: Path | str) -> str:
    """Changes when the file does, also when an editor saves it by rename; empty if it is gone."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"


def record(db: Store, path: Path, ref: str | None, seen: str, fields: dict[str, Any]) -> None:
    sql = """
        REPLACE INTO notes (path, ref, stamp, fields, problem, is_named)
        VALUES (?1, ?2, ?3, ?4, '', ifnull((SELECT is_named FROM notes WHERE path = ?1), 0))
    """
    db.execute(sql, (str(path), ref, seen, json.dumps(_hashed(fields))))


def record_problem(db: Store, path: Path, seen: str, problem: str) -> None:
    sql = """
        INSERT INTO notes (path, stamp, fields, problem) VALUES (?, ?, '{}', ?)
        ON CONFLICT (path) DO UPDATE SET stamp = excluded.stamp, problem = excluded.problem
    """
    db.execute(sql, (str(path), seen, problem))


def note_named(db: Store, path: Path) -> None:
    db.execute("UPDATE notes SET is_named = 1 WHERE path = ?", (str(path),))


def drop(db: Store, path: Path | str) -> None:
    db.execute("DELETE FROM notes WHERE path = ?", (str(path),))


def of_ref(db: Store, ref: str | None) -> Row | None:
    return db.row("SELECT * FROM notes WHERE ref = ?", ref)


def edited(entry: Row, fields: dict[str, Any]) -> dict[str, Any]:
    """Only what the user changed, so that an old file does not undo what happened meanwhile."""
    before, now = json.loads(entry["fields"]), _hashed(fields)
    return {name: value for name, value in fields.items() if before.get(name) != now[name]}


def is_of_this_format(entry: Row) -> bool:
    """Whether we have written the file since notes tell what they began from."""
    return "format" in json.loads(entry["fields"])


def problems(db: Store) -> list[str]:
    return db.column("SELECT path || ': ' || problem FROM notes WHERE problem != ''")


def _hashed(fields: dict[str, Any]) -> dict[str, str]:
    return {k: checksum(json.dumps(v))[:16] for k, v in fields.items()}
