"""What can be asked of the one `write` function, and what it answers."""

from dataclasses import dataclass, field

from hitherto.model import Origin, Standing


@dataclass(frozen=True)
class Draft:
    """A statement to remember. What is None stays as it was, or takes its default."""

    text: str
    project: int | None  # None is global
    author: str
    ref: str | None = None  # of the memory that this is a version of
    key: str | None = None
    kind: str | None = None
    tags: tuple[str, ...] | None = None
    importance: float | None = None
    pinned: bool | None = None
    valid_from: str | None = None
    expires: str | None = None  # empty for never
    supersedes: tuple[str, ...] = ()
    expect_version: int | None = None
    cites: tuple[str, ...] = ()
    confidence: float = 1
    origin: Origin = "user"
    detail: dict[str, list[str]] = field(default_factory=dict)  # a finding's parts
    is_candidate: bool = False  # it waits for support, unseen and in conflict with nothing
    folder: str = ""  # the work tree in which it was written


@dataclass(frozen=True)
class Ruling:
    """Retire a memory, mark it stale or, with an empty standing, take that back."""

    ref: str
    standing: Standing
    author: str


@dataclass(frozen=True)
class Weighing:
    """Set how much a memory's outcomes add to the importance that its author gave it."""

    ref: str
    adjustment: float
    author: str


@dataclass(frozen=True)
class Link:
    source: str
    relation: str
    target: str


@dataclass(frozen=True)
class Linking:
    link: Link
    author: str
    remove: bool = False


Write = Draft | Ruling | Weighing | Linking


@dataclass(frozen=True)
class Written:
    ref: str
    version: int
    state: str
    superseded: list[str]
    disputed: list[str]
    similar: list[str]  # near matches, for the caller to settle
