"""Cursor's rules."""

from pathlib import Path

from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Entries, Item
from hitherto.importers.rules import rule

NAME = "cursor"


def find(projects: list[Path]) -> list[Path]:
    return [project / name for project in projects for name in (".cursor/rules", ".cursorrules")]


def recognises(path: Path) -> bool:
    is_named = path.suffix.lower() == ".mdc" or path.name.lower().lstrip(".") == "cursorrules"
    return is_named or rule.is_under(path, ".cursor/rules/")


def read(files: list[Path]) -> Entries:
    return documents.each(files, _items)


def _items(found: Document) -> list[Item]:
    is_plain = not found.header and "cursorrules" in found.path.name.lower()
    is_always = is_plain or found.get("alwaysapply").lower() in ("true", "yes", "on")
    condition = "" if is_always else rule.on_files(found, "globs") or rule.on_subject(found)
    return rule.in_project(found, r"\.cursor(rules)?", condition)
