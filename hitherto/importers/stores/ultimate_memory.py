"""Ultimate Memory: its atoms, less lines of dialogue, search chunks and candidates."""

import os
import tomllib
from pathlib import Path

from hitherto.importers.item import Entries, Item
from hitherto.importers.stores import tables
from hitherto.importers.stores.tables import ForeignRow, Tables, text

NAME = "ultimate-memory"


def find(projects: list[Path]) -> list[Path]:
    try:
        config = Path(os.environ["ULTIMATE_MEMORY_CONFIG"]).expanduser()
        store = Path(tomllib.loads(config.read_text("utf-8-sig"))["paths"]["private_store"])
        folders = [base / store.expanduser() for base in config.absolute().parents[:2]]
    except (OSError, ValueError, LookupError, TypeError):
        folders = [project / ".ultimate-memory" for project in projects]
    return [folder / "sqlite/ultimate_memory.db" for folder in folders]


def recognises(path: Path) -> bool:
    return tables.has(path, "memory_atoms", "text", "memory_type")


def read(files: list[Path]) -> Entries:
    return tables.read(files, _read)


def _read(store: Tables) -> Entries:
    return store.each("memory_atoms", _atom)


def _atom(row: ForeignRow) -> Item | None:
    if text(row, "id").startswith("atom:turn:"):
        return None
    return Item(
        text(row, "id") or text(row, "atom_id") or text(row, "text"),
        text(row, "text"),
        tables.time(row.get("valid_from") or row["created_at"]),
        tables.kind(row, "memory_type"),
        text(row, "project_path"),
        state="superseded" if row.get("valid_until") or row.get("superseded_by") else "active",
        until=tables.time(row["valid_until"]) if row.get("valid_until") else "",
        successor=text(row, "superseded_by"),
        tags=tables.listed(row, "entities_json"),
        importance=tables.importance(row),
    )
