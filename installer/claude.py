"""What Claude Code's profile needs: our hooks, our MCP server and our block in CLAUDE.md."""

from pathlib import Path
from typing import Any

from hitherto.installer import edits, entries, hooklist, instructions
from hitherto.installer.entries import Entry, Notes
from hitherto.installer.jsontext import Keys
from hitherto.installer.plan import Step
from hitherto.installer.receipt import Receipt

from hitherto.system import paths

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SessionEnd",
)
_APPROVAL = Entry(("permissions", "allow"), "mcp__hitherto")
_SERVER = ("mcpServers", "hitherto")


def settings(profile: str) -> edits.File:
    return edits.File(Path(profile, "settings.json"))


def add_hooks(profile: str, receipt: Receipt) -> Step | None:
    def change(text: str, notes: Notes) -> str:
        return entries.add(text, [*map(hooklist.entry, EVENTS), _APPROVAL], _find_settings, notes)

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
    return instructions.add(Path(profile, "CLAUDE.md"), receipt)


def removals(profile: str, receipt: Receipt) -> list[Step | None]:
    def without_hooks(text: str, notes: Notes) -> str:
        return entries.remove(text, _find_settings, notes)

    return [
        edits.removing("Remove our hooks from {}", settings(profile), without_hooks, receipt),
        instructions.remove(Path(profile, "CLAUDE.md"), receipt),
    ]


def hooks_are_disabled(profile: str) -> bool:
    return entries.load(settings(profile).read() or "").get("disableAllHooks") is True


def _find_server(document: dict[str, Any]) -> list[Keys]:
    servers = document.get(_SERVER[0])
    return [_SERVER] if isinstance(servers, dict) and _SERVER[1] in servers else []


def _find_settings(document: dict[str, Any]) -> list[Keys]:
    approval = entries.place_of(document, _APPROVAL)
    return hooklist.find(document) + ([approval] if approval else [])
