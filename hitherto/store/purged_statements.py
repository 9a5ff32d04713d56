"""The tombstones of statements, by which a purged one is known again in any spelling."""

import zlib
from collections import defaultdict

from hitherto.model import checksum
from hitherto.store import projects, tombstones
from hitherto.store.db import Store
from hitherto.store.tombstones import Tombstone, words


def add(db: Store, text: str, project: int | None, time: str) -> None:
    if (found := words(text)) and time > purged_at(db, text, project):
        key = projects.get(db, project).key
        stone = Tombstone(checksum(" ".join(found)), len(found), _bucket(found[0]), time, key)
        tombstones.put(db, stone)


def purged_at(db: Store, text: str, project: int | None) -> str:
    """When the statement was last purged in that project or everywhere; empty if it never was."""
    stones = tombstones.holding_in(db, project, "hash = ?", checksum(" ".join(words(text))))
    return max((stone.time or "" for stone in stones), default="")


class PurgedStatements:
    """Finds purged statements inside history that is read only after the purge.

    Hashing every run of words would be slow, so a tombstone also keeps its length and one byte of
    its first word's checksum, which says where trying is worthwhile.
    """

    def __init__(self, db: Store, project: int | None) -> None:
        self.lengths: dict[int, set[int]] = defaultdict(set)
        self.times: dict[str, str] = {}
        for stone in tombstones.holding_in(db, project, "words > 0"):
            self.lengths[stone.bucket or 0].add(stone.words or 0)
            self.times[stone.hash] = max(stone.time or "", self.times.get(stone.hash, ""))

    def held_by(self, text: str, said: str) -> bool:
        """Whether a text holds a statement that was purged after the text was said."""
        found = words(text) if self.times else []
        return any(
            said <= self.times.get(checksum(" ".join(found[start : start + length])), "")
            for start, word in enumerate(found)
            for length in self.lengths.get(_bucket(word), ())
        )


def _bucket(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) & 255
