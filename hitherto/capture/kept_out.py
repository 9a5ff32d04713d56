"""Projects that the user has paused or excluded. What they stored before is not passed on."""

from hitherto.capture import off, pauses
from hitherto.store import meta, projects
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store


def holds(db: Store, project: int) -> bool:
    if not (folder := projects.folder(db, project)):
        return False
    checkout = Checkout(folder)
    is_excluded = off.is_excluded(checkout, meta.get(db, "exclude").splitlines())
    return is_excluded or pauses.is_paused(checkout, projects.key(db, project))


def all_projects(db: Store) -> set[int]:
    return {row[0] for row in db.execute("SELECT id FROM projects").fetchall() if holds(db, row[0])}
