"""A memory bank: documents on a project that Cline or Roo Code keeps."""

from dataclasses import replace
from pathlib import Path

from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Entries, Item
from hitherto.importers.rules import rule

NAME = "memory-bank"


def find(projects: list[Path]) -> list[Path]:
    return [project / "memory-bank" for project in projects]


def recognises(path: Path) -> bool:
    is_beside = any(
        path.with_name(name).exists() for name in ("projectbrief.md", "activeContext.md")
    )
    return documents.is_markdown(path) and (is_beside or rule.is_under(path, "memory-bank/"))


def read(files: list[Path]) -> Entries:
    return documents.each(files, _items)


def _items(found: Document) -> list[Item]:
    project, name = rule.project_of(found.path, "memory-bank"), found.path.stem.lower()
    dates_quickly = name in ("activecontext", "progress")
    kind = "decision" if name == "decisionlog" else "reference"
    item = Item(found.name_in(project), found.body, found.modified, kind, project)
    return [replace(item, importance=0.1) if dates_quickly else item]
