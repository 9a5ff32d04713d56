"""Roo Code's rules, for all modes or for one."""

import re
from pathlib import Path

from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Entries, Item
from hitherto.importers.rules import rule

NAME = "roo"


def find(projects: list[Path]) -> list[Path]:
    patterns = (".roo/rules*", ".roorules*")
    return [path for top in (*projects, Path.home()) for one in patterns for path in top.glob(one)]


def recognises(path: Path) -> bool:
    return path.name.lower().startswith(".roorules") or rule.is_under(path, ".roo/rules")


def read(files: list[Path]) -> Entries:
    return documents.each(files, _items)


def _items(found: Document) -> list[Item]:
    mode = re.search(r"/\.roo/?rules-([^/]+)", str(found.path))
    condition = f"in Roo Code's {mode[1]} mode" if mode else ""
    return rule.in_project(found, r"\.roo(rules.*)?", condition)
