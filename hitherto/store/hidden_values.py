"""The tombstones of values that are hidden wherever they turn up: secrets, and erased strings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from hitherto import clock
from hitherto.model import checksum
from hitherto.redact import PRIVATE, redact, searchable
from hitherto.store import tombstones
from hitherto.store.db import Store
from hitherto.store.tombstones import Tombstone

SHORT = 10  # characters; a shorter secret is hidden only as a whole word


def tombstone(value: str, mark: str, scope: str) -> Tombstone:
    """A value's tombstone. Its shape, the first character and the word lengths, helps find it."""
    parts = searchable(value).split()
    shape = " ".join([parts[0][0], *(str(len(part)) for part in parts)])
    return Tombstone(_digest(scope, parts), time=clock.now(), scope=scope, shape=shape, mark=mark)


def add_secrets(db: Store, session: str, found: dict[str, str]) -> list[Tombstone]:
    """Note a session's secrets, each with its mark. Returns the tombstones that are new."""
    values = [value for value in found if searchable(value).strip()]
    stones = [tombstone(value, found[value], f"session:{session}") for value in values]
    return [one for one in stones if tombstones.put_if_new(db, one)]


def drop_secrets(db: Store, session: str) -> None:
    db.execute("DELETE FROM tombstones WHERE scope = ?", (f"session:{session}",))


def erased(db: Store) -> list[Tombstone]:
    return [stone for stone in tombstones.lasting(db) if stone.shape]


class HiddenValues:
    """Replaces values by their marks, whatever their case and however their lines are wrapped."""

    def __init__(self, stones: Iterable[Tombstone]) -> None:
        self.by_shape: dict[tuple[str, str], dict[str, Tombstone]] = defaultdict(dict)
        for stone in stones:
            self.by_shape[stone.scope, stone.shape or ""][stone.hash] = stone

    @classmethod
    def of(cls, db: Store, project: int | None, session: str = "") -> "HiddenValues":
        """What was erased in a project or everywhere, and the secrets of one session."""
        return cls(tombstones.holding_in(db, project, "shape IS NOT NULL", session=session))

    @classmethod
    def of_session(cls, db: Store, session: str) -> "HiddenValues":
        return cls(tombstones.select(db, "shape IS NOT NULL AND scope = ?", f"session:{session}"))

    @classmethod
    def of_sessions(cls, db: Store, project: int | None) -> "HiddenValues":
        """The secrets of a project's sessions, or of all, less short private words."""
        where = """shape IS NOT NULL AND scope IN (
            SELECT 'session:' || name FROM sessions WHERE project_id = ifnull(?, project_id)
        )"""
        stones = tombstones.select(db, where, project)
        return cls(s for s in stones if s.mark != PRIVATE or sum(_lengths(s.shape or "")) >= SHORT)

    def __bool__(self) -> bool:
        return bool(self.by_shape)

    def hide(self, text: str, stated: str = "") -> str:
        """The text with marks in place of the values.

        If the text was ``stated`` after a value's erasure, that value stays.
        """
        kept, position = [], 0
        for start, end, stone in sorted(self._found(text), key=lambda hit: (hit[0], -hit[1])):
            if stated > (stone.time or "") and not stone.scope.startswith("session:"):
                continue
            if start >= position:
                kept += [text[position:start], stone.mark or ""]
            position = max(position, end)
        return "".join(kept) + text[position:]

    def clean(self, text: str) -> str:
        return self.hide(redact(text))

    def _found(self, text: str) -> Iterator[tuple[int, int, Tombstone]]:
        lowered = searchable(text) if self.by_shape else ""
        for (scope, shape), stones in self.by_shape.items():
            for match in re.finditer(_pattern(scope, shape), lowered):
                start, end = match.start(), match.end(1)
                if stone := stones.get(_digest(scope, lowered[start:end].split())):
                    yield start, end, stone


def _pattern(scope: str, shape: str) -> str:
    """A pattern for any text of a value's shape. Its first group ends where the value would."""
    initial, (first, *others) = shape[0], _lengths(shape)
    body = r"\s+".join(rf"\S{{{length}}}" for length in (first - 1, *others))
    if scope.startswith("session:") and first + sum(others) < SHORT and initial.isascii():
        return rf"{re.escape(initial)}(?<![a-z0-9].)(?=({body})(?![a-z0-9]))"
    return rf"{re.escape(initial)}(?=({body}))"


def _lengths(shape: str) -> list[int]:
    return list(map(int, shape[2:].split()))


def _digest(scope: str, parts: list[str]) -> str:
    salt = scope if scope.startswith("session:") else ""  # a project's key differs between stores
    return checksum(f"value {salt} {' '.join(parts)}")[:12]
