"""What the sync remote and Mem0 were last sent. An item is a ref, or `session:CLIENT:NAME`."""

from hitherto.store.db import Record, Store


class SentToRemote(Record):
    TABLE = "synced"

    item: str
    checksum: str
    history: str


class SentToMem0(Record):
    TABLE = "mirrored"

    item: str
    checksum: str
    mem0_id: str


def all_synced(db: Store) -> dict[str, str]:
    """The checksums, by item."""
    return {one.item: one.checksum for one in db.select(SentToRemote, "1")}


def synced(db: Store, item: str) -> SentToRemote | None:
    return db.first(SentToRemote, "item = ?", item)


def note_synced(db: Store, item: str, checksum: str, history: str = "") -> None:
    db.insert("synced", "REPLACE", item=item, checksum=checksum, history=history)


def mirrored(db: Store, *, item: str | None = None, mem0_id: str | None = None) -> list[SentToMem0]:
    return db.find(SentToMem0, {"item = ?": item, "mem0_id = ?": mem0_id}, "item")


def note_mirrored(db: Store, item: str, checksum: str, mem0_id: str) -> None:
    db.insert("mirrored", "REPLACE", item=item, checksum=checksum, mem0_id=mem0_id)


def drop_mirrored(db: Store, item: str | None) -> None:
    """Forget that an item was sent to Mem0 or, with None, that any was."""
    db.run("DELETE FROM mirrored WHERE item = ifnull(?, item)", item)
