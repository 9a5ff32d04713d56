"""Single values in the store, among them the copy of the settings that hooks read."""

from hitherto.store.db import Store
from hitherto.system import paths

SOURCES_SINCE = "sources_since"  # from when the followed sources are read
HAS_TRACES = "has_traces"  # of something erased, in the file's free space, the backups or the logs


REVEALED = "revealed:"  # and a session, whose memories have yet to lose its newest secrets


def get(db: Store, key: str) -> str:
    return db.text("SELECT value FROM meta WHERE key = ?", key)


def put(db: Store, key: str, value: str) -> None:
    if get(db, key) != value:
        db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))


def take(db: Store, prefix: str) -> list[str]:
    """Delete the keys that begin so, and return the rest of each."""
    keys = db.column("DELETE FROM meta WHERE key GLOB ? RETURNING key", f"{prefix}*")
    return [key.removeprefix(prefix) for key in keys]


def has_any(db: Store, prefix: str) -> bool:
    return bool(db.number("SELECT 1 FROM meta WHERE key GLOB ?", f"{prefix}*"))


def has_current_settings(db: Store) -> bool:
    return get(db, "config") == paths.config_stamp()
