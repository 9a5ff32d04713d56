"""What Codex's folder needs: our hooks, our MCP server and our block in AGENTS.md."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from hitherto.installer import edits, entries, hooklist, instructions
from hitherto.installer.entries import Notes
from hitherto.installer.plan import Step
from hitherto.installer.receipt import Receipt

from hitherto.system import paths

# Codex asks for approval again whenever a hook changes, so upgrades must leave these alone.
TIMEOUTS = {
    "SessionStart": 10,
    "UserPromptSubmit": 10,
    "PostToolUse": 10,
    "Stop": 10,
    "SessionEnd": 3,
}
APPROVAL = "Codex will ask you once to approve our hooks (or use /hooks); until then it skips them."
_INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md")  # it reads only the first that has any text


def additions(folder: str, receipt: Receipt) -> list[Step | None]:
    def with_hooks(text: str, notes: Notes) -> str:
        ours = [hooklist.entry(event, "codex", timeout=limit) for event, limit in TIMEOUTS.items()]
        return entries.add(text, ours, hooklist.find, notes)

    override, usual = (Path(folder, name) for name in _INSTRUCTIONS)
    hooks, config = _files(folder)
    return [
        edits.adding(f"Add {len(TIMEOUTS)} hooks to {{}}", hooks, with_hooks, receipt),
        edits.adding("Register our MCP server in {}", config, _with_server, receipt),
        instructions.add(
            override if (edits.File(override).read() or "").strip() else usual, receipt
        ),
    ]


def removals(folder: str, receipt: Receipt) -> list[Step | None]:
    def without_hooks(text: str, notes: Notes) -> str:
        return entries.remove(text, hooklist.find, notes)

    hooks, config = _files(folder)
    return [
        edits.removing("Remove our hooks from {}", hooks, without_hooks, receipt),
        edits.removing("Remove our MCP server from {}", config, _as_before, receipt),
        *(instructions.remove(Path(folder, name), receipt) for name in _INSTRUCTIONS),
    ]


def has_reviewed_hooks(folder: str) -> bool:
    hooks, config = _files(folder)
    return hooks.name in (config.read() or "")


def _files(folder: str) -> tuple[edits.File, edits.File]:
    return edits.File(Path(folder, "hooks.json")), edits.File(Path(folder, "config.toml"))


def _server() -> dict[str, Any]:
    return {
        "command": paths.launcher(),
        "args": ["serve"],
        "default_tools_approval_mode": "approve",  # or `codex exec` cancels each call
        "env_vars": ["HITHERTO_HOME", "HITHERTO_OFF"],
    }


def _with_server(text: str, notes: Notes) -> str:
    """As a last table, which can be cut out again to the byte."""
    if _server().items() <= _servers(text).get("hitherto", {}).items():
        return text
    former = _servers(text).get("hitherto")
    if former and former.get("command") != paths.launcher() and not notes.get("table"):
        notes["theirs"] = tomlkit.dumps({"mcp_servers": {"hitherto": former}})
    text = _without_server(text, notes)
    gap = "" if not text.removeprefix("\ufeff") else "\n" if text.endswith("\n") else "\n\n"
    table = gap + tomlkit.dumps({"mcp_servers": {"hitherto": _server()}})
    notes["table"] = table = table.replace("\n", "\r\n") if "\r\n" in text else table
    try:
        _servers(text + table)
    except ValueError:
        raise ValueError(
            "`mcp_servers` is an inline table; make it [mcp_servers.NAME] tables"
        ) from None
    return text + table


def _as_before(text: str, notes: Notes) -> str:
    """With the server of our name that the user had set up by hand, if there was one."""
    rest, theirs = _without_server(text, notes), notes.get("theirs")
    if not theirs or rest == text:
        return rest
    return rest + f"\n{theirs}".replace("\n", "\r\n" if "\r\n" in rest else "\n")


def _without_server(text: str, notes: Notes) -> str:
    if "hitherto" not in _servers(text):
        return text
    table = notes.get("table") or "\0"
    before, found, after = text.rpartition(table)
    cut = before + "\n" * bool(after and before and not before.endswith("\n")) + after
    if found and _servers(text)["hitherto"] == _servers(table)["hitherto"]:
        return cut
    mark = "\ufeff" * text.startswith("\ufeff")  # somebody has changed our table since
    document: Any = tomlkit.parse(text.removeprefix(mark))
    del document["mcp_servers"]["hitherto"]
    return mark + tomlkit.dumps(document)


def _servers(text: str) -> dict[str, Any]:
    try:
        servers = tomllib.loads(text.removeprefix("\ufeff")).get("mcp_servers", {})
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(servers, dict) or not isinstance(servers.get("hitherto", {}), dict):
        raise ValueError("`mcp_servers` is not a table of tables")
    return servers
