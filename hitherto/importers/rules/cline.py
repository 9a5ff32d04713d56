"""Cline's rules."""

from pathlib import Path

from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Entries, Item
from hitherto.importers.rules import rule

NAME = "cline"


def find(projects: list[Path]) -> list[Path]:
    return [
        *(project / ".clinerules" for project in projects),
        Path.home() / "Documents/Cline/Rules",
    ]


def recognises(path: Path) -> bool:
    return path.name.lower() == ".clinerules" or rule.is_under(path, ".clinerules/", "cline/rules/")


def read(files: list[Path]) -> Entries:
    return documents.each(files, _items)


def _items(found: Document) -> list[Item]:
    is_global = rule.is_under(found.path, "cline/rules/")
    condition = rule.on_files(found, "paths") or rule.on_files(found, "globs")
    if rule.is_under(found.path, ".clinerules/workflows/") or found.header.get("paths") == []:
        condition = rule.ON_REQUEST
    if is_global:
        return rule.item(found, "", condition)
    return rule.in_project(found, r"\.clinerules", condition)
