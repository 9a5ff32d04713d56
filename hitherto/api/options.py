"""Reading the options that several verbs share."""

import re
from datetime import date, datetime

from hitherto import clock
from hitherto.english import dates
from hitherto.errors import HithertoError

When = str | date | None
PAGE, PAGE_LIMIT = 20, 100


def page(limit: int, cursor: str | int | None) -> int:
    """Check a page's size, and return where it starts."""
    if not 1 <= limit <= PAGE_LIMIT:
        raise HithertoError(f"A page holds 1 to {PAGE_LIMIT} items. Use the cursor to get more.")
    if not re.fullmatch(r"[0-9]{0,15}", str(cursor or "")):
        raise HithertoError(f"{str(cursor)[:40]!r} is not a cursor. Pass on the last next_cursor.")
    return int(cursor or 0)


def start_of(when: When) -> str:
    """A time, or the start of a day or of a period such as "last week"."""
    text = str(when or "")
    period = dates.relative(text)
    return period[0] if period else text and clock.parse(text)


def end_of(when: When) -> str:
    """A time, or the last moment of a day or a period."""
    text = str(when or "")
    if period := dates.relative(text):
        return clock.shift(period[1], days=-1e-8)
    if not text or re.search(r"\d:\d|T\d|\d ?[ap]m", text, re.I):
        return start_of(when)
    day = clock.local(clock.parse(text))
    return clock.stamp(datetime(day.year, day.month, day.day, 23, 59, 59, 999_000))
