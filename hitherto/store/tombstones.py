"""Hashes of what must never be stored, however often its source is read again."""

import hashlib

from hitherto.store.db import Store


def add(db: Store, identities: list[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", [(_hash(i),) for i in identities])


def has(db: Store, identity: str) -> bool:
    return bool(db.number("SELECT 1 FROM tombstones WHERE hash = ?", _hash(identity)))


def _hash(identity: str) -> str:
    return hashlib.sha256(identity.encode()).hexdigest()[:32]
