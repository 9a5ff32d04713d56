"""Every hook's entry point. It always exits 0, and prints valid output or nothing.

Somebody is waiting, so nothing here or in what it imports may load dataclasses, typing, pathlib,
tomllib or Jinja2.
"""

import json
import os
import sys

from hitherto import log
from hitherto.capture import off, spool
from hitherto.hooks import background

PAYLOAD_LIMIT = 64 * 1024 * 1024


def main() -> None:
    try:
        event = _read_event()
        if output := _handle(event):
            os.write(1, json.dumps(output).encode() + b"\n")
    except Exception as error:
        log.error("a hook failed", error)
    os._exit(0)  # the interpreter's clean-up would only cost time


def _read_event() -> dict[str, str]:
    """The payload's text fields."""
    data = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
    try:
        if len(data) > PAYLOAD_LIMIT:
            raise ValueError("it is past the limit of 64 MB")
        return {key: value for key, value in json.loads(data).items() if isinstance(value, str)}
    except (ValueError, AttributeError) as error:
        log.write(f"a hook ignored its payload: {error}")
        return {}


def _handle(event: dict[str, str]) -> dict[str, object]:
    name, session = event.get("hook_event_name"), event.get("session_id", "")
    if off.is_requested():
        if session:
            off.mark(session)
        return {}
    if event.get("transcript_path"):
        try:
            spool.add(event["transcript_path"])
        except OSError as error:
            log.set_failure("capture failed", error)
    if name in ("Stop", "SessionEnd"):
        background.start()
    elif name == "SessionStart" and not off.is_marked(session):
        from hitherto.hooks import greet

        return greet.respond(event)
    return {}
