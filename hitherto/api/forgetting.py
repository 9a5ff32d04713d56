"""Forgetting: a preview, a retirement that can be undone, or a purge."""

from dataclasses import dataclass

from hitherto import clock, config, paths, worker
from hitherto.api import access, syncing
from hitherto.api.access import Folder
from hitherto.capture import off
from hitherto.errors import HithertoError
from hitherto.memories import forgetting
from hitherto.memories import purge as purging
from hitherto.memories.forgetting import Selection
from hitherto.search import content
from hitherto.store import memories
from hitherto.store.db import Store
from hitherto.text import one_line


@dataclass(frozen=True)
class Item:
    ref: str
    text: str


@dataclass(frozen=True)
class Forgotten:
    action: str  # "retire", "purge" or "restore"
    applied: bool
    memories: list[Item]
    episodes: list[Item]
    dependents: list[Item]  # memories that lose their last support, or get it back
    out_of_reach: list[str]  # copies that a purge leaves


def forget(
    ref: str | None = None,
    *,
    session: str | None = None,
    apply: bool = False,
    purge: bool = False,
    undo: bool = False,
    project: Folder = None,
) -> Forgotten:
    """Preview forgetting a memory, an episode or a session; with ``apply``, do it."""
    access.refuse_if_off()
    if bool(ref) == bool(session):
        raise HithertoError("Name one thing to forget: a ref, a key, or a session.")
    if undo and purge:
        raise HithertoError("A purge cannot be undone. Use undo only after a plain forget.")
    with access.changing() as db:
        if session:
            named = forgetting.of_session(db, session.encode(errors="replace").decode().strip())
        else:
            named = forgetting.of_ref(access.resolve(db, ref or "", project))
        if undo:
            return _report(
                db, "restore", True, named, forgetting.restore(db, named, access.author())
            )
        going = purging.widen(db, named) if purge else named
        dependents = forgetting.unsupported(db, going)
        report = _report(db, "purge" if purge else "retire", apply, going, dependents)
        if purge:
            report.out_of_reach.extend(_other_copies(db, going))
        if apply and purge:
            report.out_of_reach.extend(_purge(db, going))
        elif apply:
            forgetting.retire(db, going, access.author())
        return report


def _purge(db: Store, going: Selection) -> list[str]:
    settings, left = config.load(), []
    purging.erase(db, going, access.author(), clock.now())
    for session in going.sessions:
        off.mark(session)
    worker.publish(db, settings)
    if settings.mem0.backend and syncing.with_mem0(db, settings, send=False).error:
        left.append("Mem0, which did not answer, until the next `hitherto sync`")
    if not purging.remove_traces(db):
        left.append(f"{paths.database()}-wal, until the programs that have the store open close it")
    return left


def _other_copies(db: Store, going: Selection) -> list[str]:
    left = purging.still_holding(db, going)
    more = f" and {len(left) - 10} more" if len(left) > 10 else ""
    found = [f"{', '.join(left[:10])}{more}, which you can purge one by one"] if left else []
    unread = db.column("SELECT path FROM notes WHERE problem != ''")
    found += [f"{path}, which could not be read" for path in unread]
    settings = config.load()
    if settings.sync_remote:
        found.append("the git history of the sync remote, and other machines until they sync")
    if settings.mem0.backend in ("hosted", "server"):
        found.append("Mem0's history of what it has deleted")
    return [*found, "the clients' own transcripts and notes", "your own backups and exports"]


def _report(
    db: Store, action: str, applied: bool, going: Selection, dependents: list[str]
) -> Forgotten:
    def memory(ref: str) -> Item:
        return Item(ref, one_line(memories.require(db, ref)["text"], 120))

    def episode(ref: str) -> Item:
        text = content.of(db, db.number("SELECT id FROM episodes WHERE ref = ?", ref))
        return Item(ref, one_line(text, 120))

    listed = ([*map(memory, going.memories)], [*map(episode, going.episodes)])
    return Forgotten(action, applied, *listed, [*map(memory, dependents)], [])
