"""Whether memory may speak in a folder, and for which project."""

import os

from hitherto.privacy.policy import Policy
from hitherto.store import db as store
from hitherto.store import identity, meta
from hitherto.store.db import Store
from hitherto.system import spawn
from hitherto.system.checkout import Checkout

PATIENCE = 0.5  # seconds; readers only wait while the store is being closed, recovered or vacuumed


def checkout(event: dict[str, str]) -> Checkout:
    return Checkout(event.get("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())


def for_hints(event: dict[str, str]) -> tuple[Store, int] | None:
    db, place = store.connect_if_current(PATIENCE), checkout(event)
    if db is None:
        return None
    if not meta.has_current_settings(db):
        spawn.run(place.folder, seconds=0.8)
    project = identity.identify(db, place)
    is_wanted = meta.has_current_settings(db) and not meta.get(db, "no_hints")
    return (db, project) if project and is_wanted and Policy(db).allows(place) else None
