"""Telling a person's edit from what sync tools, git and old copies leave in the vault.

Each check raises with the cause and the cure. The file then stays as it is, and `status` names it.
"""

import re
from pathlib import Path

from hitherto.english.compare import Verdict, judge
from hitherto.errors import HithertoError
from hitherto.memories import timeline
from hitherto.memories.timeline import HeldVersion
from hitherto.mirrors.vault import note
from hitherto.mirrors.vault.note import Note
from hitherto.store import Store, versions
from hitherto.store.memories import Memory
from hitherto.views import pages

AUTHOR = "vault"
_CONFLICT_COPY = re.compile(r"(?i)conflicted copy|\.sync-conflict-|_conflict-\d{8}|\(conflict")
_AGAIN = "Delete it to have it written again"


def check_file(path: Path, data: bytes, memory: Memory | None) -> None:
    """Refuse a file that is no real note. ``memory`` is the one whose note had that path."""
    if _CONFLICT_COPY.search(path.name):
        raise HithertoError("It is a sync tool's conflict copy. Take what you need, and delete it.")
    if pages.is_page(data):
        raise HithertoError("It is a copy of a page that Hitherto writes. Delete it.")
    text = memory.text if memory else ""
    if note.count_merge_markers(data) > note.count_merge_markers(text.encode()):
        raise HithertoError("It has merge markers. Resolve the conflict, or indent them if meant.")
    if memory and not data.strip(b"\xef\xbb\xbf- \r\n"):
        raise HithertoError(f"It is empty, and may be cut off. {_AGAIN}, or use `forget`.")


def check_copy(path: Path, original: Path, found: Note, memory: Memory) -> None:
    """Refuse a second file with the same ref, unless it has a name and a text of its own."""
    is_rival = judge(memory.text, found.fields["text"]) >= Verdict.CLASHES
    if original.stem in path.stem or found.is_as_written("text") or is_rival:
        raise HithertoError(
            f"It is a copy of {original.name}. Delete it or, to make it a memory of its own, "
            "change its text and delete its ref line."
        )


def check_new(db: Store, project: int | None, text: str) -> None:
    """Refuse a note with no ref that repeats one which was since replaced or forgotten."""
    earlier = [(m, v) for m, v in versions.twins(db, project, text) if v.author == AUTHOR]
    if any(m.state in ("superseded", "retired") or v.version < m.version for m, v in earlier):
        raise HithertoError(
            "It says what an earlier note did, which has since been replaced or forgotten. "
            "Delete it, and use `hitherto remember` if it holds again."
        )


def check_edit(db: Store, memory: Memory, found: Note, data: bytes) -> None:
    """Refuse a changed text that is cut off, or that began from an older version."""
    text, history = found.fields["text"], timeline.history(db, memory)
    is_unended = not data.endswith((b"\n", b"\r"))  # ours always end in a line break
    if is_unended and any(v.text.startswith(text) and v.text != text for v in history):
        raise HithertoError(f"It stops short, and may be cut off. {_AGAIN}, or end its last line.")
    if found.is_as_written("text") or _is_behind(memory, history, found):
        raise HithertoError(
            f"It began from an older text than its memory has. {_AGAIN}, or say it anew with "
            f"`hitherto remember --key {memory.ref}`."
        )


def check_format(found: Note) -> None:
    """Refuse a note of format 1 that has replaced one of the current format."""
    if found.header.get("format") == "1":
        raise HithertoError(f"It is a copy from before the upgrade. {_AGAIN}.")


def _is_behind(memory: Memory, history: list[HeldVersion], found: Note) -> bool:
    """Whether an edit began from an outdated text.

    An editor that never reloads keeps an old version number, but also its own earlier edits.
    """
    if found.version >= memory.version:
        return False
    missed = [v for v in history if found.version < v.version <= memory.version]
    if found.version and any(version.author != AUTHOR for version in missed):
        return True
    earlier = [v.text for v in history if found.version <= v.version < memory.version]
    removed = {line for text in earlier for line in text.split("\n")} - {*memory.text.split("\n")}
    text = found.fields["text"]
    return text in earlier or not (removed - {""}).isdisjoint(text.split("\n"))
