"""Our marked block in a text that is the user's: CLAUDE.md or the crontab."""

import re
from typing import NamedTuple

from hitherto.installer.edits import Edit
from hitherto.installer.entries import Notes


class Markers(NamedTuple):
    begin: str
    end: str


MARKDOWN = Markers("<!-- hitherto:begin -->", "<!-- hitherto:end -->")
CRONTAB = Markers("# hitherto:begin", "# hitherto:end")


def add(text: str, markers: Markers, body: str, notes: Notes) -> str:
    """Append the block, or rewrite it where it stands. ``notes`` gets what was put before it."""
    if span := _find(text, markers):
        old = text[span[0] : span[1]]
        block = _block(markers, body, _newline(old))
        is_same = old.splitlines() == block.splitlines()
        return text if is_same else text[: span[0]] + block + text[span[1] :]
    newline = "\n" if markers == CRONTAB else _newline(text)  # cron would run a \r
    gap = newline * (0 if not text else 1 if text.endswith("\n") else 2)
    notes["gap"] = gap
    return text + gap + _block(markers, body, newline)


def remove(text: str, markers: Markers, notes: Notes) -> str:
    span = _find(text, markers)
    if span is None:
        return text
    before, after = text[: span[0]], text[span[1] :]
    breaks = (notes.get("gap") or "").count("\n")
    newline = _newline(text[span[0] : span[1]])
    if before.endswith("\n" + newline):
        # Text that was added below the block must not join the line above it.
        before = before.removesuffix(newline * (min(breaks, 1) if after else breaks))
    return before + after


def edits_of(markers: Markers, body: str) -> tuple[Edit, Edit]:
    return (
        lambda text, notes: add(text, markers, body, notes),
        lambda text, notes: remove(text, markers, notes),
    )


def _block(markers: Markers, body: str, newline: str) -> str:
    return newline.join([markers.begin, *body.splitlines(), markers.end, ""])


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _find(text: str, markers: Markers) -> tuple[int, int] | None:
    begins, ends = (
        list(re.finditer(rf"(?:^|(?<=\A\ufeff))[ \t]*{re.escape(m)}[ \t]*\r?(?:\n|\Z)", text, re.M))
        for m in markers
    )
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        raise ValueError(f"it needs one `{markers.begin}` line and then one `{markers.end}` line")
    return begins[0].start(), ends[0].end()
