"""What is left of something erased: in the file's free space, its log, our backups and our logs."""

import shutil
from pathlib import Path

from hitherto import log
from hitherto.store import backups, state
from hitherto.store import db as store
from hitherto.store.db import Store
from hitherto.system import locks, paths

_ONLY_IN_THE_WAL = "wal"


def remove(db: Store) -> list[str]:
    """Finish the erasures so far, once the views are rendered anew. Returns what is still left."""
    due, left = state.get(db, "has_traces"), []
    if due not in ("", _ONLY_IN_THE_WAL):
        for file in log.files():
            Path(file).unlink(missing_ok=True)
        shutil.rmtree(paths.sync_clone(), ignore_errors=True)  # left by a sync that was killed
        store.compact(db)
        left += _renew_backups(db)
    if due and not store.empty_the_wal(db):
        state.put(db, "has_traces", _ONLY_IN_THE_WAL)
        return [
            *left,
            f"{paths.database()}-wal, until the programs that have the store open close it",
        ]
    state.put(db, "has_traces", "")
    return left


def _renew_backups(db: Store) -> list[str]:
    """The backups of a damaged store stay, since a repair needs them."""
    with locks.held("upkeep", store.PATIENCE):  # which may be making one from before the erasure
        if store.damage(db):
            return [f"{path}, which `hitherto repair` needs" for path in backups.daily()]
        backups.renew(db)
    return []
