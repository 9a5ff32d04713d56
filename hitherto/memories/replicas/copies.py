"""Which memory an imported file feeds, when machines have different texts under one path.

A path has the same ref on every machine, so that a restore doubles nothing and a purge holds. But a
file may only revise a text that it once had. Otherwise it feeds a second memory, whose ref follows
from the first one's.
"""

from hitherto.memories.replicas import merging
from hitherto.memories.replicas.replica import conflicts_of
from hitherto.model import checksum, derived_memory_ref
from hitherto.store import (
    Store,
    links,
    memories,
    projects,
    purged_statements,
    sent,
    tombstones,
    versions,
)
from hitherto.store.memories import Memory
from hitherto.system import paths

ELSEWHERE = "elsewhere"  # noted for a ref whose text is from another machine's file


def said(db: Store, ref: str) -> list[str]:
    """The fingerprints of all that an imported memory's source has said, the latest last."""
    memory = memories.by_ref(db, ref)
    found = versions.of(db, memory) if memory and memory.origin == "import" else []
    return [versions.fingerprint(one.text) for one in found if one.author == found[0].author]


def note_arrival(db: Store, ref: str, before: list[str]) -> None:
    """A sync or an export has changed a memory, whose source had said ``before`` until then."""
    if said(db, ref)[-1:] != before[-1:] and not _noted(db, ref):
        _note(db, ref, ELSEWHERE)


def find_split(db: Store, ref: str, before: list[str]) -> None:
    """If a merge has made a memory of its own of our text, our file feeds that one."""
    is_split = before and before[-1] not in said(db, ref) and _noted(db, ref) == ELSEWHERE
    if is_split and (rival := _rival_with(db, ref, before[-1])):
        _note(db, ref, rival)
        sent.drop_synced(db, _item(rival))


def exported(db: Store, memory: Memory) -> tuple[str, str]:
    """For an export: where an imported memory's file is, and what that feeds instead of it."""
    return (_place(db, memory), _noted(db, memory.ref)) if memory.origin == "import" else ("", "")


def restore(db: Store, ref: str, place: str, fed_instead: str) -> None:
    """If the export was made beside the same files, each feeds what it fed then."""
    if place == _place(db, memories.require(db, ref)):
        _note(db, ref, fed_instead)


def _place(db: Store, memory: Memory) -> str:
    import socket  # slow to import

    folder = projects.get(db, memory.project_id).folder or paths.user_home()
    return checksum(f"{socket.gethostname()} {folder}")[:12]


def note_purge(db: Store, ref: str) -> None:
    """If a file's second memory is purged, mark the first one, by a purged ref that travels.

    Only the file's own store knows what it fed. A rebuilt one would make a new memory of it.
    """
    for first in _parted_from(db, ref):
        tombstones.add(db, [_purge_mark(first)])
        sent.note_synced(db, _purge_mark(first), "")
        note_purge(db, first)  # which may be a second one itself


def _parted_from(db: Store, ref: str) -> list[str]:
    """The memory of the same path that an imported one was made beside, if there is one."""
    texts = versions.texts(db, memories.require(db, ref)) if said(db, ref) else []
    return [
        rival
        for rival in (conflicts_of(db, ref) if texts else ())
        if ref in _second_refs(db, rival, texts[0])
    ]


def _second_refs(db: Store, ref: str, text: str) -> list[str]:
    """The refs that another file's text can have beside a memory: a copy's, then the splits'."""
    length = len(versions.of(db, memories.require(db, ref)))
    return [_copy_ref(ref), *(merging.split_ref(ref, shared, text) for shared in range(length))]


def may_have_returned(db: Store, ref: str) -> bool:
    """Whether a path with a purged text was imported before that news came, and left as it is."""
    is_untouched = len(said(db, ref)) == memories.require(db, ref).version
    return is_untouched and tombstones.has(db, _purge_mark(ref))


def _purge_mark(ref: str) -> str:
    return derived_memory_ref(ref, "purged")


def _copy_ref(ref: str) -> str:
    return derived_memory_ref(ref, "copy")


def fed(db: Store, ref: str) -> str:
    """The memory that this machine's file last fed; nothing if it has not caught up with that."""
    passed = set()
    while (noted := _noted(db, ref)) and ref not in passed:
        passed.add(ref)
        ref = noted
    return "" if ref == ELSEWHERE else ref


def choose(db: Store, ref: str, text: str) -> str:
    """The memory for a file's text, perhaps a new one; nothing if that is behind or purged."""
    mark, passed = versions.fingerprint(text), set()
    while (noted := _noted(db, ref)) and ref not in passed:
        passed.add(ref)
        known, past = memories.by_ref(db, ref), said(db, ref)
        if past[-1:] == [mark]:
            sent.drop_synced(db, _item(ref))
            break
        if noted == ELSEWHERE:
            is_out = not known or known.standing == "retired"
            rival = _rival_with(db, ref, mark)
            if is_out or mark in past or (not rival and _may_be_purged(db, ref, text)):
                return ""
            noted = rival or _copy_ref(ref)
            _note(db, ref, noted)
        ref = noted
    return ref


def agreeing(db: Store, ref: str) -> list[str]:
    """The rivals from other machines' files whose text this one has come to have."""
    rivals = links.either_way(db, ref, "contradicts")
    return [rival for rival in rivals if said(db, rival)[-1:] == said(db, ref)[-1:]]


def _rival_with(db: Store, ref: str, mark: str) -> str:
    return next((other for other in conflicts_of(db, ref) if mark in said(db, other)), "")


def _may_be_purged(db: Store, ref: str, text: str) -> bool:
    """Whether this text of a path was purged, or another of which it may be an edit."""
    is_known = purged_statements.purged_at(db, text, memories.require(db, ref).project_id)
    refs = (_purge_mark(ref), *_second_refs(db, ref, text))
    return bool(is_known) or any(tombstones.has(db, one) for one in refs)


def _noted(db: Store, ref: str) -> str:
    """The ref that the file feeds instead of this one, or ELSEWHERE; nothing if it feeds this."""
    return noted.checksum if (noted := sent.synced(db, _item(ref))) else ""


def _note(db: Store, ref: str, fed_instead: str) -> None:
    sent.note_synced(db, _item(ref), fed_instead)


def _item(ref: str) -> str:
    return f"file:{ref}"
