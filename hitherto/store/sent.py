"""What the sync remote and Mem0 were last sent.

An item is a ref or `session:CLIENT:NAME`. Sync adds `extracts:`, `silence:` and `file:` items.
"""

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


def all_of(db: Store, prefix: str) -> dict[str, SentToRemote]:
    """The items with a prefix, each by the rest of its name."""
    found = db.select(SentToRemote, "item GLOB ?", f"{prefix}*")
    return {one.item.removeprefix(prefix): one for one in found}


def drop_synced(db: Store, item: str) -> None:
    db.run("DELETE FROM synced WHERE item = ?", item)


def begin_sending(db: Store, item: str) -> None:
    note_synced(db, item, "", "sending")


def finish_sending(db: Store, item: str, checksum: str, history: str) -> None:
    """Record an item as sent, unless a trigger has since emptied its history for a new digest."""
    where = "item = ? AND history = 'sending'"
    db.update("synced", where, item, checksum=checksum, history=history)


def stamp(db: Store) -> str:
    """A text that changes with any memory, session, project or mute."""
    parts = (
        "SELECT max(id) FROM events",
        "SELECT count(*) FROM links",
        "SELECT group_concat(reached || standing || tags || pinned || importance) FROM memories",
        "SELECT count(digest) || ' ' || total(length(digest)) FROM sessions",
        "SELECT group_concat(revision || remote || folder) FROM projects",
        "SELECT group_concat(ref) FROM mutes",
    )
    return " ".join(map(db.text, parts))


def mirrored(db: Store, *, item: str | None = None, mem0_id: str | None = None) -> list[SentToMem0]:
    return db.find(SentToMem0, {"item = ?": item, "mem0_id = ?": mem0_id}, "item")


def note_mirrored(db: Store, item: str, checksum: str, mem0_id: str) -> None:
    db.insert("mirrored", "REPLACE", item=item, checksum=checksum, mem0_id=mem0_id)


def drop_mirrored(db: Store, item: str | None) -> None:
    """Forget that an item was sent to Mem0 or, with None, that any was."""
    db.run("DELETE FROM mirrored WHERE item = ifnull(?, item)", item)
