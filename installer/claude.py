"""What Claude Code's profile needs: our hooks, our MCP server and our block in CLAUDE.md."""

import shlex
from pathlib import Path
from typing import Any

from hitherto import paths, templates
from hitherto.installer import blocks, edits, entries
from hitherto.installer.entries import Entry, Notes
from hitherto.installer.jsontext import Keys
from hitherto.installer.plan import Step
from hitherto.installer.receipt import Receipt

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SessionEnd",
)
TIMEOUT = 10  # seconds
_APPROVAL = Entry(("permissions", "allow"), "mcp__hitherto")
_SERVER = ("mcpServers", "hitherto")


def settings(profile: str) -> edits.File:
    return edits.File(Path(profile, "settings.json"))


def instructions(profile: str) -> edits.File:
    return edits.File(Path(profile, "CLAUDE.md"))


def add_hooks(profile: str, receipt: Receipt) -> Step | None:
    def change(text: str, notes: Notes) -> str:
        return entries.add(text, [*_hook_entries(), _APPROVAL], _find_settings, notes)

    what = f"Add {len(EVENTS)} hooks to {{}}, and approve our MCP tools there"
    return edits.adding(what, settings(profile), change, receipt)


def add_server(receipt: Receipt) -> Step | None:
    def change(text: str, notes: Notes) -> str:
        # Without `alwaysLoad` the model would have to search for our tools before using one.
        server = {
            "type": "stdio",
            "command": paths.launcher(),
            "args": ["serve"],
            "alwaysLoad": True,
        }
        return entries.add(text, [Entry(_SERVER, server, in_array=False)], _find_server, notes)

    file = edits.File(paths.claude_state())
    receipt.server_lists = sorted({*receipt.server_lists, file.name})
    return edits.adding("Register our MCP server in {}", file, change, receipt)


def remove_server(path: str, receipt: Receipt) -> Step | None:
    def change(text: str, notes: Notes) -> str:
        return entries.remove(text, _find_server, notes)

    return edits.removing("Remove our MCP server from {}", edits.File(path), change, receipt)


def add_block(profile: str, receipt: Receipt) -> Step | None:
    def change(text: str, notes: Notes) -> str:
        body = templates.render("instructions.md")
        return blocks.add(text, blocks.MARKDOWN, body, notes)

    return edits.adding("Add a short marked block to {}", instructions(profile), change, receipt)


def removals(profile: str, receipt: Receipt) -> list[Step | None]:
    def without_hooks(text: str, notes: Notes) -> str:
        return entries.remove(text, _find_settings, notes)

    def without_block(text: str, notes: Notes) -> str:
        return blocks.remove(text, blocks.MARKDOWN, notes)

    return [
        edits.removing("Remove our hooks from {}", settings(profile), without_hooks, receipt),
        edits.removing("Remove our block from {}", instructions(profile), without_block, receipt),
    ]


def hooks_are_disabled(profile: str) -> bool:
    return entries.load(settings(profile).read() or "").get("disableAllHooks") is True


def _hook_entries() -> list[Entry]:
    def hook(event: str) -> dict[str, object]:
        # Exit code 2, which a shell gives for many mishaps, would block the user's prompt.
        command = f"{shlex.quote(paths.launcher())} hook {event} || true"
        return {"type": "command", "command": command, "timeout": TIMEOUT}

    return [Entry(("hooks", event), {"hooks": [hook(event)]}) for event in EVENTS]


def _find_server(document: dict[str, Any]) -> list[Keys]:
    servers = document.get(_SERVER[0])
    return [_SERVER] if isinstance(servers, dict) and _SERVER[1] in servers else []


def _find_settings(document: dict[str, Any]) -> list[Keys]:
    approval = entries.place_of(document, _APPROVAL)
    return _find_hooks(document) + ([approval] if approval else [])


def _find_hooks(document: dict[str, Any]) -> list[Keys]:
    """Our groups; or only our hook, where the user has put one of theirs into the group."""
    found: list[Keys] = []
    events = document.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            hooks = hooks if isinstance(hooks, list) else []
            ours = [position for position, hook in enumerate(hooks) if _is_ours(hook)]
            if ours and len(ours) == len(hooks):
                found.append(("hooks", event, number))
            else:
                found += [("hooks", event, number, "hooks", position) for position in ours]
    return found


def _is_ours(hook: object) -> bool:
    try:
        words = shlex.split(str(hook.get("command"))) if isinstance(hook, dict) else []
    except ValueError:
        return False
    return words[1:2] == ["hook"] and words[0].endswith("/bin/hitherto")
