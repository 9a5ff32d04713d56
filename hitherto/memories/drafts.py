"""Checking and cleaning what a caller wants to remember."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from hitherto import clock
from hitherto.errors import HithertoError
from hitherto.model import KIND_ALIASES, KINDS
from hitherto.redact import redact, redact_all

if TYPE_CHECKING:  # reading commands check tags and kinds here too
    from hitherto.writes import Draft

TEXT_LIMIT = 256 * 1024
LABEL_LIMIT, TAG_LIMIT = 200, 32
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def cleaned(draft: "Draft") -> "Draft":
    """The draft without secrets, or an error if it cannot be stored."""
    if draft.importance is not None and not 0 <= draft.importance <= 1:
        raise HithertoError(f"An importance of {draft.importance} is out of range. Use 0 to 1.")
    if len(draft.tags or ()) > TAG_LIMIT:
        raise HithertoError(f"A memory has at most {TAG_LIMIT} tags. Use fewer.")
    if draft.expect_version is not None and not (draft.key or draft.ref):
        raise HithertoError("Versions count per key. Give the key, or the memory's ref as the key.")
    return replace(
        draft,
        text=text(draft.text),
        detail=redact_all(draft.detail),
        author=label("author", draft.author),
        key=None if draft.key is None else label("key", draft.key),
        kind=None if draft.kind is None else kind(draft.kind),
        tags=draft.tags and tuple(sorted(set(map(tag, draft.tags)))),
    )


def text(raw: str) -> str:
    if len(raw) > TEXT_LIMIT or len(raw.encode(errors="replace")) > TEXT_LIMIT:
        raise HithertoError(
            "The text is past the limit of 256 KB. Keep it in a file and name that."
        )
    clean = redact(raw.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")).strip()
    if not clean.replace("[private]", "").strip():
        raise HithertoError("The text is empty, or all of it is private. Give something to keep.")
    return clean


def label(what: str, raw: str) -> str:
    clean = " ".join(redact(raw[: LABEL_LIMIT * 2]).split())
    if not clean or len(raw) > LABEL_LIMIT:
        raise HithertoError(f"The {what} is empty or too long. Use 1 to {LABEL_LIMIT} characters.")
    return clean


def tag(raw: str) -> str:
    return label("tag", raw).lower()


def kind(name: str) -> str:
    lowered = name.strip().lower()
    if (found := KIND_ALIASES.get(lowered, lowered)) not in KINDS:
        raise HithertoError(f"There is no kind {name[:40]!r}. Use one of: {', '.join(KINDS)}.")
    return found


def expiry(ttl: str, start: str) -> str:
    """When something expires that is to last for `90`, `30m`, `12 hours` or `7d`."""
    found = re.fullmatch(
        r"(\d{1,9}(?:\.\d+)?) ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)??s?", ttl.lower()
    )
    seconds = float(found[1]) * _UNITS[(found[2] or "s")[0]] if found else 0
    if not 0 < seconds < 100 * 365 * 86_400 or ttl.endswith("ms"):
        raise HithertoError(f"{ttl[:40]!r} is not a time to live. Write it like 30m, 12h or 7d.")
    return clock.shift(start, days=seconds / 86_400)
