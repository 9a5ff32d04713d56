"""The records that the layers pass to each other. docs/architecture.md has the glossary."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeVar

EpisodeKind = Literal["prompt", "plan", "reply", "call", "summary", "commit"]
# "open": no result yet. "unknown": it ended, or went to the background, without telling.
Outcome = Literal["", "ok", "failed", "refused", "open", "unknown"]

T = TypeVar("T")


class Episode(NamedTuple):
    ref: str
    record_id: str
    session: str
    time: str
    kind: EpisodeKind
    actor: str
    text: str
    via: str = ""  # a call's tool, or how a prompt or summary arrived
    path: str = ""
    outcome: Outcome = ""
    output: str = ""
    branch: str = ""


@dataclass
class Session:
    """What a transcript has told about its session so far."""

    id: str
    client: str
    folders: list[str] = field(default_factory=list)  # where it worked; it began in the first
    scripted: bool = False
    title: str = ""
    custom_title: str = ""
    pull_request: str = ""
    interrupted: str = ""  # when the user last stopped a turn
    machine: str = ""  # where it ran, if all that we have is its summary from there
    named: set[str] = field(default_factory=set)  # the paths among its calls' arguments
    secrets: dict[str, str] = field(default_factory=dict)  # met while reading; see redact.Found


def episode_ref(*identity: str) -> str:
    """The same record gets the same ref in every file and on every machine."""
    return _ref("e", identity)


def derived_memory_ref(*identity: str) -> str:
    """For a memory that must get the same ref each time, and on each machine, that it is made."""
    return _ref("m", identity)


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def checksum_of_fields(fields: dict[str, object]) -> str:
    """Of nested plain data. Empty fields are left out, so that adding one changes no checksum."""
    return checksum(json.dumps(_filled(fields), sort_keys=True))


def _filled(value: object) -> object:
    if isinstance(value, dict):
        return {name: _filled(inner) for name, inner in value.items() if inner}
    return list(map(_filled, value)) if isinstance(value, list | tuple) else value


def _ref(letter: str, identity: tuple[str, ...]) -> str:
    return letter + checksum("\0".join(identity))[:12]


KINDS = ("user", "feedback", "project", "reference", "decision", "procedure", "artifact", "insight")
KIND_ALIASES = {"preference": "feedback", "fact": "project"}
STATES = ("candidate", "active", "disputed", "superseded", "stale", "retired")
CURRENT = ("active", "disputed")
ROLES = ("user", "assistant", "subagent")  # any other actor is a person's name
CLIENTS = {"claude": "Claude Code", "codex": "Codex"}
AGENTS = ("consolidate", "patterns", "causal", "twin", "briefing")  # in the order that they run
REF = re.compile(r"[me][0-9a-f]{12}")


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
    is_candidate: bool = False  # it waits for support, unseen and in conflict with nothing
    folder: str = ""  # the work tree in which it was written


@dataclass(frozen=True)
class Standing:
    """Retire a memory, mark it stale or, with an empty standing, take that back."""

    ref: str
    standing: Literal["", "candidate", "stale", "retired"]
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


Write = Draft | Standing | Weighing | Linking


@dataclass(frozen=True)
class Written:
    ref: str
    version: int
    state: str
    superseded: list[str]
    disputed: list[str]
    similar: list[str]  # near matches, for the caller to settle


def memory_ref() -> str:
    return "m" + secrets.token_hex(6)


class Progress(Protocol):
    def __call__(self, steps: Sequence[T], doing: str, /) -> Iterable[T]: ...


def silently(steps: Sequence[T], doing: str) -> Iterable[T]:
    return steps
