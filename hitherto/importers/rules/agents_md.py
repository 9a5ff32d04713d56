"""AGENTS.md, less our own block in it."""

from dataclasses import replace
from pathlib import Path

from hitherto import paths
from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Found, Item
from hitherto.importers.rules import rule

NAME = "agents-md"


def find(projects: list[Path]) -> list[Path]:
    return [folder / "AGENTS.md" for folder in (*projects, Path(paths.codex()))]


def recognises(path: Path) -> bool:
    return path.name.lower() in ("agents.md", "agents.override.md")


def read(files: list[Path]) -> Found:
    return documents.each(files, _items)


def _items(found: Document) -> list[Item]:
    before, _, rest = found.body.partition("<!-- hitherto:begin -->")
    theirs = replace(found, body=(before + rest.partition("<!-- hitherto:end -->")[2]).strip())
    folder = found.path.parent
    if folder == Path(paths.codex()).resolve():
        return rule.item(theirs, "")
    project = rule.project_of(found.path, "agents.")
    is_nested = project and folder != Path(project)
    return rule.item(theirs, project, f"in {folder.relative_to(project)}/" if is_nested else "")
