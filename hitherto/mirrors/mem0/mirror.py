"""Bringing Mem0 up to date. Each step is noted as it is done, so any failure only means later."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hitherto import clock
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.mirrors.mem0 import items
from hitherto.mirrors.mem0.backend import Backend, Copy, Refused, Unavailable
from hitherto.mirrors.mem0.items import Outgoing
from hitherto.model import Progress, checksum, silently
from hitherto.search import semantic
from hitherto.store import Store, purged_statements, sent, state, tombstones
from hitherto.store import db as store
from hitherto.system import locks, paths

REFUSALS = 5  # after which it is not the items that are at fault


@dataclass
class Counts:
    sent: int = 0
    removed: int = 0


@contextmanager
def opened(db: Store, config: Config) -> Iterator[Backend]:
    settings = config.mem0
    if settings.backend == "library":
        from hitherto.mirrors.mem0.library import Library

        model = "" if "embedder" in settings.library else _model(db, config)
        backend: Backend = Library(settings, model)
    else:
        from hitherto.mirrors.mem0.services import Hosted, SelfHosted

        backend = (Hosted if settings.backend == "hosted" else SelfHosted)(settings)
    with closing(backend):
        yield backend


def is_resting(db: Store) -> bool:
    """Whether Mem0 has asked us to wait."""
    return state.get(db, "mem0_resting") > clock.now()


def update(
    db: Store, config: Config, done: Counts, progress: Progress = silently, *, send: bool = True
) -> None:
    """Bring Mem0 up to date; without ``send``, only remove. ``done`` counts even on a failure."""
    with locks.held("mem0") as locked:
        if not locked:
            raise Unavailable("another process is updating it")
        adopt_target(db, config)
        lag = items.lag(db, config.mem0, send=send)
        try:
            is_in_doubt = state.get(db, "error", "mem0") or not state.get(db, "synced", "mem0")
            if lag or is_in_doubt or state.get(db, "has_traces"):
                with opened(db, config) as backend:
                    _catch_up(db, backend, lag, done, progress)
        except Unavailable as error:
            state.put(db, "mem0_resting", clock.shift(clock.now(), days=error.wait / 86_400))
            raise
        finally:
            _scrub()


def adopt_target(db: Store, config: Config) -> None:
    with db.writing():
        if state.get(db, "mem0_target") != items.target(config.mem0):
            sent.drop_mirrored(db, None)
            state.put(db, "error", "", of="mem0")
            state.put(db, "synced", "", of="mem0")
            state.put(db, "mem0_resting", "")
            state.put(db, "mem0_target", items.target(config.mem0))


def note(db: Store, name: str, text: str, copy_id: str) -> None:
    sent.note_mirrored(db, name, checksum(text), copy_id)


class Holdings:
    """What Mem0 has of ours. A reply may have been lost, or another machine may have sent it."""

    def __init__(self, db: Store, backend: Backend) -> None:
        self.db, self.backend, listed = db, backend, list(backend.listing())
        self.is_partial = backend.is_cut_off(listed)
        self.copies: dict[str, list[Copy]] = defaultdict(list)
        for copy in listed:
            self.copies[copy.item].append(copy)

    def of(self, name: str) -> dict[str, str]:
        """The texts of an item's copies, by their ids."""
        found = self.backend.search(name, 10, item=name) if self.is_partial else []
        noted = {one.mem0_id: "" for one in sent.mirrored(self.db, item=name) if one.mem0_id}
        texts = {copy.id: copy.text for copy in self.copies[name] + found if copy.item == name}
        return noted | texts

    def purged(self, but: list[str]) -> list[Copy]:
        """The copies that hold something purged, and that we have no record of sending."""
        noted = {one.mem0_id for one in sent.mirrored(self.db)}
        others = [copy for name in self.copies.keys() - set(but) for copy in self.copies[name]]
        return [copy for copy in others if copy.id not in noted and self._is_purged(copy)]

    def _is_purged(self, copy: Copy) -> bool:
        if copy.item:
            return tombstones.has(self.db, copy.item)
        try:
            return copy.created <= purged_statements.purged_at(self.db, copy.text, None)
        except HithertoError:
            return False  # with no date to go by, it may have been said since


def _catch_up(
    db: Store, backend: Backend, lag: items.Lag, done: Counts, progress: Progress
) -> None:
    holdings, refusals = Holdings(db, backend), list[Refused]()
    for name in lag.unwanted:  # first, since they may be purged
        for copy_id in holdings.of(name):
            backend.delete(copy_id)
        sent.drop_mirrored(db, name)
        done.removed += 1
    for copy in holdings.purged(but=lag.unwanted):
        backend.delete(copy.id)
        done.removed += 1
    for item in progress(lag.unsent, "Mirroring"):
        if tombstones.has(db, item.name):
            continue  # purged while we were sending the others
        try:
            _send(db, backend, item, holdings.of(item.name))
            done.sent += 1
        except Refused as refusal:
            refusals.append(refusal)
            if len(refusals) == REFUSALS:
                break
    if refusals:
        raise refusals[-1]


def _send(db: Store, backend: Backend, item: Outgoing, held: dict[str, str]) -> None:
    same = next((copy_id for copy_id, text in held.items() if text == item.text), "")
    for outdated in held.keys() - {same}:
        backend.delete(outdated)
    note(db, item.name, item.text, same)  # without an id it is in doubt, should the reply be lost
    note(db, item.name, item.text, same or backend.add(item.text, item.metadata))


def _model(db: Store, config: Config) -> str:
    try:
        return semantic.model_folder(db, config, may_download=True)
    except Exception as error:  # the libraries raise plain exceptions of many kinds
        cause = f"there is no embedding model ({type(error).__name__})"
        raise Unavailable(f"{cause}. Run `hitherto install --with-mem0` when online") from None


def _scrub() -> None:
    """Vacuum Qdrant's SQLite files, where deleted text lingers."""
    for path in Path(paths.home("mem0")).glob("qdrant/**/*.sqlite"):
        store.vacuum(str(path))
