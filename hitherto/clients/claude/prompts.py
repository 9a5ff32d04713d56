"""Who wrote what Claude Code records in the user's name."""

import re
from typing import NamedTuple

from hitherto.clients import wrapping
from hitherto.clients.claude import REMARKS, without_paste_marks
from hitherto.clients.lines import Json
from hitherto.model import EpisodeKind

PLAN = "Implement the following plan:"
_PLAN_FOOTER = "If you need specific details from before exiting plan mode"
_ADDED_BY_CLIENT = re.compile(
    r"<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics)>"
    r"(?:\n.*?(?:</\1>|\Z)|(?:(?!<\1>).)*?</\1>)",  # not one that a sentence only names
    re.S,
)
# Elements that are not worth keeping: the terminal's echo, and word of a task that is on record.
_PASSING = ("local-command-", "task-notification", "agent-notification", "user-prompt-submit-hook")
_TIMER_NOTE = re.compile(r"\AThis is an automated run .*\n")
_HOUSEKEEPING_TEXT = """
    add-dir agents clear compact config context copy cost doctor effort exit export fast help hooks
    ide login logout mcp memory model permissions plugin quit reload-plugins remote-env rename
    resume rewind status statusline tasks terminal-setup theme usage vim
"""
_HOUSEKEEPING = {f"/{name}" for name in _HOUSEKEEPING_TEXT.split()}


class Said(NamedTuple):
    kind: EpisodeKind
    actor: str
    text: str
    via: str = ""


def read(text: str) -> Said | None:
    """The user's request in a text that comes without its record."""
    return next((part for part in parts(text, {}) if part.actor == "user"), None)


def parts(text: str, marks: Json) -> list[Said]:
    """The parts of a text in the user's turn, with any request last. ``marks`` is its record."""
    origin = (marks.get("origin") or {}).get("kind")
    text = without_paste_marks(_ADDED_BY_CLIENT.sub("", text)).strip()
    if origin == "channel" or text.startswith("<channel source="):
        return _said("prompt", "channel", "\n".join(_contents(text, "channel")) or text)
    added, typed = wrapping.split(text)
    tag = wrapping.tag(text)
    if text.startswith("<scheduled-task name=") or "</scheduled-task>" in added:
        task = _TIMER_NOTE.sub("", element(text, "scheduled-task"))
        return _said("prompt", "job", f"{task}\n{typed}" if added else task)
    if not typed and (messages := _contents(added, "teammate-message")):
        return _said("notice", "teammate", "\n\n".join(messages))
    is_clients = marks.get("isMeta") or marks.get("promptSource") == "system"
    if is_clients or origin not in (None, "human") or tag.startswith(_PASSING):
        return []
    actor = "job" if is_headless(marks) else "user"
    if tag.startswith("command-") and "<command-name>" in text:
        name = "/" + element(text, "command-name").lstrip("/")
        command = f"{name} {element(text, 'command-args')}"
        return [] if name in _HOUSEKEEPING else _said("prompt", actor, command, "slash")
    if text.startswith(REMARKS):
        return []
    if plan := next((one for one in (text, typed) if one.startswith(PLAN)), ""):
        return _said("plan", actor, plan.removeprefix(PLAN).partition(_PLAN_FOOTER)[0])
    if marks.get("promptSource") == "typed":
        added, typed = wrapping.split_typed(text)
    if tag and not typed and (origin == "human" or marks.get("promptSource") == "typed"):
        return _said("prompt", actor, text)  # a person sent it, so some of it is theirs
    return _said("notice", "app", added) + _said("prompt", actor, typed)


def is_headless(marks: Json) -> bool:
    """Whether a program drives the client, and does not say that a person wrote this record."""
    is_driven = str(marks.get("entrypoint")).startswith("sdk-")
    if not marks.get("entrypoint"):  # the desktop app and editors, which say "sdk" too, name theirs
        is_driven = marks.get("promptSource") == "sdk"
    return is_driven and (marks.get("origin") or {}).get("kind") != "human"


def element(text: str, tag: str) -> str:
    return "".join(_contents(text, tag)[:1])


def _contents(text: str, tag: str) -> list[str]:
    opened = (part.partition(">")[2] for part in re.split(rf"<{tag}(?=[\s>])", text)[1:])
    return [part.partition(f"</{tag}>")[0].strip() for part in opened]


def _said(kind: EpisodeKind, actor: str, text: str, via: str = "") -> list[Said]:
    return [Said(kind, actor, text.strip(), via)] if text.strip() else []
