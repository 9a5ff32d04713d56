"""What all rule files share. One that applies only sometimes is no standing preference."""

import os
from pathlib import Path

from hitherto import paths
from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Item

SUFFIXES = (*documents.SUFFIXES, ".mdc", ".txt")
ON_REQUEST = "when it is asked for"


def item(rule: Document, project: str, condition: str = "") -> list[Item]:
    name = rule.name_in(project)
    if not (condition and rule.body):
        return [Item(name, rule.body, rule.modified, "feedback", project)]
    text = f"A rule that applies only {condition}:\n\n{rule.body}"
    return [Item(name, text, rule.modified, "reference", project, tags=("conditional",))]


def on_files(rule: Document, key: str) -> str:
    return f"to {', '.join(rule.listed(key))}" if rule.listed(key) else ""


def on_subject(rule: Document) -> str:
    return f'to "{rule.get("description")}"' if rule.get("description") else ON_REQUEST


def project_of(path: Path, *markers: str) -> str:
    """Its repository; else the folder that holds the tool's own; else the current one."""
    ours = [part for part in (path, *path.parents) if part.name.lower().startswith(markers)]
    holder = str(ours[-1].parent) if ours else os.getcwd()
    top = documents.repository_of(path) or holder
    return "" if top == paths.user_home() else top


def is_under(path: Path, *folders: str) -> bool:
    """Whether it is a text at any depth in a folder whose path holds one of these."""
    parent = f"{path.parent}/".lower()
    return path.suffix.lower() in SUFFIXES and any(f"/{folder}" in parent for folder in folders)
