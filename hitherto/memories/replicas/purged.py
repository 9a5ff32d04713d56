"""What other stores must learn of a purge, beyond the refs of its memories and episodes."""

from hitherto.memories.forgetting import Selection
from hitherto.memories.replicas import copies
from hitherto.store import Store, sessions, tombstones


def note(db: Store, going: Selection) -> None:
    """Note what is about to be purged, while its links and sessions are still there."""
    for ref in going.memories:
        copies.note_purge(db, ref)
    for name in going.sessions:
        for row in sessions.find(db, going.project, name=name):
            note_session(db, row.client, name)


def note_session(db: Store, client: str, name: str) -> None:
    """Note a session as purged. Its full name alone would only keep it out, like an exclusion."""
    if client != "plain":  # those names recur, and do not travel
        tombstones.add(db, [sessions.full_name(client, name), f"purged:{client}:{name}"])


def has_session(db: Store, client: str, name: str) -> bool:
    return tombstones.has(db, f"purged:{client}:{name}")
