"""A memory as a Markdown file, with the front matter that Claude's own memory files have."""

import re
from dataclasses import dataclass
from typing import Any

from hitherto import clock, templates
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.model import REF

FORMAT = 1
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
# Prose with a colon in it is not YAML, but people and models write it.
_PROSE = re.compile(r"""^((?:name|description): +)([^\s"'\[{>|].*: .*)$""", re.M | re.I)
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Note:
    header: dict[str, Any]  # all of the front matter, so that the user's own keys can be kept
    ref: str | None
    fields: dict[str, Any]  # what it says about the memory, named as in a draft


def parse(data: bytes) -> Note:
    try:
        content = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n").strip()
    except UnicodeDecodeError:
        raise HithertoError("It is not UTF-8 text. Save it as UTF-8.") from None
    header, body = _split(content)
    nested = header.get("metadata")
    values = (_lowered(nested) if isinstance(nested, dict) else {}) | header
    if values.get("format", "1") != str(FORMAT) and "ref" in values:
        raise HithertoError("Its format is from a newer Hitherto. Upgrade this one.")
    ref = _scalar(values, "ref").lower() or None
    if ref and not (REF.fullmatch(ref) and ref.startswith("m")):
        raise HithertoError(f"{ref[:40]!r} is not a memory's ref. Restore it, or delete that line.")
    return Note(
        header, ref, {"text": body.strip() or _scalar(values, "description"), **_fields(values)}
    )


def render(header: dict[str, Any], text: str) -> bytes:
    import yaml  # slow to import, and most runs touch no note

    front_matter = yaml.safe_dump(header, sort_keys=False, allow_unicode=True, width=10_000)
    return templates.render("note.md", front_matter=front_matter, text=text).encode()


def _split(content: str) -> tuple[dict[str, Any], str]:
    import yaml

    if content.partition("\n")[0].rstrip() != "---":
        return {}, content
    found = _FRONT_MATTER.match(content)
    if not found:
        raise HithertoError("Its front matter has no closing `---`. Add that line.")
    spaced = found[1].replace("\xa0", " ")  # as pasted from a web page
    quoted = _PROSE.sub(lambda m: "{}'{}'".format(m[1], m[2].rstrip().replace("'", "''")), spaced)
    try:
        # BaseLoader leaves every value as text; the others read `no` as False and `12:30` as 750.
        header = yaml.load(quoted, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        raise HithertoError(f"Its front matter is not valid YAML{where}. Correct it.") from None
    if not isinstance(header, dict):
        raise HithertoError("Its front matter is not `key: value` lines. Correct it.")
    return _lowered(header), content[found.end() :]


def _fields(values: dict[str, Any]) -> dict[str, Any]:
    tags = values.get("tags") or []
    tags = tags.split(",") if isinstance(tags, str) else tags
    pinned, expires = _scalar(values, "pinned").lower() or "false", _scalar(values, "expires")
    try:
        return {
            "key": _scalar(values, "key") or None,
            "kind": drafts.kind(_scalar(values, "type") or "project"),
            "tags": tuple(sorted(filter(None, (tag.strip("# ").lower() for tag in tags)))),
            "importance": float(_scalar(values, "importance").replace(",", ".") or 0.5),
            "pinned": _SWITCH[pinned],
            "expires": expires and clock.parse(expires),
        }
    except (AttributeError, KeyError, ValueError):
        raise HithertoError(
            "`tags` takes a list of words, `importance` a number from 0 to 1, and `pinned` true or "
            "false. Correct the one that is wrong."
        ) from None


def _scalar(values: dict[str, Any], key: str) -> str:
    value = values.get(key) or ""
    if not isinstance(value, str):
        raise HithertoError(f"`{key}` takes one value. Correct it.")
    return value.strip()


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in table.items()}
