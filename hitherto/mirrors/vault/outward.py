"""Keeping a file in the vault for each current memory, by following the event log."""

import json
import os
import re
from pathlib import Path
from sqlite3 import Row
from typing import Any

from hitherto.config import Config
from hitherto.mirrors.vault import ledger, note
from hitherto.model import CURRENT
from hitherto.redact import redact_all
from hitherto.store import links, memories, meta, projects
from hitherto.store.db import Store
from hitherto.store.tombstones import HiddenValues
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
    sql = "SELECT max(id) FROM events"
    if not also and db.text(sql) == meta.get(db, "vault_cursor"):
        return
    with db.writing():  # which also keeps two processes from writing one file
        cursor = int(meta.get(db, "vault_cursor") or 0)
        changed = db.column("SELECT ref FROM events WHERE id > ? AND ref != ''", cursor)
        refs = list(dict.fromkeys(changed + also))
        for ref in refs:
            _reserve(db, config, ref)  # first, so that notes can link to each other
        linking = [link.source for ref in refs for link in links.touching(db, ref)]
        for ref in dict.fromkeys(refs + linking):
            _mirror(db, ref)
        meta.put(db, "vault_cursor", db.text(sql))


def lost(db: Store, config: Config) -> list[str]:
    """The refs whose files are gone, or are in a vault that has since moved."""
    entries = db.execute("SELECT path, ref, stamp, problem FROM notes").fetchall()
    inside = f"{config.vault}/"
    left = [entry for entry in entries if not entry["path"].startswith(inside)]
    for entry in left:
        if ledger.stamp(Path(entry["path"])) == entry["stamp"] and not entry["problem"]:
            Path(entry["path"]).unlink(missing_ok=True)
    gone = left + [entry for entry in entries if not os.path.exists(entry["path"])]
    for entry in gone:
        if not entry["path"].startswith(inside) or entry["problem"] or not entry["ref"]:
            ledger.drop(db, entry["path"])
    return [entry["ref"] for entry in gone if entry["ref"]]


def _reserve(db: Store, config: Config, ref: str) -> None:
    memory = memories.by_ref(db, ref)
    if not memory:
        return
    projects.mark_stale(db, memory["project_id"])  # for its index
    folder, entry = pages.scope_folder(db, config, memory["project_id"]), ledger.of_ref(db, ref)
    if entry and _is_misplaced(db, memory, entry, folder):
        _withdraw(db, memory, entry)
    if memory["state"] not in CURRENT or ledger.of_ref(db, ref):
        return
    path = folder / f"{_stem(memory)}.md"
    if path.exists() or db.text("SELECT path FROM notes WHERE path = ?", str(path)):
        path = folder / f"{_stem(memory)}-{ref[1:7]}.md"
    ledger.record(db, path, ref, "", {})
    ledger.note_named(db, path)


def _is_misplaced(db: Store, memory: Row, entry: Row, folder: Path) -> bool:
    """In another scope's folder, or named by us after words that the memory no longer holds."""
    path = Path(entry["path"])
    name = path.stem.partition("_")[2].removesuffix(f"-{memory['ref'][1:7]}")
    is_its_name = name in map(_slug, [*_texts(db, memory), memory["key"] or ""])
    if is_its_name and not entry["is_named"]:
        ledger.note_named(db, path)
    return path.parent != folder or bool(entry["is_named"] and not is_its_name)


def _withdraw(db: Store, memory: Row, entry: Row) -> None:
    """Take a note out, unless it holds an edit that has yet to be read or mended."""
    path = Path(entry["path"])
    if ledger.stamp(path) in ("", entry["stamp"]) and not entry["problem"]:
        if data := files.read(path):
            _extras(db, memory, note.parse(data))
        path.unlink(missing_ok=True)
        ledger.drop(db, path)


def _mirror(db: Store, ref: str) -> None:
    entry, memory = ledger.of_ref(db, ref), memories.by_ref(db, ref)
    if not entry:
        return
    path = Path(entry["path"])
    seen = ledger.stamp(path)
    if not memory:
        path.unlink(missing_ok=True)
        ledger.drop(db, path)
    elif memory["state"] not in CURRENT:
        _withdraw(db, memory, entry)
    elif not seen or (seen == entry["stamp"] and not entry["problem"]):  # else it is an edit
        _write(db, memory, path, path.read_bytes() if seen else b"")


def _write(db: Store, memory: Row, path: Path, present: bytes) -> None:
    """If only the line that names its version is due, the user's layout and comments stay."""
    header = _header(db, memory, _extras(db, memory, note.parse(present) if present else None))
    fields = note.fields_of(memory)
    header[note.BASE] = note.base(memory["version"], fields)
    data = note.render(header, memory["text"])
    line = f"{note.BASE}: {header[note.BASE]}".encode()
    patched = re.sub(rb"(?m)^%b:[^\r\n]*" % note.BASE.encode(), line, present, count=1)
    layout = patched.decode(errors="replace")  # whose comments may hold what has been erased
    is_clean = present and HiddenValues.of(db, memory["project_id"]).hide(layout) == layout
    files.write(path, patched if is_clean and note.parse(patched) == note.parse(data) else data)
    ledger.record(db, path, memory["ref"], ledger.stamp(path), fields | {"format": note.FORMAT})


def _extras(db: Store, memory: Row, current: note.Note | None) -> dict[str, Any]:
    """The user's own front matter, which the store keeps for whenever the file is gone."""
    ref = memory["ref"]
    if current is None:
        return dict(
            json.loads(db.text("SELECT header FROM note_extras WHERE ref = ?", ref) or "{}")
        )
    texts = [*_texts(db, memory), current.fields["text"]]
    keys = [memory["key"], current.fields["key"]]
    made = {
        "description": [first_line(t, _DESCRIPTION) for t in texts],
        "name": [*map(_slug, texts), *keys],
    }
    clean = HiddenValues.of(db, memory["project_id"]).clean
    theirs = {
        clean(key): redact_all(value, clean)
        for key, value in current.header.items()
        if key not in _OURS and value not in made.get(key, ())
    }
    db.execute("REPLACE INTO note_extras (ref, header) VALUES (?, ?)", (ref, json.dumps(theirs)))
    return theirs


def _texts(db: Store, memory: Row) -> list[str]:
    return db.column("SELECT text FROM versions WHERE memory_id = ?", memory["id"])


def _header(db: Store, memory: Row, theirs: dict[str, Any]) -> dict[str, Any]:
    """Our keys, around those that the user added. A name or a description of their own is kept."""
    ours = {
        "name": memory["key"] or _slug(memory["text"]),
        "description": first_line(memory["text"], _DESCRIPTION),
        "type": memory["kind"],
        "ref": memory["ref"],
        note.BASE: "",
        "key": memory["key"],
        "tags": json.loads(memory["tags"]),
        "importance": memory["importance"],
        "pinned": bool(memory["pinned"]),
        "expires": memory["expires"],
        "state": memory["state"] if memory["state"] != "active" else None,
        "links": _wikilinks(db, memory["ref"]),
        "format": note.FORMAT,
    }
    return {key: value for key, value in ours.items() if value not in (None, [])} | theirs


def _wikilinks(db: Store, ref: str) -> list[str]:
    """In the front matter, where Obsidian reads them as links and they stay out of the text."""
    sql = """
        SELECT path, relation FROM links JOIN notes n ON n.ref = target
        JOIN memories m ON m.ref = target WHERE source = ? AND m.state IN ('active', 'disputed')
    """
    return [f"[[{Path(path).stem}|{relation}]]" for path, relation in db.execute(sql, (ref,))]


def _stem(memory: Row) -> str:
    return f"{memory['kind']}_{_slug(memory['key'] or memory['text'])}"


def _slug(text: str) -> str:
    words = re.findall(r"[^\W_]+", first_line(text, 100).lower().replace("'", ""))
    return "-".join(words[:7])[:48].strip("-") or "note"
