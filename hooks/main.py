"""Every hook's entry point. It always exits 0, and prints valid output or nothing.

Somebody is waiting, so nothing here or in what it imports may load dataclasses, typing, pathlib,
tomllib or Jinja2.
"""

import os
import sys

from hitherto import log
from hitherto.capture import spool
from hitherto.privacy import policy
from hitherto.store import quickjson
from hitherto.system import spawn

PAYLOAD_LIMIT = 64 * 1024 * 1024


def main() -> None:
    name = ""
    try:
        event = _read_event()
        name = event.get("hook_event_name", "")
        if output := _output(name, *_handle(event)):
            os.write(1, output.encode())
        if name.isalnum():
            log.clear_crashes(name)
    except Exception as error:
        log.error("a hook failed", error)
        if name.isalnum() and log.is_bug(error):
            log.note_crash(name)
    os._exit(0)  # the interpreter's clean-up would only cost time


def _read_event() -> dict[str, str]:
    data = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
    try:
        if len(data) > PAYLOAD_LIMIT:
            raise ValueError("it is past the limit of 64 MB")
        return quickjson.flatten(data, "tool_input.command")
    except ValueError as error:
        log.write(f"a hook ignored its payload: {error}")
        return {}


def _output(name: str, context: str, banner: str) -> str:
    """Only the fields that every host accepts; one discards output that has any other."""
    fields = [f'"systemMessage": {quickjson.quote(banner)}'] if banner else []
    if context:
        inner = f'"hookEventName": "{name}", "additionalContext": {quickjson.quote(context)}'
        fields.append(f'"hookSpecificOutput": {{{inner}}}')
    return f"{{{', '.join(fields)}}}\n" if fields else ""


def _handle(event: dict[str, str]) -> tuple[str, str]:
    """Returns the context for the model, and the banner for the user."""
    name, session = event.get("hook_event_name"), event.get("session_id", "")
    if policy.is_off():
        if session:
            policy.keep_out(session)
        return "", ""
    if event.get("transcript_path"):
        try:
            spool.add(event["transcript_path"])
        except OSError as error:
            log.set_failure("capture failed", error)
    if name in ("Stop", "SessionEnd"):
        spawn.start()
    elif policy.is_kept_out(session):
        pass
    elif name == "SessionStart":
        from hitherto.hooks import greet

        return greet.respond(event, "codex" if "codex" in sys.argv[3:] else "claude")
    elif name in ("UserPromptSubmit", "PostToolUseFailure", "PostToolUse"):
        return _hint(name, event), ""
    return "", ""


def _hint(name: str, event: dict[str, str]) -> str:
    from hitherto.hooks import allowed

    found = allowed.for_hints(event)
    if not found:
        return ""
    if name == "UserPromptSubmit":
        from hitherto.hooks.hint import respond
    else:
        from hitherto.hooks.cure import respond
    return respond(*found, event)
