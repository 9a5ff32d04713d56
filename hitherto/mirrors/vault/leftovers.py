"""Telling a person's edit from what sync tools, git and old copies leave in the vault.

Each check raises with the cause and the cure. The file then stays as it is, and `status` names it.
"""

import re
from pathlib import Path
from sqlite3 import Row

from hitherto.errors import HithertoError
from hitherto.mirrors.vault import note
from hitherto.mirrors.vault.note import Note
from hitherto.store import memories
from hitherto.store.db import Store
from hitherto.views import pages

AUTHOR = "vault"
_CONFLICT_COPY = re.compile(r"(?i)conflicted copy|\.sync-conflict-|[ _(]conflict[ -]?\d|\(conflict")
_AGAIN = "Delete it to have it written again"


def check_file(path: Path, data: bytes, memory: Row | None) -> None:
    """``memory`` is the one that the file at that path has been the note of."""
    if _CONFLICT_COPY.search(path.name):
        raise HithertoError("It is a sync tool's conflict copy. Take what you need, and delete it.")
    if pages.is_page(data):
        raise HithertoError("It is a copy of a page that Hitherto writes. Delete it.")
    text = memory["text"] if memory else ""
    if note.count_merge_markers(data) > note.count_merge_markers(text.encode()):
        raise HithertoError("It has merge markers. Resolve the conflict, or indent them if meant.")
    if memory and not data.strip(b"\xef\xbb\xbf- \r\n"):
        raise HithertoError(f"It is empty, and may be cut off. {_AGAIN}, or use `forget`.")


def check_copy(path: Path, original: Path, found: Note) -> None:
    """For a second file with one ref. Tools keep the name, and a person who reuses it does not."""
    if path.stem.startswith(original.stem) or found.is_as_written("text"):
        raise HithertoError(
            f"It is a copy of {original.name}. Delete it or, to make it a memory of its own, "
            "change its text and delete its ref line."
        )


def check_edit(db: Store, memory: Row, found: Note, data: bytes) -> None:
    """For a note whose text is not its memory's."""
    text, history = found.fields["text"], memories.history(db, memory["id"])
    if any(_is_cut_from(version["text"], text, data) for version in history):
        raise HithertoError(
            f"It ends in mid-sentence, and may be cut off. {_AGAIN}, or end the line."
        )
    is_behind = found.version < memory["version"]
    if found.is_as_written("text") or (is_behind and any(v["text"] == text for v in history)):
        raise HithertoError(
            f"It is an old copy, and its memory has changed since. {_AGAIN}, or say it anew with "
            f"`hitherto remember --key {memory['ref']}`."
        )
    missed = [v for v in history if found.version < v["version"] <= memory["version"]]
    if found.version and any(version["author"] != AUTHOR for version in missed):
        raise HithertoError(
            f"It was edited from version {found.version}, but its memory is at "
            f"{memory['version']}. {_AGAIN}, or delete its {note.BASE} line to make it hold."
        )


def _is_cut_from(whole: str, text: str, data: bytes) -> bool:
    """Our notes end in a line break, and a person who shortens one ends a sentence or a line."""
    rest = whole.removeprefix(text)
    is_start = rest not in (whole, "") and not data.endswith((b"\n", b"\r"))
    return is_start and not rest.startswith("\n") and not (text[-1:] in ".!?。" and rest[0] == " ")
