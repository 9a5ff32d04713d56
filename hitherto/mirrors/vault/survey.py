"""Which of the vault's files differ from what the store knows of them.

This runs before every command, so paths are strings, and no file is opened.
"""

import os
from pathlib import Path
from typing import NamedTuple

from hitherto.config import Config
from hitherto.store import Store, notes, state
from hitherto.system import files
from hitherto.views import pages

_PAGES = {name.lower() for name in pages.NAMES}


class Survey(NamedTuple):
    changed: list[tuple[Path, int | None, str]]  # each with its project and its stamp
    unseen: list[str]  # known, but in none of the folders that are read


def take(db: Store, config: Config) -> Survey:
    known = notes.stamps(db)
    changed = [
        (Path(path), project, seen)
        for folder, project in pages.scope_folders(db, config).items()
        for path in notes_in(folder)
        if known.pop(path, None) != (seen := files.stamp(path))
    ]
    return Survey(changed, list(known))


def cursor(db: Store) -> int:
    """The id of the last event that the notes were written for."""
    return int(state.get(db, "vault_cursor") or 0)


def notes_in(folder: Path) -> list[str]:
    return [
        entry.path
        for entry in (os.scandir(folder) if folder.is_dir() else ())
        if (name := entry.name.lower()).endswith(".md")
        and name[0] not in ".~"
        and name not in _PAGES
        and name.isprintable()
        and entry.is_file()
    ]
