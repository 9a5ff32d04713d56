"""memento: its memories as they are now, less its artifacts, events and old versions."""

import os
from pathlib import Path

from hitherto.importers.item import Entries, Item
from hitherto.importers.stores import tables
from hitherto.importers.stores.tables import ForeignRow, Tables, text

NAME = "memento"


def find(projects: list[Path]) -> list[Path]:
    return [
        Path(os.environ.get("MEMENTO_DB_PATH") or Path.home() / ".config/claude-memory/memory.db")
    ]


def recognises(path: Path) -> bool:
    return tables.has(path, "memories", "key", "content", "memory_type")


def read(files: list[Path]) -> Entries:
    return tables.read(files, _read)


def _read(store: Tables) -> Entries:
    successors = {
        row["target_key"]: row["source_key"]
        for row in store.rows("relationships")
        if (row.get("relation"), row.get("target_type")) == ("supersedes", "memory")
    }

    def memory(row: ForeignRow) -> Item:
        key, project = text(row, "key"), text(row, "project")
        return Item(
            key,
            text(row, "content"),
            tables.time(row.get("updated_at") or row["created_at"]),
            tables.kind(row, "memory_type"),
            project,
            state="superseded" if key in successors else "active",
            successor=successors.get(key, ""),
            key=key,
            tags=tables.listed(row, "tags"),
        )

    return store.each("memories", memory)
