"""basic-memory: Markdown in folders that its configuration names. Its database is only an index."""

import json
import os
from pathlib import Path

from hitherto.importers import documents
from hitherto.importers.item import Entries
from hitherto.importers.notes import markdown

NAME = "basic-memory"


def find(projects: list[Path]) -> list[Path]:
    return [Path(os.environ.get("BASIC_MEMORY_HOME") or Path.home() / "basic-memory"), *_roots()]


def recognises(path: Path) -> bool:
    return "permalink" in documents.header_of(path)


def read(files: list[Path]) -> Entries:
    roots = _roots()

    def project(path: Path) -> str:
        name = next((roots[folder] for folder in path.parents if folder in roots), "")
        return "" if name == "main" else name  # its default, for notes on everything

    return markdown.read(files, project)


def _settings() -> Path:
    if named := os.environ.get("BASIC_MEMORY_CONFIG_DIR"):
        return Path(named).expanduser()
    common = os.environ.get("XDG_CONFIG_HOME")
    if common and Path(common, "basic-memory").exists():
        return Path(common, "basic-memory")
    return Path.home() / ".basic-memory"


def _roots() -> dict[Path, str]:
    try:
        listed = json.loads((_settings() / "config.json").read_bytes())["projects"]
        paths = {name: at["path"] if isinstance(at, dict) else at for name, at in listed.items()}
        # One that has moved to the cloud has an empty path, which is not the current folder.
        full = {Path(path).expanduser(): name for name, path in paths.items() if path}
        return {path.resolve(): name for path, name in full.items() if path.is_absolute()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
