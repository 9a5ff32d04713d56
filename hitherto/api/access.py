"""Getting at the store and at a caller's project."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from hitherto import worker
from hitherto.capture import off
from hitherto.errors import HithertoError
from hitherto.store import db as store
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store

Folder = str | os.PathLike[str] | None


@contextmanager
def opened() -> Iterator[Store]:
    """The store, with the backlog read."""
    try:
        with store.connect() as db:
            worker.drain(db)
            yield db
    except sqlite3.DatabaseError as error:
        raise HithertoError(store.explain(error)) from error


def refuse_if_off() -> None:
    if off.is_requested():
        raise HithertoError("Memory is off here, because HITHERTO_OFF is set. Go on without it.")


def checkout(db: Store, project: Folder) -> Checkout:
    """A folder that no longer exists is accepted if sessions once worked in it."""
    found = Checkout(os.path.expanduser(project or os.getcwd()))
    is_known = db.number("SELECT 1 FROM aliases WHERE alias = ?", found.folder)
    if not is_known and not os.path.isdir(found.folder):
        raise HithertoError(f"{project} is not a folder. Name the folder of a project.")
    return found
