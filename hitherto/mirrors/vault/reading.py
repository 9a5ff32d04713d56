"""Reading what people changed in the vault. Their edit wins; a file that is gone is no edit."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import DatabaseError
from typing import Any

from hitherto import log
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.memories.write import write
from hitherto.mirrors.vault import leftovers, note
from hitherto.mirrors.vault.leftovers import AUTHOR
from hitherto.mirrors.vault.survey import notes_in
from hitherto.redact import redact
from hitherto.store import Store, format1, memories, notes, tombstones, versions
from hitherto.store.memories import Memory
from hitherto.store.notes import NoteFile
from hitherto.system import files
from hitherto.views import pages
from hitherto.writes import Draft

_NUMBERED = re.compile(r"(?i)[ (]\d+\)?$| copy")
FILE_LIMIT = drafts.TEXT_LIMIT + 64 * 1024


def read_edits(db: Store, changed: list[tuple[Path, int | None, str]]) -> list[str]:
    """Read the changed notes into the store. Returns their refs, which may need rewriting."""
    # Copies after their originals. Else oldest first, so that of two in conflict the later wins.
    changed.sort(key=lambda entry: (bool(_NUMBERED.search(entry[0].stem)), entry[2]))
    return [ref for entry in changed if (ref := _read_or_report(db, *entry))]


def strays(db: Store, config: Config) -> list[str]:
    """Notes in folders that are never read. The rest of a vault that was moved is the user's."""
    read = pages.scope_folders(db, config)
    tops = pages.own_folders(config.vault) if config.memory_dir else [config.vault]
    folders = [folder for top in tops for folder in _visible_folders(top)]
    return sorted(path for folder in folders if folder not in read for path in notes_in(folder))


def _visible_folders(top: Path) -> Iterator[Path]:
    for folder, below, _ in os.walk(top):
        below[:] = [name for name in below if not name.startswith(".")]  # such as .trash
        yield Path(folder)


def _read_or_report(db: Store, path: Path, project: int | None, seen: str) -> str | None:
    try:
        if path.stat().st_size > FILE_LIMIT:
            raise HithertoError("It is past the limit of 256 KB. Shorten it, or move it out.")
        data = path.read_bytes()
        if not data.strip() and not _memory_at(db, path):
            return None  # just created, and not yet typed into
        with db.writing():
            if files.stamp(path) != seen:
                return None  # written meanwhile, perhaps by another process of ours
            return _read(db, path, project, seen, data)
    except FileNotFoundError:
        return None  # an editor is in the middle of saving it
    except DatabaseError:
        raise
    except Exception as problem:  # one note must never stop the others, or every command
        log.error(f"left {path} as it is", problem)
        notes.record_problem(db, path, seen, redact(str(problem)))
        return None


def _read(db: Store, path: Path, project: int | None, seen: str, data: bytes) -> str | None:
    former = _memory_at(db, path)
    leftovers.check_file(path, data, former)
    found = note.parse(data)
    ref = found.ref or (former.ref if former else None)
    entry = notes.of_ref(db, ref)
    if ref and entry and _is_other_file(entry, path):
        leftovers.check_copy(path, Path(entry.path), found, memories.require(db, ref))
        ref = entry = None  # it was made as the start of another memory
    if ref and tombstones.has(db, ref):
        raise HithertoError("It is a copy of a purged memory. Delete it.")
    if not ref:
        leftovers.check_new(db, project, found.fields["text"])
    if memory := memories.by_ref(db, ref) if ref else None:
        _revise(db, memory, project, _changes(db, memory, entry, found, data))
    else:
        draft = Draft(project=project, author=AUTHOR, ref=ref, **_new(db, project, found))
        ref = write(db, draft).ref
    other = notes.of_ref(db, ref)
    if other and _is_other_file(other, path):
        raise HithertoError(f"It says the same as {Path(other.path).name}. Change or delete it.")
    notes.record(db, path, ref, seen, found.fields)
    return ref


def _memory_at(db: Store, path: Path) -> Memory | None:
    """The current memory whose note the file has been."""
    memory = memories.by_ref(db, entry.ref) if (entry := notes.at(db, path)) else None
    return memory if memory and memory.is_current else None


def _changes(
    db: Store, memory: Memory, entry: NoteFile | None, found: note.Note, data: bytes
) -> dict[str, Any]:
    """What a person has changed in the note since it was written, and since we last read it."""
    text = found.fields["text"]
    if not entry and (found.is_as_written("text") or text in versions.texts(db, memory)):
        return {}  # an old file that has come back from a backup
    changes = entry.edited(found.fields) if entry else found.fields
    if changes and entry and "format" in entry.fields:
        leftovers.check_format(found)
    if "text" in changes and text != memory.text:
        leftovers.check_edit(db, memory, found, data)
    if entry and memory.decided_by == AUTHOR:  # then nobody else has changed it meanwhile
        return changes
    return {name: value for name, value in changes.items() if not found.is_as_written(name)}


def _revise(db: Store, memory: Memory, project: int | None, changes: dict[str, Any]) -> None:
    if changes and not memory.is_current:
        raise HithertoError(f"Its memory is {memory.state}. To say it anew, delete the ref line.")
    if changes or (memory.project_id != project and memory.is_current):
        _check_key(db, changes.get("key") or memory.key, project, memory.ref)
        given: dict[str, Any] = {"text": memory.text} | changes
        write(db, Draft(project=project, author=AUTHOR, ref=memory.ref, **given))


def _new(db: Store, project: int | None, found: note.Note) -> dict[str, Any]:
    """A new memory's fields. A hand-written note's name becomes its key, if that is free."""
    name = found.fields["key"] or (None if found.ref else found.header.get("name"))
    is_free = isinstance(name, str) and name.strip() and not memories.by_key(db, project, name)
    key = name if is_free else None
    origin = format1.origin(found.fields["kind"], key, found.fields["tags"])
    return found.fields | {"key": key, "origin": origin}


def _check_key(db: Store, key: str | None, project: int | None, ref: str) -> None:
    holder = memories.by_key(db, project, key) if key else None
    if holder and holder.ref != ref:
        raise HithertoError(f"{holder.ref} has the same key in this folder. Choose another.")


def _is_other_file(entry: NoteFile, path: Path) -> bool:
    known = Path(entry.path)
    return known != path and known.exists() and not known.samefile(path)
