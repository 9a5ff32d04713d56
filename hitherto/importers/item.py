"""What every importer yields."""

from dataclasses import dataclass
from typing import Literal

State = Literal["active", "superseded", "candidate", "stale", "retired"]

IMPORTANCE = 0.4  # a little below that of what is remembered here


@dataclass(frozen=True)
class Item:
    id: str  # the same at every import
    text: str
    time: str
    kind: str = "project"
    project: str = ""  # a folder, or only its name; none is global
    state: State = "active"
    until: str = ""  # when it ceased to hold, or will
    successor: str = ""  # the id of what superseded it
    key: str = ""
    tags: tuple[str, ...] = ()
    importance: float = IMPORTANCE
    pinned: bool = False


@dataclass(frozen=True)
class Skipped:
    """A file or a row that cannot come in, and why."""

    problem: str
