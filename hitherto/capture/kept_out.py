"""Projects that the user has paused or excluded. What they stored before is not passed on."""

from hitherto.capture import off, pauses
from hitherto.store import meta, projects
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store


def holds(db: Store, project: int) -> bool:
    checkout = Checkout(db.text("SELECT folder FROM projects WHERE id = ?", project))
    is_excluded = off.is_excluded(checkout, meta.get(db, "exclude").splitlines())
    return is_excluded or pauses.is_paused(checkout, projects.key(db, project))
