"""What the user has ruled out, in files beside the store.

A repair reads the transcripts again. Without these, the loss of the store would bring back what
was purged, forgotten, or left out with `--no-import`.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from hitherto.store import meta, tombstones
from hitherto.store.db import Store
from hitherto.store.tombstones import Tombstone
from hitherto.system import files, paths

_IS_DUE = "safekeeping_due"


def note_change(db: Store) -> None:
    meta.put(db, _IS_DUE, "1")


def save_if_due(db: Store) -> None:
    if not (meta.get(db, _IS_DUE) or meta.get(db, meta.HAS_TRACES)):
        return
    sql = "SELECT key, value FROM meta WHERE key GLOB 'follow:*' OR key = ?"
    choices = {
        "forgotten": db.column("SELECT ref FROM episodes WHERE retired"),
        "followed": dict(db.execute(sql, (meta.SOURCES_SINCE,)).fetchall()),
    }
    files.write(Path(paths.home("tombstones.json")), json.dumps(tombstones.lasting(db)).encode())
    files.write(Path(paths.home("choices.json")), json.dumps(choices).encode())
    meta.put(db, _IS_DUE, "")


def restore(db: Store) -> None:
    """The tombstones, and from when on each source is read."""
    tombstones.restore(db, [Tombstone(*one) for one in _read("tombstones.json") or ()])
    followed = (_read("choices.json") or {}).get("followed", {})
    db.executemany("INSERT OR IGNORE INTO meta (key, value) VALUES (?, ?)", followed.items())


def forgotten_episodes() -> list[str]:
    return list((_read("choices.json") or {}).get("forgotten", ()))


def _read(name: str) -> Any:
    with suppress(ValueError):
        return json.loads(files.read(Path(paths.home(name))) or "null")
    return None
