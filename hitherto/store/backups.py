"""The copies of the store in backups/. Any other file there is the user's."""

import os
import sqlite3
from pathlib import Path

from hitherto import clock, paths

KEPT = 3  # daily ones


def folder() -> Path:
    return Path(paths.home("backups"))


def daily() -> list[Path]:
    """Newest first."""
    return sorted(folder().glob("hitherto-????-??-??.db"), reverse=True)


def make_daily(db: sqlite3.Connection) -> Path:
    made = copy(db, f"hitherto-{clock.local(clock.now()).date()}.db")
    for old in [path for path in daily() if path != made][KEPT - 1 :]:
        old.unlink()
    return made


def make_before_upgrade(db: sqlite3.Connection, format: int) -> None:
    copy(db, f"hitherto-format-{format}.db")


def copy(db: sqlite3.Connection, name: str) -> Path:
    """Write a compact copy under that name, whole or not at all."""
    draft = Path(paths.make_folder(str(folder())), f".{name}.draft")
    try:
        for ending in ("", "-journal"):  # of a run that was killed
            Path(f"{draft}{ending}").unlink(missing_ok=True)
        os.close(paths.owner_only(str(draft), os.O_CREAT))
        db.execute("VACUUM INTO ?", (str(draft),))
        return draft.replace(folder() / name)
    finally:
        draft.unlink(missing_ok=True)
