"""Taking something out of all that is stored, and leaving the rest of each record."""

from dataclasses import replace
from pathlib import Path

from hitherto import clock, log
from hitherto.english import subjects
from hitherto.memories.forgetting import Selection
from hitherto.memories.replicas import replica as replicas
from hitherto.memories.replicas.replica import Arrival, Replica
from hitherto.memories.write import write
from hitherto.privacy import rewriting
from hitherto.privacy.rewriting import Rewording
from hitherto.redact import redact_header
from hitherto.store import (
    Store,
    backups,
    episodes,
    events,
    injections,
    memories,
    notes,
    projects,
    sessions,
    state,
    tombstones,
)
from hitherto.store import db as store
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.memories import Memory
from hitherto.store.tombstones import Tombstone
from hitherto.system import files, locks, paths

_ONLY_IN_THE_WAL = "wal"


def holders(db: Store, edit: Rewording, project: int | None) -> Selection:
    """The memories and episodes that the edit would change, in one project or everywhere."""
    refs = [replica.ref for replica in _changed(db, memories.of_project(db, project), edit)]
    stored = sessions.find(db, project, with_log=True)
    changed = [e.ref for one in stored for e in rewriting.changed_episodes(db, one.id, edit)]
    return Selection(memories=refs, episodes=changed)


def erase(
    db: Store, value: Tombstone, project: int | None, author: str, stated_before: str = clock.NEVER
) -> None:
    """Erase a string, known by its tombstone. A memory from after ``stated_before`` keeps it."""
    hide = HiddenValues([value]).hide
    with db.writing():
        tombstones.put(db, value)
        for session in sessions.find(db, project, with_log=True):
            rewriting.of_session(db, session.id, hide)
        apply_to_memories(db, hide, project, author, stated_before)
        injections.reword(db, project, hide)
        state.put(db, "has_traces", "1")


def apply_to_memories(
    db: Store, edit: Rewording, project: int | None, author: str, stated_before: str = clock.NEVER
) -> None:
    """Apply an edit to memories, to posted events, and to what users added to notes."""
    before = db.total_changes
    changed = _changed(db, memories.of_project(db, project), edit)
    _replace(db, [one for one in changed if one.versions[0].recorded <= stated_before], author)
    for event in events.posted(db, project):
        posted = [event.type, event.author, event.text]
        if (edited := list(map(edit, posted))) != posted:
            events.reword(db, event, *edited)
    if edit(tallies := state.get(db, "tallies")) != tallies:
        state.put(db, "tallies", "")
    _edit_notes(db, edit, project, author)
    if db.total_changes > before:
        projects.mark_stale(db, None)
        state.put(db, "has_traces", "1")


def hide_revealed(db: Store, author: str) -> None:
    """Take sessions' newest secrets out of the memories that were written in them before."""
    if not state.every(db, "revealed"):
        return
    with db.writing():
        for name in state.every(db, "revealed"):
            said = [e.ref for s in sessions.find(db, name=name) for e in episodes.page(db, s.id)]
            citing = memories.linking_to(db, [f"session:{name}", *said], "cites")
            _replace(db, _changed(db, citing, HiddenValues.of_session(db, name).hide), author)
        state.drop_every(db, "revealed")


def _replace(db: Store, edited: list[Replica], author: str) -> None:
    for replica in edited:
        holder = memories.by_key(db, replica.project, replica.key or "")
        key = None if holder and holder.ref != replica.ref else replica.key
        write(db, Arrival(replace(replica, key=key), author, says_nothing_new=True))


def _changed(db: Store, found: list[Memory], edit: Rewording) -> list[Replica]:
    stored = filter(None, (replicas.read(db, memory.ref) for memory in found))
    return [edited for replica in stored if (edited := _edited(replica, edit)) != replica]


def _edited(replica: Replica, edit: Rewording) -> Replica:
    """The replica with the edit applied, and without links to names that its text has lost."""
    versions = tuple(replace(version, text=edit(version.text)) for version in replica.versions)
    pairs = [(old.text, new.text) for old, new in zip(replica.versions, versions, strict=True)]
    gone = {
        link
        for old, new in pairs
        if old != new
        for link in set(subjects.links(old)) - set(subjects.links(new))
    }
    links = tuple(link for link in replica.links if link not in gone)
    return replicas.described(replace(replica, versions=versions, links=links), edit)


def _edit_notes(db: Store, edit: Rewording, project: int | None, author: str) -> None:
    """Have the affected notes written again, under a new name if the edit changes the old one."""
    note_paths = notes.paths(db)
    for memory in memories.of_project(db, project):
        header, path = notes.extras(db, memory.ref), note_paths.get(memory.ref, "")
        name = Path(path).stem
        is_in_name = any(edit(text) != text for text in (name, name.replace("-", " ")))
        written = ((path and files.read(Path(path))) or b"").decode(errors="replace")
        written = written.replace(f"key: {memory.key}", "", 1)  # which may read like a secret
        if is_in_name:
            notes.mark_named(db, memory.ref)
        edited = redact_header(header, edit)
        if edited != header or is_in_name or edit(written) != written:
            notes.set_extras(db, memory.ref, edited)
            events.add(db, memory.project_id, "memory.revised", author, memory.ref)


def remove_traces(db: Store) -> list[str]:
    """Finish the erasures so far, once the views are rendered anew. Returns what is still left."""
    due, left = state.get(db, "has_traces"), []
    if due not in ("", _ONLY_IN_THE_WAL):
        for file in (*map(Path, log.files()), *Path(paths.home("waiting")).glob("*.waiting")):
            files.delete(file)
        delete_sync_clone()
        store.compact(db)
        left += _renew_backups(db)
    if due and not store.empty_the_wal(db):
        state.put(db, "has_traces", _ONLY_IN_THE_WAL)
        wal = f"{paths.database()}-wal, until the programs that have the store open close it"
        return [*left, wal]
    state.put(db, "has_traces", "")
    return left


def delete_sync_clone() -> None:
    """Unless a sync is working in it, which then notices the erasure and calls this itself."""
    if Path(paths.sync_clone()).exists():
        with locks.held("sync_clone") as is_unused:
            if is_unused:
                files.delete_tree(paths.sync_clone())


def _renew_backups(db: Store) -> list[str]:
    """Replace the backups, unless a repair needs them. Returns those that stay."""
    with locks.held("upkeep", store.PATIENCE):  # which may be making one from before the erasure
        if store.damage(db):
            return [f"{path}, which `hitherto repair` needs" for path in backups.daily()]
        backups.renew(db)
    return []
