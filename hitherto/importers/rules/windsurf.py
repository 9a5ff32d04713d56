"""Windsurf's rules. Its automatic memories are encrypted."""

from pathlib import Path

from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Entries, Item, Skipped
from hitherto.importers.rules import rule

NAME = "windsurf"
_GLOBAL = ".codeium/windsurf/memories"
_TRIGGERS = ("always_on", "glob", "model_decision", "manual")


def find(projects: list[Path]) -> list[Path]:
    own = [project / name for project in projects for name in (".windsurf/rules", ".windsurfrules")]
    return [*own, Path.home() / _GLOBAL]


def recognises(path: Path) -> bool:
    is_named = path.name.lower().lstrip(".") == "windsurfrules" or path.parent.match(_GLOBAL)
    has_trigger = documents.header_of(path).get("trigger") in _TRIGGERS
    return is_named or has_trigger or rule.is_under(path, ".windsurf/rules/")


def read(files: list[Path]) -> Entries:
    sealed = [path for path in files if path.suffix == ".pb"]
    yield from (Skipped(f"{path}: Windsurf encrypts its own memories.") for path in sealed)
    yield from documents.each([path for path in files if path not in sealed], _items)


def _items(found: Document) -> list[Item]:
    trigger, files = found.get("trigger").lower(), rule.on_files(found, "globs")
    is_always = trigger == "always_on" or not (trigger or files)
    condition = "" if is_always else files or rule.on_subject(found)
    if found.path.parent.match(_GLOBAL):
        return rule.item(found, "", condition)
    return rule.in_project(found, r"\.windsurf(rules)?", condition)
