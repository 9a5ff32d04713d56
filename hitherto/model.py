"""The records that the layers pass to each other. docs/architecture.md has the glossary."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

EpisodeKind = Literal["prompt", "plan", "reply", "call", "summary", "commit"]
# "open": no result yet. "unknown": it ended, or went to the background, without telling.
Outcome = Literal["", "ok", "failed", "refused", "open", "unknown"]


@dataclass(frozen=True, slots=True)
class Episode:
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


def episode_ref(*identity: str) -> str:
    """The same record gets the same ref in every file and on every machine."""
    return "e" + hashlib.sha256("\0".join(identity).encode(errors="replace")).hexdigest()[:12]
