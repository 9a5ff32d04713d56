"""Making memories of the team's notes."""

from collections.abc import Callable, Collection

from hitherto import clock, log
from hitherto.errors import HithertoError
from hitherto.memories import purge
from hitherto.memories.conflicts import COEXISTS
from hitherto.memories.write import write
from hitherto.mirrors.team import note
from hitherto.model import checksum, derived_memory_ref
from hitherto.store import (
    Store,
    identity,
    links,
    memories,
    mutes,
    projects,
    purged_statements,
    team,
    tombstones,
    versions,
)
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.memories import Memory
from hitherto.system import paths
from hitherto.system.checkout import Checkout
from hitherto.views.handbook import Entry
from hitherto.writes import Draft, Ruling

AUTHOR = "team"
IMPORTANCE = 0.45  # a little below that of one's own
KEPT_DAYS = 30  # once no work tree has a note; a switch of branch may bring it back


def read(db: Store, place: Checkout) -> None:
    """Take in a work tree's notes, but for those that are the user's own memories."""
    project = identity.register(db, place) if team.stamp(place, 0) else 0
    seen = team.stamp(place, project)  # first, so that a change during the reading is news
    found = note.read_all(place)
    with db.writing():
        own, wordings = authors(db, project, found.notes), _latest_wordings(db, project)
        refs = [
            _take(db, project, entry, _file_id(name, entry), wordings)
            for name, entry in found.notes.items()
            if name not in own and not _is_purged(db, entry)
        ]
        team.put(db, place.top, seen, list(dict.fromkeys(filter(None, refs))), found.problems)
        _settle(db)
    for problem in found.problems[:20]:
        log.write(f"skipped {problem}")


def leave(db: Store, top: str) -> None:
    """Let go of a work tree that is gone, or excluded."""
    with db.writing():
        team.put(db, top, "", [], [])
        _settle(db)


def drop_removed(db: Store) -> None:
    """Delete the notes that have long been in no work tree, unless the user has ruled on them."""
    since = clock.shift(clock.now(), days=-KEPT_DAYS)
    with db.writing():
        for memory in memories.find(db, origins=["team"], team=None):
            if memory.standing == "stale" and memory.standing_since < since:
                relations = {link.relation for link in links.touching(db, memory.ref)}
                if not (mutes.has(db, memory.ref) or relations & {"supersedes", COEXISTS}):
                    purge.erase_memory(db, memory.ref, AUTHOR)


def ref_of(db: Store, project: int, entry: Entry) -> str:
    """An edit makes another memory, so two work trees can each have their own wording."""
    said = (entry.type, entry.text, entry.expires, *entry.tags)
    return derived_memory_ref(AUTHOR, projects.get(db, project).key, *said)


def authors(db: Store, project: int, notes: dict[str, Entry]) -> dict[str, Memory]:
    """By file name, the memory of one's own that the file was written from, if unedited since."""
    by_id = {note.id_of(m.ref): m for m in memories.find(db, project, None)} if notes else {}
    return {
        name: memory
        for name, entry in notes.items()
        if (memory := by_id.get(entry.seal[: note.ID]))
        and entry.seal == note.seal(checksum(memory.ref), entry)
    }


def copies(db: Store, refs: Collection[str], hide: Callable[[str], str] = str) -> list[str]:
    """The paths of the notes that stand for these memories, or hold what ``hide`` takes out."""
    return [
        f"{paths.printable(place.top)}/{note.shown(name)}"
        for place in map(Checkout, team.every(db))
        for name, entry in note.read_all(place).notes.items()
        if hide(entry.text) != entry.text
        or ref_of(db, projects.find(db, place), entry) in refs
        or any(note.is_made_from(ref, name, entry) for ref in refs)
    ]


def _is_purged(db: Store, entry: Entry) -> bool:
    """Whether a file is, unedited, that of a memory which the user has purged."""
    sources = tombstones.beginning_with(db, entry.seal[: note.ID]) if entry.seal else []
    return any(entry.seal == note.seal(source, entry) for source in sources)


def _file_id(name: str, entry: Entry) -> str:
    """What stays the same when a note is reworded. A name that `share` gave follows the words."""
    source = entry.seal[: note.ID]
    return source if source and source in name else checksum(name)[: note.ID]


def _latest_wordings(db: Store, project: int) -> dict[str, Memory]:
    """By the id of each file, the memory that was last read from it."""
    found = memories.find(db, project, origins=["team"], team=None)
    found.sort(key=lambda memory: memory.standing != "stale")
    return {file: memory for memory in found for file in memory.detail.get("note", ())}


def _take(db: Store, project: int, entry: Entry, file: str, wordings: dict[str, Memory]) -> str:
    """Store a note unless it is there already, and return its ref. What was purged stays out."""
    ref, detail = ref_of(db, project, entry), {"note": [file]}
    if (known := memories.by_ref(db, ref)) and known.project_id == project:
        if known.detail != detail:  # it was renamed
            versions.set_detail(db, versions.of(db, known)[-1], detail)
        return ref
    if tombstones.has(db, ref) or purged_statements.purged_at(db, entry.text, project):
        return ""
    hide = HiddenValues.of(db, project).hide
    draft = Draft(
        hide(entry.text),
        project,
        AUTHOR,
        ref,
        kind=entry.kind,
        tags=(*map(hide, entry.tags), *(["pitfall"] if entry.type == "pitfall" else [])),
        importance=IMPORTANCE,
        valid_from=min(entry.date or clock.NEVER, clock.now()),
        expires=entry.expires,
        origin="team",
        detail=detail,
    )
    try:
        write(db, draft)
    except HithertoError:  # what was erased from it has left too little, or too much
        return ""
    if former := wordings.get(file):
        _keep_silent(db, former, memories.require(db, ref))
    return ref


def _keep_silent(db: Store, former: Memory, new: Memory) -> None:
    """A mute is of the note, whatever it comes to say. What is forgotten is only its statement."""
    if mutes.has(db, former.ref):
        mutes.set_muted(db, new.ref, True)
    if former.standing == "retired" and tombstones.words(former.text) == tombstones.words(new.text):
        write(db, Ruling(new.ref, "retired", former.decided_by))


def _settle(db: Store) -> None:
    """A note is stale while no work tree has it. One that the user has forgotten stays so."""
    held = {ref for holding in team.every(db).values() for ref in holding.refs}
    for memory in memories.find(db, origins=["team"], team=None):
        if memory.standing == ("stale" if memory.ref in held else ""):
            write(db, Ruling(memory.ref, "" if memory.ref in held else "stale", AUTHOR))
