"""Where sentences end."""

import re

_END = re.compile(r"(?<=[.!?])\s++|(?<=[。！？])|\n++")


def split(text: str) -> list[str]:
    return _END.split(text)
