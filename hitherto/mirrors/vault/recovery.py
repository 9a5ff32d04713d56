"""Bringing a rebuilt store up to the vault, which is then the later of the two."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from hitherto import clock
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.memories.write import write
from hitherto.mirrors.vault import leftovers, note, reading, survey
from hitherto.model import CURRENT
from hitherto.store import Store, format1, memories, notes, projects, tombstones
from hitherto.store.rescue.mending import AUTHOR
from hitherto.system import files, paths
from hitherto.views import pages
from hitherto.writes import Draft, Link, Linking, Ruling

_FOLDER = re.compile(r"(.+)-([0-9a-f]{8})")
_WIKILINK = re.compile(r"\[\[([^|\[\]]++)\|([^\[\]]++)\]\]")


class Recovered(NamedTuple):
    path: Path
    project: int | None
    stamp: str
    note: note.Note


def adopt_folders(db: Store, config: Config) -> list[str]:
    """Give each folder a project. Returns the names of those that nothing else knows of."""
    known, unplaced = pages.scope_folders(db, config), []
    strays = [f for f in sorted(config.vault.glob("projects/*")) if f not in known and f.is_dir()]
    for folder in strays:
        parts = _FOLDER.fullmatch(folder.name)
        if not parts or any(project.key == parts[2] for project in projects.every(db)):
            continue
        # A project that has moved, or has got a remote, would get another key today.
        alike = [id for at, id in known.items() if _without_key(at) == parts[1] and not at.exists()]
        namesakes = [other for other in strays if _without_key(other) == parts[1]]
        if len(alike) == 1 and len(namesakes) == 1:
            projects.set_key(db, alike[0] or 0, parts[2])
        elif any(_notes_in(folder, None)):
            title = re.match(r"# Memory of (.+)", _index(folder))
            unplaced.append(name := title[1] if title else parts[1])
            projects.set_key(db, projects.create_by_name(db, name), parts[2])
    return unplaced


def _without_key(folder: Path) -> str:
    return folder.name.rpartition("-")[0]


def catch_up(db: Store, config: Config) -> tuple[list[str], list[str]]:
    """Read the vault into the store. Returns the refs that were restored, and those that ended.

    Notes without a ref, copies and what cannot be read are left to the worker.
    """
    scopes = pages.scope_folders(db, config).items()
    everything = [one for folder, project in scopes for one in _notes_in(folder, project)]
    present: dict[str, Recovered] = {}
    for one in sorted(everything, key=lambda one: (-one.note.version, len(one.path.name))):
        ref = one.note.ref or ""
        is_original = (entry := notes.of_ref(db, ref)) and entry.path == str(one.path)
        if (is_original or ref not in present) and not tombstones.has(db, ref):
            present[ref] = one
    ended = _ended(db, config, present)
    restored = []
    for ref, one in sorted(present.items(), key=lambda pair: pair[1].stamp):
        with suppress(HithertoError), db.writing():
            if _restore(db, ref, one, present):
                restored.append(ref)
    _restore_links(db, present)
    for ref in ended:
        if memories.require(db, ref).is_current:  # else its successor was recognised
            write(db, Ruling(ref, "retired", AUTHOR))
    return restored, ended


def written_notes(vault: Path) -> list[Path]:
    """The notes that have a ref, for when the store cannot tell which files are ours."""
    return [one.path for folder in pages.own_folders(vault) for one in _notes_in(folder, None)]


def _notes_in(folder: Path, project: int | None) -> Iterator[Recovered]:
    for path in map(Path, survey.notes_in(folder)):
        with suppress(HithertoError, OSError):
            if path.stat().st_size <= reading.FILE_LIMIT:
                stamp, data = files.stamp(path), path.read_bytes()
                leftovers.check_file(path, data, None)
                if (found := note.parse(data)).ref:
                    yield Recovered(path, project, stamp, found)


def _ended(db: Store, config: Config, present: dict[str, Recovered]) -> list[str]:
    """The current memories whose notes are gone, and which a later index leaves out too."""
    taken, ended = {one.path for one in present.values()}, []
    for memory in memories.find(db, states=CURRENT):
        entry = notes.of_ref(db, memory.ref)
        if memory.ref in present or not (entry and entry.stamp):
            continue
        folder = pages.scope_folder(db, config, memory.project_id)
        if files.stamp(folder / pages.INDEX) > entry.stamp:
            path = folder / Path(entry.path).name
            if path in taken or not (path.exists() or f"[[{path.stem}]]" in _index(folder)):
                ended.append(memory.ref)
    return ended


def _restore(db: Store, ref: str, found: Recovered, present: dict[str, Recovered]) -> bool:
    """Make a memory say what its note does. Returns whether that changed it."""
    entry, memory = notes.of_ref(db, ref), memories.by_ref(db, ref)
    if memory and entry and entry.stamp == found.stamp:
        return False
    if memory and 0 < found.note.version < memory.version:
        return False  # an old copy, or an edit of one, which the worker judges
    fields, held = found.note.fields, note.fields_of(memory) if memory else {}
    changes = {
        name: value for name, value in fields.items() if name not in held or held[name] != value
    }
    holder = memories.by_key(db, found.project, fields["key"] or "")
    if holder and holder.ref != ref:
        changes.pop("key", None)
    is_in_place = memory and memory.is_current and memory.project_id == found.project
    if is_changed := bool(changes or not is_in_place):
        is_same = memory and is_in_place and memory.text == fields["text"]
        author = memory.decided_by if memory and is_same else AUTHOR
        given = {"text": fields["text"]} | changes
        draft = Draft(project=found.project, author=author, ref=ref, **given)
        if memory:
            written = write(db, draft)
        else:
            origin = format1.origin(fields["kind"], fields["key"], fields["tags"])
            written = write(db, replace(draft, valid_from=_written(found.path), origin=origin))
        if written.state == "superseded":
            written = write(db, draft)
        for other in present.keys() & written.superseded:  # both have notes, so both held
            write(db, Linking(Link(ref, "supersedes", other), AUTHOR, remove=True))
    notes.record(db, found.path, ref, found.stamp, fields)
    return is_changed


def _restore_links(db: Store, present: dict[str, Recovered]) -> None:
    anywhere = {one.path.stem: ref for ref, one in present.items()}
    beside = {one.path.with_suffix(""): ref for ref, one in present.items()}
    for ref, one in present.items():
        for stem, relation in _WIKILINK.findall(str(one.note.header.get("links", ""))):
            target = beside.get(one.path.parent / stem) or anywhere.get(stem)
            if target and target != ref and relation != "supersedes":
                with suppress(HithertoError):
                    write(db, Linking(Link(ref, relation, target), AUTHOR))


def _index(folder: Path) -> str:
    return paths.text_of(str(folder / pages.INDEX))


def _written(path: Path) -> str:
    return min(clock.stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC)), clock.now())
