"""Adding what a client asks for to its files, and taking that out again to the byte."""

from typing import Any

from hitherto import templates
from hitherto.clients.parts import Hooks, HooksFile, Instructions, Part, Server, hook_command
from hitherto.errors import HithertoError
from hitherto.installer import blocks, edits, entries, jsontext, tomltext
from hitherto.installer.edits import Edit
from hitherto.installer.entries import Entry, Finder
from hitherto.installer.jsontext import Keys
from hitherto.installer.plan import Step
from hitherto.installer.receipt import Receipt
from hitherto.system import launcher, paths


def add(part: Part, receipt: Receipt) -> Step | None:
    what = "Add a short marked block to {}"
    if isinstance(part, Hooks):
        approves = ", and approve our MCP tools there" if part.approvals else ""
        what = f"Add {len(part.timeouts)} hooks to {{}}{approves}"
    elif isinstance(part, HooksFile):
        what = "Write our hooks to {}"
    elif isinstance(part, Server):
        what = "Register our MCP server in {}"
    return edits.adding(what, edits.File(part.files[0]), edits_of(part)[0], receipt)


def removals(part: Part, receipt: Receipt) -> list[Step | None]:
    """The steps that remove a part. A broken file is an error only if it has something of ours."""
    what, steps = f"Remove our {noun(part)} from {{}}", []
    for file in part.files:
        if isinstance(part, HooksFile) and _is_our_file(paths.text_of(file)):
            receipt.created.append(file)
        try:
            steps.append(edits.removing(what, edits.File(file), edits_of(part)[1], receipt))
        except (HithertoError, OSError):
            if "hitherto" in paths.text_of(file).replace("\0", ""):
                raise
    return steps


def noun(part: Part) -> str:
    return {Server: "MCP server", Instructions: "block"}.get(type(part), "hooks")


def edits_of(part: Part) -> tuple[Edit, Edit]:
    """The edit that adds the part to a text, and the edit that removes it."""
    if isinstance(part, Hooks):
        approvals = [Entry(keys, value) for keys, value in part.approvals.items()]
        hooks = [_hook(event, part.arguments, limit) for event, limit in part.timeouts.items()]

        def find(document: dict[str, Any]) -> list[Keys]:
            places = (entries.place_of(document, approval) for approval in approvals)
            return [*_our_hooks(document), *filter(None, places)]

        return _in_json(part, hooks + approvals, find)
    if isinstance(part, HooksFile):
        return _as_whole_file(part.text)
    if isinstance(part, Server) and part.files[0].endswith(".toml"):
        table = tomltext.ServerTable(part.key, part.settings)
        return table.add, table.remove
    if isinstance(part, Server):
        keys = (part.key, "hitherto")
        server = Entry(keys, part.settings, in_array=False)
        return _in_json(
            part,
            [server],
            lambda document: [keys] if entries.at(document, keys) is not None else [],
        )
    return blocks.edits_of(blocks.MARKDOWN, templates.render("instructions.md"))


def _in_json(part: Part, wanted: list[Entry], find: Finder) -> tuple[Edit, Edit]:
    def add(text: str, notes: entries.Notes) -> str:
        jsontext.refuse_extensions(text, but=part.allows)
        return entries.add(text, wanted, find, notes)

    return add, lambda text, notes: entries.remove(text, find, notes)


def _as_whole_file(ours: str) -> tuple[Edit, Edit]:
    def add(text: str, notes: entries.Notes) -> str:
        if text.strip() and not _is_our_file(text):
            raise ValueError("it has the name of a file of ours, so it needs another")
        return ours

    return add, lambda text, notes: "" if _is_our_file(text) else text


def _is_our_file(text: str) -> bool:
    return "/bin/hitherto" in text


def _hook(event: str, arguments: tuple[str, ...], timeout: int) -> Entry:
    hook = {"type": "command", "command": hook_command(event, *arguments), "timeout": timeout}
    return Entry(("hooks", event), {"hooks": [hook]})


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
    return isinstance(hook, dict) and bool(launcher.arguments_of_hook(str(hook.get("command"))))
