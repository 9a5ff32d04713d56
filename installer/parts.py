"""Adding what a client asks for to its files, and taking that out again to the byte."""

import shlex
from typing import Any

from hitherto import templates
from hitherto.clients.parts import Hooks, Instructions, Part, Server
from hitherto.installer import blocks, edits, entries, tomltext
from hitherto.installer.edits import Edit
from hitherto.installer.entries import Entry, Finder
from hitherto.installer.jsontext import Keys
from hitherto.installer.plan import Step
from hitherto.installer.receipt import Receipt
from hitherto.system import paths


def add(part: Part, receipt: Receipt) -> Step | None:
    what = "Add a short marked block to {}"
    if isinstance(part, Hooks):
        approves = ", and approve our MCP tools there" if part.approvals else ""
        what = f"Add {len(part.timeouts)} hooks to {{}}{approves}"
    elif isinstance(part, Server):
        what = "Register our MCP server in {}"
    return edits.adding(what, edits.File(part.files[0]), edits_of(part)[0], receipt)


def removals(part: Part, receipt: Receipt) -> list[Step | None]:
    what = f"Remove our {noun(part)} from {{}}"
    return [
        edits.removing(what, edits.File(file), edits_of(part)[1], receipt) for file in part.files
    ]


def noun(part: Part) -> str:
    return {Hooks: "hooks", Server: "MCP server", Instructions: "block"}[type(part)]


def edits_of(part: Part) -> tuple[Edit, Edit]:
    """The edit that adds the part to a text, and the edit that removes it."""
    if isinstance(part, Hooks):
        approvals = [Entry(keys, value) for keys, value in part.approvals.items()]
        hooks = [_hook(event, part.arguments, limit) for event, limit in part.timeouts.items()]

        def find(document: dict[str, Any]) -> list[Keys]:
            places = (entries.place_of(document, approval) for approval in approvals)
            return [*_our_hooks(document), *filter(None, places)]

        return _in_json(hooks + approvals, find)
    if isinstance(part, Server) and part.files[0].endswith(".toml"):
        table = tomltext.ServerTable(part.key, part.settings)
        return table.add, table.remove
    if isinstance(part, Server):
        keys = (part.key, "hitherto")
        server = Entry(keys, part.settings, in_array=False)
        return _in_json(
            [server], lambda document: [keys] if entries.at(document, keys) is not None else []
        )
    return blocks.edits_of(blocks.MARKDOWN, templates.render("instructions.md"))


def _in_json(wanted: list[Entry], find: Finder) -> tuple[Edit, Edit]:
    return (
        lambda text, notes: entries.add(text, wanted, find, notes),
        lambda text, notes: entries.remove(text, find, notes),
    )


def _hook(event: str, arguments: tuple[str, ...], timeout: int) -> Entry:
    # Exit code 2, which a shell gives for many mishaps, would block the user's prompt.
    command = f"{shlex.join([paths.launcher(), 'hook', event, *arguments])} || true"
    return Entry(
        ("hooks", event), {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    )


def _our_hooks(document: dict[str, Any]) -> list[Keys]:
    """Where our hooks are: whole groups, or only our hook if the user has added to its group."""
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
