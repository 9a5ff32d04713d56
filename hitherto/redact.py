"""Removing secrets and `<private>` passages before text is written anywhere."""

import re
from typing import Any

from hitherto.secret_forms import SECRETS, Secret

_KEYWORDS = {keyword for secret in SECRETS for keyword in secret.keywords}
_PRIVATE_TAG = re.compile(r"<(/?)private(?:\s[^<>\n]{0,200}+)?>", re.IGNORECASE)
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*+(?: q|[!$]?[@-~])")
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32), 127])


def redact(text: str) -> str:
    """The text less its secrets, private passages, and what a terminal or SQLite would trip on."""
    if not text:
        return text
    text = _ESCAPES.sub("", text).encode(errors="replace").translate(None, _CONTROLS).decode()
    lowered = text.lower()
    if "<private" in lowered:
        text = _without_private(text)
    present = {keyword for keyword in _KEYWORDS if keyword in lowered}
    for secret in SECRETS if present else ():
        if not present.isdisjoint(secret.keywords) and _is_likely(secret, present, lowered):
            text = _without_secret(text, secret)
    return text


def redact_all(value: Any) -> Any:
    """The same for each text in nested tables and lists."""
    if isinstance(value, dict):
        return {key: redact_all(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(redact_all, value))
    return redact(value) if isinstance(value, str) else value


def _is_likely(secret: Secret, present: set[str], lowered: str) -> bool:
    return not secret.after_keyword or any(
        re.search(re.escape(keyword) + secret.after_keyword, lowered)
        for keyword in present.intersection(secret.keywords)
    )


def _without_private(text: str) -> str:
    """Tags may nest. One that is never closed hides the rest, unless it reads like JSX."""
    kept, depth, position, opening = [], 0, 0, ""
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            if depth == 0:
                kept.append(text[position : tag.start()])
                position, opening = tag.start(), tag[0]
            depth += 1
        elif depth:
            depth -= 1
            if depth == 0:
                kept.append("[private]")
                position = tag.end()
    is_hidden = depth and not opening.startswith("<Private")
    return "".join(kept) + ("[private]" if is_hidden else text[position:])


def _without_secret(text: str, secret: Secret) -> str:
    def replace(match: re.Match[str]) -> str:
        if not secret.is_real(match):
            return match[0]
        start, end = match.span("secret" if "secret" in match.re.groupindex else 0)
        return f"{text[match.start() : start]}[redacted {secret.name}]{text[end : match.end()]}"

    return re.sub(secret.pattern, replace, text)
