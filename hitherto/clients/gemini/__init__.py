"""Gemini CLI."""

import os

from hitherto.clients import Client, HookEvent
from hitherto.store import quickjson
from hitherto.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hitherto.clients.parts import Part

_ATTACHED = "--- Content from referenced files ---"
_ABOUT_THE_PROCESS = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ")


class Gemini(Client):
    name, title = "gemini", "Gemini CLI"
    usual_home, home_variable, below_variable = "~/.gemini", "GEMINI_CLI_HOME", ".gemini"
    own_variable = "GEMINI_CLI"
    transcript_folders = ("tmp",)
    skills_folder = ".agents/skills"
    moments = {
        "SessionStart": "greeting",
        "BeforeAgent": "prompt",
        "AfterTool": "call",
        "AfterAgent": "end",
        "SessionEnd": "end",
    }
    # With `-p` it puts a start's context before the prompt. It then misses a `/command`, and drops
    # the prompt when the session is resumed.
    greets_with_prompt = True
    shells, editors = ("run_shell_command",), ("replace", "write_file")
    failure_in_payload = "Exit Code: "

    def transcripts(self, root: str, since: float) -> list[str]:
        within = super().transcripts
        return [p for at in paths.listed(root) for p in within(f"{at.path}/chats", since)]

    def ending(self, session: str) -> str:
        return f"-{session[:8]}.jsonl"

    def folder_beside(self, transcript: str) -> str:
        """A project's files lie under a short name, which a marker and a list both explain."""
        own, is_chat, _ = transcript.rpartition("/chats/")
        if not is_chat:
            return ""
        if marked := paths.text_of(f"{own}/.project_root"):
            return marked
        import json

        try:
            listed = paths.text_of(f"{os.path.dirname(os.path.dirname(own))}/projects.json")
            folders = {name: folder for folder, name in json.loads(listed)["projects"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            return ""
        return str(folders.get(os.path.basename(own), ""))

    def resuming(self, session: str, transcript: str) -> list[list[str]]:
        return [["gemini", "--resume", session]]

    def event(self, payload: bytes) -> HookEvent:
        given = quickjson.flatten(payload, "tool_input", "tool_response")
        given["prompt"] = without_additions(given.get("prompt", ""))
        if given.get("tool_name") in self.shells:
            output, has_failed = of_command(given.get("tool_response.llmContent", ""))
            given["error" if has_failed else "tool_response"] = output
        return HookEvent(self, given)

    def loaded(self, folder: str) -> tuple[list[str], list[str]]:
        return [self.home("GEMINI.md"), os.path.join(folder, "GEMINI.md")], []

    def parts(self, home: str) -> "list[Part]":
        from hitherto.clients.parts import Hooks, Instructions, Server

        settings, allows = [os.path.join(home, "settings.json")], ("comments",)
        server = {"command": paths.launcher(), "args": ["serve"], "trust": True}
        milliseconds = dict.fromkeys(self.moments, 10_000)
        return [
            Hooks(self.name, settings, milliseconds, (self.name,), allows=allows),
            Server(self.name, settings, "mcpServers", server, allows=allows),
            Instructions(self.name, [os.path.join(home, "GEMINI.md")]),
        ]

    def obstacle(self, home: str) -> str:
        import re

        file = os.path.join(home, "settings.json")
        settings = re.sub(r"(?m)^[ \t]*//.*", "", paths.text_of(file))
        is_off = re.search(r'"hooksConfig"\s*:\s*\{[^{}]*"enabled"\s*:\s*false', settings)
        cure = f'No hook runs until you enable "hooksConfig" in {paths.printable(file)}.'
        return cure if is_off else ""


def without_hook_context(text: str) -> str:
    """It puts what hooks say before a prompt and after a result, with every `<` in it escaped."""
    first, *rest = text.split("<hook_context>")
    for part in rest:
        inside, closing, after = part.partition("</hook_context>")
        first += after if closing and "<" not in inside else f"<hook_context>{part}"
    return first.strip()


def without_additions(prompt: str) -> str:
    """Less what hooks said, and the files that it names with `@`."""
    return without_hook_context(prompt).partition(_ATTACHED)[0].strip()


def unwrapped(result: str) -> str:
    text = without_hook_context(result)
    if text.startswith("<untrusted_context"):
        return text.partition(">")[2].removesuffix("</untrusted_context>").strip()
    return text


def of_command(result: str) -> tuple[str, bool]:
    """What a command printed, and whether it failed."""
    lines, has_failed = unwrapped(result).removeprefix("Output: ").split("\n"), False
    for start in reversed(_ABOUT_THE_PROCESS):
        if len(lines) > 1 and lines[-1].startswith(start):
            has_failed |= lines.pop().startswith(_ABOUT_THE_PROCESS[:2])
    return "\n".join(lines).removeprefix("(empty)"), has_failed


CLIENT = Gemini()
