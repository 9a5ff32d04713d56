"""The records that the layers pass to each other. docs/glossary.md has their words."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from hitherto import regex

# A notice came in the user's turn, but is no request of theirs: a program or an agent sent it.
EpisodeKind = Literal["prompt", "plan", "reply", "call", "summary", "commit", "notice"]
# "open": no result yet. "unknown": it ended, or went to the background, without telling.
Outcome = Literal["", "ok", "failed", "refused", "open", "unknown"]

T = TypeVar("T")
# What a call does, whatever its client calls the tool. "remember" is a write to our own store.
Action = Literal["", "run", "edit", "write", "read", "search", "todo", "remember", "other"]
Standing = Literal["", "candidate", "stale", "retired"]  # which hold whatever a memory's spans say
# Who stands behind a memory. An overheard one was read from prompts, and never confirmed.
Origin = Literal["user", "model", "overheard", "finding", "import", "team"]


@dataclass(frozen=True)
class Detail:
    """What an episode holds as fields, so that nobody has to parse it out of the text."""

    purpose: str = ""  # of a command
    files: list[str] = field(default_factory=list)  # that a command changed
    commits: list[list[str]] = field(default_factory=list)  # each one's hash and subject
    pull_requests: list[str] = field(default_factory=list)  # the numbers of those that it opened
    todos: list[str] | None = None  # all that are open, if the call gave the whole list
    todo: str = ""  # the id of the one that it adds or, with no `subject`, ends
    subject: str = ""
    wrote: list[str] = field(default_factory=list)  # the refs of memories
    digest: dict[str, Any] = field(default_factory=dict)  # of another machine's session
    substance: int = 0
    extract: dict[str, Any] = field(default_factory=dict)  # see views/extracts.py
    undone: bool = False  # the user rewound the conversation to before it

    @property
    def given(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if value != getattr(NO_DETAIL, name)
        }

    def as_json(self) -> str | None:
        return None if self == NO_DETAIL else json.dumps(self.given, ensure_ascii=False)


NO_DETAIL = Detail()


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
    action: Action = ""
    detail: Detail = NO_DETAIL
    id: int = 0  # these four once it is stored
    session_id: int = 0
    project_id: int = 0
    retired: bool = False

    @property
    def undone(self) -> bool:
        return self.detail.undone

    @property
    def described(self) -> str:
        """Its text, with a command's purpose as a comment."""
        return f"{self.text}\n# {self.detail.purpose}" if self.detail.purpose else self.text

    @property
    def all_text(self) -> str:
        return f"{self.path} {self.described} {self.output}"


class Revert(NamedTuple):
    """What took a piece of work back."""

    time: str
    by_ref: str  # its prompt or its call; empty if only git knows of it
    sha: str = ""  # empty if it was no commit


@dataclass
class SessionNews:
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
    remote: str = ""  # of its repository, for when that folder is gone
    undone: dict[str, bool] = field(default_factory=dict)  # by ref, for episodes of any read
    named: set[str] = field(default_factory=set)  # the paths among its calls' arguments
    secrets: dict[str, str] = field(default_factory=dict)  # met while reading; see redact.Found


def episode_ref(*identity: str) -> str:
    """An episode's ref, which is the same for one record in every file and on every machine."""
    return _ref("e", identity)


def derived_memory_ref(*identity: str) -> str:
    """A ref for a memory that must get the same one each time, and on each machine."""
    return _ref("m", identity)


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def checksum_of_fields(fields: dict[str, object]) -> str:
    """A checksum of nested plain data. Adding an empty field does not change it."""
    return checksum(json.dumps(_filled(fields), sort_keys=True))


def _filled(value: object) -> object:
    if isinstance(value, dict):
        return {name: _filled(inner) for name, inner in value.items() if inner}
    return list(map(_filled, value)) if isinstance(value, list | tuple) else value


def _ref(letter: str, identity: tuple[str, ...]) -> str:
    return letter + checksum("\0".join(identity))[:12]


KINDS = ("user", "feedback", "project", "reference", "decision", "procedure", "artifact", "insight")
STATEMENTS = KINDS[:-2]  # which can conflict, or say the same
KIND_ALIASES = {"preference": "feedback", "rule": "feedback", "fact": "project"}
STATES = ("candidate", "active", "disputed", "superseded", "stale", "retired")
CURRENT = ("active", "disputed")
# Who wrote an episode. Any other actor is a person's name. Only "user" is the user's own word:
# a "job" is a script or a timer, and anybody may write to a "channel" from a chat app.
ROLES = ("user", "assistant", "subagent", "job", "channel", "teammate", "app")
EDITS = ("edit", "write")
AGENTS = ("consolidate", "patterns", "causal", "twin", "briefing")  # in the order that they run
UNKNOWN_SESSION = "unknown"  # a write from a session, which only its transcript can name
REF = regex.lazy(r"[me][0-9a-f]{12}")


def memory_ref() -> str:
    return "m" + os.urandom(6).hex()


class Progress(Protocol):
    def __call__(self, steps: Sequence[T], doing: str, /) -> Iterable[T]: ...


def silently(steps: Sequence[T], doing: str) -> Iterable[T]:
    return steps
