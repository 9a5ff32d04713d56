"""AGENTS.md, less our own block in it."""

from dataclasses import replace
from pathlib import Path

from hitherto import clients
from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Entries, Item
from hitherto.importers.rules import rule

NAME = "agents-md"
_NAMES = ("AGENTS.md", "AGENTS.override.md")


def find(projects: list[Path]) -> list[Path]:
    return [
        folder / name
        for folder in (*projects, Path(clients.get("codex").home()))
        for name in _NAMES
    ]


def recognises(path: Path) -> bool:
    return path.name.lower() in map(str.lower, _NAMES)


def read(files: list[Path]) -> Entries:
    return documents.each(files, _items)


def _items(found: Document) -> list[Item]:
    before, _, rest = found.body.partition("<!-- hitherto:begin -->")
    theirs = replace(found, body=(before + rest.partition("<!-- hitherto:end -->")[2]).strip())
    if found.path.parent.resolve() == Path(clients.get("codex").home()).resolve():
        return rule.item(theirs, "")
    return rule.in_project(theirs, r"agents(\.override)?\.md")
