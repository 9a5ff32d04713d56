"""What Codex's tools gave back, as text or as JSON."""

import json
import re
from typing import Any, NamedTuple

from hitherto.clients.lines import Json

_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,12})$", re.M)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.M)
_DECODER = json.JSONDecoder()
_BEFORE_JSON = re.compile(r'^[\[{]\s*+["{]', re.M)


class Output(NamedTuple):
    text: str
    code: int | None = None  # None if it does not tell
    process: str = ""  # which is still running


def parts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or () if "text" in part]


def text_of(item: Json) -> str:
    return "\n".join(parts(item.get("message") or item.get("content")))


def read(text: str) -> list[Output]:
    """The commands' results in one printed text; none if it only has what they printed."""
    heading, _, printed = text.partition("Output:\n")
    if running := _RUNNING.search(heading[:500]):
        return [Output(printed, process=running[1])]
    if exited := _EXIT.search(heading[:500]):
        return [Output(printed, int(exited[1]))]
    try:
        start = _BEFORE_JSON.search(text[:500])  # a script may print a label first
        return _of_json(_DECODER.raw_decode(text, start.start())[0]) if start else []
    except (ValueError, RecursionError):
        return []


def _of_json(value: object) -> list[Output]:
    if isinstance(value, dict) and isinstance(value.get("output"), str):
        code = value.get("exit_code", (value.get("metadata") or {}).get("exit_code"))
        process = str(value.get("session_id") or "") if code is None else ""
        return [Output(value["output"], code, process)]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [output for one in inner for output in _of_json(one)]
