"""MemoryMaster: its claims, and what it was told to remember but has made no claim of."""

import os
from pathlib import Path

from hitherto.importers.item import Entries, Item, State
from hitherto.importers.stores import tables
from hitherto.importers.stores.tables import ForeignRow, Tables, text

NAME = "memorymaster"
_STATES: dict[str, State] = {
    "confirmed": "active",
    "candidate": "candidate",
    "conflicted": "candidate",  # which `review` puts to the user
    "superseded": "superseded",
    "archived": "retired",
}


def find(projects: list[Path]) -> list[Path]:
    names = ("memorymaster.db", ".memorymaster-stealth.db")
    chosen = map(Path, filter(None, [os.environ.get("MEMORYMASTER_DEFAULT_DB")]))
    return [*chosen, *(folder / name for folder in (*projects, Path.home()) for name in names)]


def recognises(path: Path) -> bool:
    return tables.has(path, "claims", "text", "status", "scope")


def read(files: list[Path]) -> Entries:
    return tables.read(files, _read)


def _read(store: Tables) -> Entries:
    here = str(store.path.parent)  # it keeps a store in each folder where it is run
    names = {row["id"]: _name(row) for row in store.rows("claims")}

    def claim(row: ForeignRow) -> Item | None:
        if row.get("visibility") == "sensitive":
            return None
        scope, _, name = text(row, "scope").partition(":")
        is_here = name.lower() in ("", store.path.parent.name.lower())
        return Item(
            _name(row),
            text(row, "text"),
            tables.time(row.get("valid_from") or row["created_at"]),
            tables.kind(row, "claim_type"),
            "" if scope != "project" else here if is_here else name,
            state=_STATES.get(text(row, "status").lower(), "stale"),
            until=tables.time(row["valid_until"]) if row.get("valid_until") else "",
            successor=names.get(row.get("replaced_by_claim_id"), ""),
            pinned=bool(row.get("pinned")),
        )

    def told(row: ForeignRow) -> Item | None:
        if row.get("retired_at") or row.get("sensitivity") not in (None, "none", "low"):
            return None
        time = tables.time(row["created_at"])
        return Item(f"told {_name(row)}", text(row, "text"), time, project=here)

    yield from store.each("claims", claim)
    yield from store.each("source_items", told)


def _name(row: ForeignRow) -> str:
    return f"{row['id']} of {row.get('created_at')}"
