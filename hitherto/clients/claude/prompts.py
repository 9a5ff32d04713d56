"""Telling what a person typed from what Claude Code writes in their name."""

import re
from typing import NamedTuple

from hitherto.clients.claude import CLIENT
from hitherto.model import EpisodeKind

PLAN = "Implement the following plan:"
_PLAN_FOOTER = "If you need specific details from before exiting plan mode"
_ADDED_BY_CLIENT = re.compile(
    r"<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics)>.*?(?:</\1>|\Z)"
    r"|</?pasted_content(?: id=\"\w+\")?>",
    re.S,
)
_HOUSEKEEPING_TEXT = """
    add-dir agents clear compact config context copy cost doctor effort exit export fast help hooks
    ide login logout mcp memory model permissions plugin quit reload-plugins remote-env rename
    resume rewind status statusline tasks terminal-setup theme usage vim
"""
_HOUSEKEEPING = {f"/{name}" for name in _HOUSEKEEPING_TEXT.split()}


class Typed(NamedTuple):
    kind: EpisodeKind
    via: str
    text: str


def read(text: str) -> Typed | None:
    text = _ADDED_BY_CLIENT.sub("", text).strip()
    if text.startswith("<command-"):
        name = "/" + _element(text, "command-name").lstrip("/")
        command = f"{name} {_element(text, 'command-args')}".strip()
        return None if name in _HOUSEKEEPING else Typed("prompt", "slash", command)
    if text.startswith(PLAN):
        return Typed("plan", "", text.removeprefix(PLAN).partition(_PLAN_FOOTER)[0].strip())
    return Typed("prompt", "", typed) if (typed := CLIENT.typed(text)) else None


def _element(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
