"""Keeping a file in the vault for each current memory, by following the event log."""

import os
import re
from pathlib import Path
from typing import Any

from hitherto.config import Config
from hitherto.mirrors.vault import note, survey
from hitherto.mirrors.vault.leftovers import AUTHOR
from hitherto.redact import redact_all
from hitherto.store import Store, events, links, memories, notes, projects, state, versions
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.memories import Memory
from hitherto.store.notes import NoteFile
from hitherto.system import files
from hitherto.text import first_line
from hitherto.views import pages

_OURS = {
    *("type", "ref", note.BASE, "key", "tags", "importance", "pinned", "expires"),
    *("state", "links", "format"),
}
_DESCRIPTION = 150


def follow_events(db: Store, config: Config, also: list[str]) -> None:
    """Write the notes of the memories that changed since the last time, and of some others."""
    if not also and events.last_id(db) == survey.cursor(db):
        return
    with db.writing():  # which also keeps two processes from writing one file
        logged = events.find(db, after=survey.cursor(db))
        refs = list(dict.fromkeys([event.ref for event in logged if event.ref] + also))
        for ref in refs:
            _reserve(db, config, ref)  # first, so that notes can link to each other
        linking = [link.source for ref in refs for link in links.touching(db, ref)]
        for ref in dict.fromkeys(refs + linking):
            _mirror(db, ref)
        state.put(db, "vault_cursor", str(events.last_id(db)))


def lost(db: Store, config: Config, unseen: list[str]) -> list[str]:
    """Clear away the notes that are gone, or are in a vault that has moved. Returns their refs."""
    inside = os.path.join(config.vault, "")
    missing = [p for p in unseen if not (p.startswith(inside) and os.path.exists(p))]
    gone = list(filter(None, (notes.at(db, path) for path in missing)))
    for entry in gone:
        if files.stamp(entry.path) == entry.stamp and not entry.problem:
            files.delete(entry.path)
        if not entry.path.startswith(inside) or entry.problem or not entry.ref:
            notes.drop(db, entry.path)
    return [entry.ref for entry in gone if entry.ref]


def _reserve(db: Store, config: Config, ref: str) -> None:
    """Choose the path of a memory's note, and take out a note that is in the wrong place."""
    memory = memories.by_ref(db, ref)
    if not memory or memory.origin == "team":  # whose file is in its repository
        return
    projects.mark_stale(db, memory.project_id)  # for its index
    folder, entry = pages.scope_folder(db, config, memory.project_id), notes.of_ref(db, ref)
    if entry and _is_misplaced(db, memory, entry, folder):
        _withdraw(db, memory, entry)
    if not memory.is_current or notes.of_ref(db, ref):
        return
    path = folder / f"{_stem(memory)}.md"
    if path.exists() or notes.at(db, path):
        path = folder / f"{_stem(memory)}-{ref[1:7]}.md"
    notes.record(db, path, ref, "", {})
    notes.mark_named(db, ref)


def _is_misplaced(db: Store, memory: Memory, entry: NoteFile, folder: Path) -> bool:
    """Whether a note is in another scope's folder, or named after words that its memory lost."""
    path = Path(entry.path)
    name = path.stem.partition("_")[2].removesuffix(f"-{memory.ref[1:7]}")
    is_its_name = name in map(note.slug, [*versions.texts(db, memory), memory.key or ""])
    if is_its_name and not entry.is_named:
        notes.mark_named(db, memory.ref)
    said = note.words(f"{memory.text} {memory.key or ''}")
    is_true = name == note.slug(memory.key or memory.text) or set(name.split("-")) <= set(said)
    # A note that was edited in the vault keeps its name, since it may be open in an editor.
    stays = is_its_name and (is_true or memory.author == AUTHOR)
    return path.parent != folder or bool((entry.is_named or is_its_name) and not stays)


def _withdraw(db: Store, memory: Memory, entry: NoteFile) -> None:
    """Take a note out, unless it holds an edit that has yet to be read or mended."""
    path = Path(entry.path)
    if files.stamp(path) in ("", entry.stamp) and not entry.problem:
        if data := files.read(path):
            _extras(db, memory, note.parse(data))
        files.delete(path)
        notes.drop(db, path)


def _mirror(db: Store, ref: str) -> None:
    """Write a memory's note or remove it, as its state asks. An unread edit is left alone."""
    entry, memory = notes.of_ref(db, ref), memories.by_ref(db, ref)
    if not entry:
        return
    path = Path(entry.path)
    seen = files.stamp(path)
    if not memory:
        files.delete(path)
        notes.drop(db, path)
    elif not memory.is_current:
        _withdraw(db, memory, entry)
    elif not seen or (seen == entry.stamp and not entry.problem):  # else it is an edit
        _write(db, memory, path, path.read_bytes() if seen else b"")


def _write(db: Store, memory: Memory, path: Path, present: bytes) -> None:
    """Write a note. If only its version line is outdated, the user's layout and comments stay."""
    header = _header(db, memory, _extras(db, memory, note.parse(present) if present else None))
    fields = note.fields_of(memory)
    header[note.BASE] = note.base(memory.version, fields)
    data = note.render(header, memory.text)
    line = f"{note.BASE}: {header[note.BASE]}".encode()
    patched = re.sub(rb"(?m)^%b:[^\r\n]*" % note.BASE.encode(), line, present, count=1)
    layout = patched.decode(errors="replace")  # whose comments may hold what has been erased
    is_clean = present and HiddenValues.of(db, memory.project_id).hide(layout) == layout
    files.write(path, patched if is_clean and note.parse(patched) == note.parse(data) else data)
    notes.record(db, path, memory.ref, files.stamp(path), fields | {"format": note.FORMAT})


def _extras(db: Store, memory: Memory, current: note.Note | None) -> dict[str, Any]:
    """The user's own front matter, which the store keeps for whenever the file is gone."""
    ref = memory.ref
    if current is None:
        return notes.extras(db, ref)
    texts = [*versions.texts(db, memory), current.fields["text"]]
    keys = [memory.key, current.fields["key"]]
    made: dict[str, list[str | None]] = {
        "description": [first_line(t, _DESCRIPTION) for t in texts],
        "name": [*map(note.slug, texts), *keys],
    }
    clean = HiddenValues.of(db, memory.project_id).clean
    theirs = {
        clean(key): redact_all(value, clean)
        for key, value in current.header.items()
        if key not in _OURS and value not in made.get(key, ())
    }
    notes.set_extras(db, ref, theirs)
    return theirs


def _header(db: Store, memory: Memory, theirs: dict[str, Any]) -> dict[str, Any]:
    """Our keys, around those that the user added. A name or a description of their own is kept."""
    ours = {
        "name": memory.key or note.slug(memory.text),
        "description": first_line(memory.text, _DESCRIPTION),
        "type": memory.kind,
        "ref": memory.ref,
        note.BASE: "",
        "key": memory.key,
        "tags": memory.tags,
        "importance": memory.importance,
        "pinned": memory.pinned,
        "expires": memory.expires,
        "state": memory.state if memory.state != "active" else None,
        "links": _wikilinks(db, memory.ref),
        "format": note.FORMAT,
    }
    return {key: value for key, value in ours.items() if value not in (None, [])} | theirs


def _wikilinks(db: Store, ref: str) -> list[str]:
    """In the front matter, where Obsidian reads them as links and they stay out of the text."""
    targets = [
        (notes.of_ref(db, link.target), link)
        for link in links.touching(db, ref)
        if link.source == ref
    ]
    return [
        f"[[{Path(entry.path).stem}|{link.relation}]]"
        for entry, link in targets
        if entry and (target := memories.by_ref(db, link.target)) and target.is_current
    ]


def _stem(memory: Memory) -> str:
    return f"{memory.kind}_{note.slug(memory.key or memory.text)}"
