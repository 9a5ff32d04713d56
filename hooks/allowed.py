"""Whether memory may speak in a folder, and for which project."""

import os

from hitherto.capture import off, pauses
from hitherto.hooks import background
from hitherto.store import db as store
from hitherto.store import meta, projects
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store

PATIENCE = 0.5  # seconds; readers only wait while the store is being closed, recovered or vacuumed


def checkout(event: dict[str, str]) -> Checkout:
    return Checkout(event.get("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())


def is_silenced(db: Store, place: Checkout, feature: str) -> bool:
    excluded = meta.get(db, "exclude").splitlines()
    return bool(meta.get(db, f"no_{feature}")) or off.is_excluded(place, excluded)


def for_hints(event: dict[str, str]) -> tuple[Store, int] | None:
    db, place = store.connect_if_current(PATIENCE), checkout(event)
    if db is None:
        return None
    if not meta.has_current_settings(db):
        background.run(place.folder, seconds=0.8)
    project = projects.identify(db, place)
    is_allowed = meta.has_current_settings(db) and not is_silenced(db, place, "hints")
    if project and is_allowed and not pauses.is_paused(place, projects.key(db, project)):
        return db, project
    return None
