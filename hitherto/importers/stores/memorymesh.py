"""memorymesh, which Claude Memory Machine's agents write to as well. It knows no projects."""

from pathlib import Path

from hitherto.importers.item import Entries, Item
from hitherto.importers.stores import tables
from hitherto.importers.stores.tables import ForeignRow, Tables, text

NAME = "memorymesh"
_AGENTS = (
    "consolidator",
    "daily-briefing",
    "pattern-detector",
    "causal-tracker",
    "digital-twin-agent",
)


def find(projects: list[Path]) -> list[Path]:
    return [Path.home() / ".memorymesh/memory.db"]


def recognises(path: Path) -> bool:
    return tables.has(path, "memories", "content", "namespace", "source")


def read(files: list[Path]) -> Entries:
    return tables.read(files, _read)


def _read(store: Tables) -> Entries:
    return store.each("memories", _memory)


def _memory(row: ForeignRow) -> Item:
    time, is_derived = tables.time(row["created_at"]), row["source"] in _AGENTS
    namespace = text(row, "namespace")
    return Item(
        text(row, "id") or f"{time} {text(row, 'content')[:80]}",  # those agents give no id
        text(row, "content"),
        time,
        "insight" if is_derived else "project",
        tags=(*tables.listed(row, "tags"), "" if namespace == "default" else namespace),
        importance=tables.importance(row),
    )
