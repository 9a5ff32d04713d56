"""Hashes of what must never be stored, however often its source is read again."""

import re
import zlib
from collections import defaultdict

from hitherto.model import checksum
from hitherto.store.db import Store

_WORD = re.compile(r"\w+")


def add(db: Store, refs: list[str]) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO tombstones (hash) VALUES (?)", [(checksum(r),) for r in refs]
    )


def has(db: Store, ref: str) -> bool:
    return bool(db.number("SELECT 1 FROM tombstones WHERE hash = ?", checksum(ref)))


def add_statement(db: Store, text: str, time: str) -> None:
    if (found := words(text)) and not has_statement(db, text, time):
        row = (checksum(" ".join(found)), len(found), _bucket(found[0]), time)
        db.execute("REPLACE INTO tombstones VALUES (?, ?, ?, ?)", row)


def has_statement(db: Store, text: str, said: str) -> bool:
    """Whether it was purged after it was said."""
    return said <= db.text(
        "SELECT time FROM tombstones WHERE hash = ?", checksum(" ".join(words(text)))
    )


def scoped(project_key: str, text: str) -> str:
    """A name for a statement in one project, to add and look up like a ref."""
    return f"{project_key}:{phrase(text)}"


def restore(db: Store, rows: list[tuple[str, int | None, int | None, str | None]]) -> None:
    """Add another store's. What is alive here stays so."""
    alive = set(map(checksum, db.column("SELECT ref FROM memories")))
    sql = "INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, ?)"
    db.executemany(sql, [row for row in rows if row[0] not in alive])


def words(text: str) -> list[str]:
    """What is left of a statement when case, spacing and punctuation are ignored."""
    return _WORD.findall(text.casefold())


def phrase(text: str) -> str:
    """Its words between spaces, so that one phrase is in another only as whole words."""
    return f" {' '.join(words(text))} "


class PurgedStatements:
    """Finds them inside history that is read only after the purge.

    Hashing every run of words would be slow, so a tombstone also keeps its length and one byte of
    its first word's checksum, which says where trying is worthwhile.
    """

    def __init__(self, db: Store) -> None:
        self.lengths: dict[int, set[int]] = defaultdict(set)
        self.times: dict[str, str] = {}
        for digest, length, bucket, time in db.execute("SELECT * FROM tombstones WHERE words > 0"):
            self.lengths[bucket].add(length)
            self.times[digest] = time

    def held_by(self, text: str, said: str) -> bool:
        """What somebody says after the purge is new, and is kept."""
        found = words(text) if self.times else []
        return any(
            said <= self.times.get(checksum(" ".join(found[start : start + length])), "")
            for start, word in enumerate(found)
            for length in self.lengths.get(_bucket(word), ())
        )


def _bucket(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) & 255
