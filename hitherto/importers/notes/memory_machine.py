"""Claude Memory Machine: notes for all projects, kept in the home folder's auto memory."""

import re
from collections.abc import Iterator
from pathlib import Path

from hitherto import clock
from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Entries, Item
from hitherto.importers.notes import auto_memory

NAME = "memory-machine"
_LOGS = ("episodic_sessions.md", "episodic_last_session.md")
_GENERATED = ("digital_twin.md", auto_memory.INDEX)
# A line with nothing of the user's in it: a heading, a label, or a prompt to fill it in.
_BLANK = re.compile(
    r"\W*+$|#|<!--|[^:]{0,60}+:\W*+$|(?:[^:]{0,60}+:)?[^\w(\[<]*+[(\[<][^)\]>]*+[)\]>]\W*+$"
    r"|(?i:.{0,200}\b(?:fill (?:this |it )?in|will be (?:filled|updated|populated)|edit this file))"
)


def find(projects: list[Path]) -> list[Path]:
    return [folder for folder in auto_memory.find(projects) if keeps(folder)]


def recognises(path: Path) -> bool:
    return documents.is_markdown(path) and keeps(path.parent)


def keeps(folder: Path) -> bool:
    return any((folder / log).exists() for log in _LOGS)


def read(files: list[Path]) -> Entries:
    return documents.each([path for path in files if path.name not in _GENERATED], _items)


def _items(note: Document) -> Iterator[Item]:
    if note.path.name not in _LOGS:
        yield from auto_memory.items(note, "") if _says_something(note.body) else ()
        return
    for section in filter(_says_something, re.split(r"(?m)^(?=## )", note.body)):
        heading, text = section.partition("\n")[0], section.strip().removesuffix("---").strip()
        day = re.search(r"\d{4}-[01]\d-[0-3]\d", heading)
        time = clock.parse(day[0]) if day else note.modified
        yield Item(f"{note.path.name} {' '.join(text.split())[:200]}", text, time, "reference")


def _says_something(text: str) -> bool:
    return not all(_BLANK.match(line.strip()) for line in text.split("\n"))
