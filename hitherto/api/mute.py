"""Keeping a record from ever being injected, while recall still finds it."""

from dataclasses import dataclass

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.store import Store, episodes, memories, mutes
from hitherto.text import one_line


@dataclass(frozen=True)
class Muted:
    ref: str
    text: str


def mute(name: str, *, undo: bool = False, project: Folder = None) -> Muted:
    with access.changing() as db, db.writing():
        ref = access.resolve(db, name, project)
        if undo and ref not in mutes.listed(db):
            raise HithertoError(f"{ref} is not muted. `hitherto mute` lists what is.")
        mutes.set_muted(db, ref, not undo)
        return _muted(db, ref)


def list_muted() -> list[Muted]:
    with access.opened() as db:
        return [_muted(db, ref) for ref in mutes.listed(db)]


def _muted(db: Store, ref: str) -> Muted:
    record = episodes.by_ref(db, ref) or memories.require(db, ref)
    return Muted(ref, one_line(record.text, 200))
