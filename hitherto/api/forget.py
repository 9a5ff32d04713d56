"""Forgetting: a preview, a retirement that can be undone, or a purge."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path

from hitherto import clock, config
from hitherto.api import access, sync
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.memories import drafts, erasing, forgetting, reach
from hitherto.memories import purge as purging
from hitherto.memories.forgetting import Selection
from hitherto.memories.replicas import purged
from hitherto.mirrors.vault import publishing
from hitherto.model import CURRENT, STATES
from hitherto.privacy import policy
from hitherto.redact import ERASED, searchable
from hitherto.search import candidates
from hitherto.store import (
    Store,
    backups,
    browsing,
    episodes,
    hidden_values,
    memories,
    notes,
    projects,
    sessions,
)
from hitherto.store.hidden_values import HiddenValues
from hitherto.text import encodable, one_line

SHORTEST, LONGEST = 4, 10_000  # bytes of a text to erase


@dataclass(frozen=True)
class Preview:
    ref: str
    text: str


@dataclass(frozen=True)
class Forgotten:
    action: str  # "retire", "purge", "erase" or "restore"
    applied: bool
    memories: list[Preview]
    episodes: list[Preview]
    dependents: list[Preview]  # memories that lose their last support, or get it back
    out_of_reach: list[str]  # copies that a purge leaves


def forget(
    ref: str | None = None,
    *,
    session: str | None = None,
    tag: str | None = None,
    text: str | None = None,
    apply: bool = False,
    purge: bool = False,
    undo: bool = False,
    project: Folder = None,
) -> Forgotten:
    """Preview forgetting a memory, an episode, a session or a tag's memories; ``apply`` does it.

    ``text`` is a string to erase wherever it is stored, or in the project if one is named.
    """
    if sum(map(bool, (ref, session, tag, text))) != 1:
        raise HithertoError("Name one thing to forget: a ref, a key, a session, a tag or a text.")
    if undo and (purge or text):
        raise HithertoError("A purge cannot be undone. Use undo only after a plain forget.")
    if text and apply and not purge:
        raise HithertoError("A text can only be erased for good. Add --purge.")
    with access.changing() as db:
        if text:
            return _erase_text(db, text, apply, project)
        if session:
            name = browsing.whole_id(db, encodable(session).strip())
            is_named = project is not None
            named = forgetting.of_session(db, name, access.project_id(db, project), is_named)
        elif tag:
            states = STATES if purge else ("retired",) if undo else (*CURRENT, "candidate")
            named = forgetting.of_tag(db, drafts.tag(tag), access.project_id(db, project), states)
        else:
            named = forgetting.of_ref(db, access.resolve(db, ref or "", project))
        if undo:
            revived = forgetting.restore(db, named, access.caller().author)
            return _report(db, "restore", True, named, revived)
        return _purge(db, named, apply) if purge else _retire(db, named, apply)


def _retire(db: Store, going: Selection, apply: bool) -> Forgotten:
    report = _report(db, "retire", apply, going, forgetting.unsupported(db, going))
    report.out_of_reach.extend(_shared_copies(db, going))
    if apply:
        forgetting.retire(db, going, access.caller().author)
    return report


def _purge(db: Store, named: Selection, apply: bool) -> Forgotten:
    going = reach.widen(db, named)
    report = _report(db, "purge", apply, going, forgetting.unsupported(db, going))
    if left := reach.still_holding(db, going):
        more = f" and {len(left) - 10} more" if len(left) > 10 else ""
        cure = "which you can purge one by one, or with --text"
        report.out_of_reach.append(f"{', '.join(left[:10])}{more}, {cure}")
    report.out_of_reach.extend(_shared_copies(db, going) + _other_copies(db))
    if apply:
        for session in going.sessions:  # but another file may use the name of a plain one
            if not sessions.find(db, going.project, name=session, client="plain"):
                policy.keep_out(session)
        with db.writing():
            purged.note(db, going)
            purging.erase(db, going, access.caller().author, clock.now())
        report.out_of_reach.extend(_finish(db))
    return report


def _erase_text(db: Store, text: str, apply: bool, folder: Folder) -> Forgotten:
    value = encodable(text).strip()
    if not (SHORTEST <= len(value.encode()) <= LONGEST and searchable(value).strip()):
        raise HithertoError(f"Give a text of {SHORTEST} to {LONGEST:,} bytes to erase.")
    project = None if folder is None else access.project_id(db, folder)
    if project == access.NO_PROJECT:
        raise HithertoError(
            f"Nothing is stored for {folder}. Leave out --project to look everywhere."
        )
    stone = hidden_values.tombstone(value, ERASED, projects.get(db, project).key)
    hide = HiddenValues([stone]).hide
    holders = erasing.holders(db, hide, project)
    exports = backups.exports() if project is None else []
    if apply:
        from hitherto.mirrors import export  # pydantic is slow to import

        erasing.erase(db, stone, project, access.caller().author)
        for path in exports:
            export.edit(path, hide)
    report = _report(db, "erase", apply, holders, [])
    folders = [project.folder for project in projects.every(db)]
    report.out_of_reach.extend(f"the name of {at}" for at in folders if hide(at) != at)
    report.out_of_reach.extend(_shared_copies(db, holders, hide) + _other_copies(db, but=exports))
    if apply:
        report.out_of_reach.extend(_finish(db, send=True))
    return report


def _finish(db: Store, send: bool = False) -> list[str]:
    """Carry an erasure on to the vault, Mem0 and the backups. Returns where it did not reach."""
    settings, left = config.load(), []
    publishing.publish(db, settings)
    if settings.mem0.backend and sync.with_mem0(db, settings, send=send).error:
        left.append("Mem0, which did not answer, until the next `hitherto sync`")
    return left + erasing.remove_traces(db)


def _shared_copies(db: Store, going: Selection, hide: Callable[[str], str] = str) -> list[str]:
    from hitherto.mirrors.team import reading

    found = reading.copies(db, going.memories, hide)
    return [f"{path}, which is the team's to keep or delete, and its git history" for path in found]


def _other_copies(db: Store, but: Container[Path] = ()) -> list[str]:
    found = [f"{note.path}, which could not be read" for note in notes.unreadable(db)]
    found += [f"{path}, which is yours to delete" for path in backups.others() if path not in but]
    settings = config.load()
    if settings.sync_remote:
        found.append("the git history of the sync remote, and other machines until they sync")
    if settings.mem0.backend in ("hosted", "server"):
        found.append("Mem0's history of what it has deleted")
    return [*found, "the clients' own transcripts and notes", "your own backups and exports"]


def _report(
    db: Store, action: str, applied: bool, going: Selection, dependents: list[str]
) -> Forgotten:
    def memory(ref: str) -> Preview:
        return Preview(ref, one_line(memories.require(db, ref).text, 120))

    def episode(ref: str) -> Preview:
        found = episodes.by_ref(db, ref)
        return Preview(ref, one_line(candidates.text_of(db, found.id) if found else "", 120))

    listed = ([*map(memory, going.memories)], [*map(episode, going.episodes)])
    return Forgotten(action, applied, *listed, [*map(memory, dependents)], [])
