"""Adding to and removing from a JSON document without touching any other character of it.

Some clients allow comments and trailing commas. Places are found in a copy that has spaces for
those, and the edit is made at the same places of the text.
"""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

Keys = tuple[str | int, ...]

_BLANKS = " \t\r\n"
_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"\n([ \t]+)\S")
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*+|/\*.*?\*/)|/\*.*", re.S)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{,][ \t\r\n]*+,|(,)(?=[ \t\r\n]*+[\]}}])", re.S)
_REST_OF_LINE = re.compile(r"[ \t]*+//[^\r\n]*+")


class Member(NamedTuple):
    """A member of an object or an element of an array."""

    key: str | int
    start: int
    value: int
    end: int


def load(text: str) -> Any:
    return _parse(_standard(text))


def refuse_extensions(text: str, but: tuple[str, ...]) -> None:
    """Raise ValueError for a comment or a trailing comma that the file's reader would not take."""
    bare = _uncommented(text)
    for name, before, after in (
        ("comments", text, bare),
        ("trailing commas", bare, _standard(text)),
    ):
        if name not in but and before != after:
            line = list(map(str.__eq__, before.split("\n"), after.split("\n"))).index(False) + 1
            raise ValueError(f"{name} are not allowed in it, as on line {line}")


def append(text: str, keys: Keys, key: str | None, value: object) -> str:
    """Add a last member, or with no key a last element, laid out like its surroundings."""
    plain = _standard(text)
    opening = _locate(plain, keys)
    items, closing = _items(plain, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    step = match[1] if (match := _INDENT.search(plain)) else "  "
    margin, head = _margin(text, opening), text[:closing].rstrip(_BLANKS)
    if items:
        gap = text[len(text[: items[-1].start].rstrip(_BLANKS)) : items[-1].start]
    else:
        gap = newline + margin + step if match or not keys or head[opening + 1 :] else ""
    if "\n" in gap:
        gap = newline + gap.rpartition("\n")[2]
    body = json.dumps(value, indent=step if "\n" in gap else None, ensure_ascii=False)
    item = gap + ("" if key is None else f"{json.dumps(key)}: ") + body.replace("\n", gap)
    if not items:
        return head + item + (gap and newline + margin) + text[closing:]
    comma = _comma_after(text, items[-1])
    end = comma + 1 if comma else items[-1].end
    remark = _REST_OF_LINE.match(text, end) if "\n" in gap else None  # which stays with its line
    at = remark.end() if remark else end
    return text[:end] + ("" if comma else ",") + text[end:at] + item + "," * bool(comma) + text[at:]


def remove(text: str, keys: Keys, padding: str = "") -> str:
    """Undo `append`. A container left empty has ``padding`` before its closing bracket."""
    plain = _standard(text)
    items, closing = _items(plain, _locate(plain, keys[:-1]))
    position = _position(items, keys[-1])
    before, after = text[: items[position].start], text[items[position].end : closing]
    if comma := _comma_after(text, items[position]):
        after = text[items[position].end : comma].rstrip(" \t") + text[comma + 1 : closing]
    elif position:
        comma = _comma_after(text, items[position - 1])
        before = before[:comma] + before[comma + 1 :]
    if len(items) > 1 and not position:
        return before + after.lstrip(_BLANKS) + text[closing:]
    after = padding if len(items) == 1 and not after.strip() else after
    joined = before.rstrip(" \t").removesuffix("\n").removesuffix("\r") + after + text[closing:]
    spaced = before + after + text[closing:]  # for when a comment would swallow what follows
    tokens = ("".join(_uncommented(one).split()) for one in (joined, spaced))
    return joined if len(set(tokens)) == 1 else spaced


def inside(text: str, keys: Keys) -> str:
    """What stands between a container's brackets."""
    plain = _standard(text)
    opening = _locate(plain, keys)
    return text[opening + 1 : _items(plain, opening)[1]]


def padding(text: str, keys: Keys) -> str:
    """The white space before a container's closing bracket."""
    held = inside(text, keys)
    return held[len(held.rstrip(_BLANKS)) :]


def _parse(text: str) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff"), parse_constant=_reject)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


@lru_cache(maxsize=2)
def _is_standard(text: str) -> bool:
    with suppress(ValueError):
        _parse(text)
        return True
    return False


def _uncommented(text: str) -> str:
    return text if _is_standard(text) else _COMMENT.sub(_blanked, text)


def _standard(text: str) -> str:
    return text if _is_standard(text) else _TRAILING_COMMA.sub(_blanked, _uncommented(text))


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0]


def _comma_after(text: str, item: Member) -> int:
    """The place of the comma that follows an item; 0 if there is none."""
    plain = _uncommented(text)
    at = _skip(plain, item.end)
    return at if plain[at] == "," else 0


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
