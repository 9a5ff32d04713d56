"""How long work tells whoever is watching how far it has come."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, steps: Sequence[T], doing: str, /) -> Iterable[T]: ...


def silently(steps: Sequence[T], doing: str) -> Iterable[T]:
    return steps
