"""Adding to and removing from a JSON document without touching any other character of it."""

import json
import re
from typing import Any, NamedTuple

Keys = tuple[str | int, ...]

_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"\n([ \t]+)\S")


class Member(NamedTuple):
    """A member of an object or an element of an array."""

    key: str | int
    start: int
    value: int
    end: int


def load(text: str) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff"), parse_constant=_reject)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def append(text: str, keys: Keys, key: str | None, value: object) -> str:
    """Add a last member, or with no key a last element, laid out like its surroundings."""
    opening = _locate(text, keys)
    items, closing = _items(text, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    step = match[1] if (match := _INDENT.search(text)) else "  "
    margin = _margin(text, opening)
    if items:
        gap = text[len(text[: items[-1].start].rstrip()) : items[-1].start]
    else:
        gap = newline + margin + step if match or not keys else ""
    if "\n" in gap:
        gap = newline + gap.rpartition("\n")[2]
    body = json.dumps(value, indent=step if "\n" in gap else None, ensure_ascii=False)
    item = gap + ("" if key is None else f"{json.dumps(key)}: ") + body.replace("\n", gap)
    if items:
        return f"{text[: items[-1].end]},{item}{text[items[-1].end :]}"
    return text[: opening + 1] + item + (gap and newline + margin) + text[closing:]


def remove(text: str, keys: Keys, padding: str = "") -> str:
    """Undo `append`. A container left empty holds ``padding`` between its brackets."""
    opening = _locate(text, keys[:-1])
    items, closing = _items(text, opening)
    position = _position(items, keys[-1])
    if position:
        return text[: items[position - 1].end] + text[items[position].end :]
    if len(items) > 1:
        return text[: items[0].start] + text[items[1].start :]
    return text[: opening + 1] + padding + text[closing:]


def inside(text: str, keys: Keys) -> str:
    """What stands between a container's brackets."""
    opening = _locate(text, keys)
    return text[opening + 1 : _items(text, opening)[1]]


def _locate(text: str, keys: Keys) -> int:
    at = _skip(text, int(text.startswith("\ufeff")))
    for key in keys:
        items, _ = _items(text, at)
        at = items[_position(items, key)].value
    return at


def _position(items: list[Member], key: str | int) -> int:
    """The index of the member with a key. Of two with the same key, the last counts."""
    return max(position for position, item in enumerate(items) if item.key == key)


def _items(text: str, opening: int) -> tuple[list[Member], int]:
    """A container's items, and where it closes."""
    decoder = json.JSONDecoder()
    items: list[Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        start, key = at, len(items)
        if text[opening] == "{":
            key, at = decoder.raw_decode(text, at)
            at = _skip(text, _skip(text, at) + 1)
        end = decoder.raw_decode(text, at)[1]
        items.append(Member(key, start, at, end))
        at = _skip(text, end)
        at = _skip(text, at + 1) if text[at] == "," else at
    return items, at


def _skip(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _reject(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")
