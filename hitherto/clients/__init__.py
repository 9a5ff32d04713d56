"""The coding agents that Hitherto serves. Nothing outside this package knows one by name.

A client is a folder here, with its record in `__init__.py` and its reader in `transcript.py`, and a
name in NAMES. A hook imports the one record that it needs.
"""

import os
import stat

from hitherto.clients import wrapping
from hitherto.errors import HithertoError
from hitherto.store import quickjson
from hitherto.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from hitherto.clients.parts import Part
    from hitherto.clients.reader import Reader

NAMES = ("claude", "codex", "gemini", "copilot", "opencode")
USUAL = NAMES[0]  # it is set up even before its folder exists, and assumed where none is named
GUESTS = ("cursor",)  # which run the usual client's hooks, and are only greeted
# Of transcripts' names. Only zstd is read; one that is packed otherwise is named as unknown.
ENDINGS = (".jsonl", ".jsonl.zst", ".jsonl.gz", ".jsonl.xz", ".jsonl.bz2", ".jsonl.br")
SHELLS = ("Bash", "PowerShell")  # the tools that run commands, as hooks name them
# It heads a greeting that waited for the prompt, if need be, and tells the reader of a job.
HEADLESS = "Hitherto: this run has no terminal."
_OUTPUTS = ("error", "tool_response", "tool_response.stdout", "tool_response.stderr")


class HookEvent:
    """What a hook was called for. The payload's fields have the names that most clients use."""

    def __init__(self, client: "Client", payload: dict[str, str]) -> None:
        self.client, self.payload = client, payload
        self.name = payload.get("hook_event_name", "")
        self.moment = client.moments.get(self.name, "")
        if self.moment == "call" and "error" in payload:
            self.moment = "failure"  # of a client that has no event for that
        self.session = payload.get(client.parent_field) or payload.get("session_id", "")
        self.transcript = paths.slashed(payload.get("transcript_path", ""))
        self.folder = payload.get("cwd") or client.project_folder()
        self.source = payload.get("source", "")  # of a start, such as "compact"
        self.prompt = payload.get("prompt", "").strip()
        self.is_last = self.name == "SessionEnd"
        self.agent = payload.get("agent_id", "")  # the subagent that it happened in
        self.file = payload.get(f"tool_input.{client.file_argument}", "")
        is_run = payload.get("tool_name") in client.shells and not payload.get("is_interrupt")
        self.command = payload.get("tool_input.command", "") if is_run else ""
        self.patch = "" if is_run else payload.get("tool_input.command", "")
        self.output = "\n".join(filter(None, map(payload.get, _OUTPUTS)))


class Client:
    """A client's record. What is given here is what most clients do."""

    name: str
    title: str
    usual_home: str
    home_variable: str
    below_variable = ""  # its home, from the folder that the variable names
    data_variable = ""  # if its transcripts do not follow its home
    session_variable = ""  # in which it names the session to the commands that it starts
    own_variable = ""  # that it sets for them, should it name no session
    hook_variable = ""  # that tells its hooks from those of a program that borrows them
    project_variable = ""
    skills_folder = ""  # in a repository; it holds NAME/SKILL.md
    transcript_folders: tuple[str, ...]  # in its home; the first holds the live ones
    reader_version = 1  # raise it to have old transcripts read again; see docs/architecture.md
    # Its events, each with its moment: "greeting", "prompt", "call", "failure", "subagent", "end".
    moments: dict[str, str]
    # Whether the greeting waits for the first prompt's hook, since at the start it could do harm.
    greets_with_prompt = False
    # How its hooks tell of a tool call. The launcher goes by these too.
    shells: tuple[str, ...] = SHELLS
    editors: tuple[str, ...] = ("Edit", "Write", "apply_patch")
    file_argument = "file_path"
    parent_field = "session_id"  # which names the session within a subagent
    # Where no event tells that a command failed: a shell pattern for the payload of one that did,
    # or a piece of the transcript's last line after one that did not.
    failure_in_payload = success_in_transcript = ""

    def home(self, *parts: str) -> str:
        named = os.environ.get(self.home_variable)
        root = os.path.join(named, self.below_variable) if named else self.usual_home
        return paths.absolute(root, *parts)

    def roots(self, home: str) -> list[str]:
        """Its folders of transcripts; the first holds the live ones."""
        return [paths.absolute(home, name) for name in self.transcript_folders]

    def environment(self, root: str) -> dict[str, str]:
        """The variables with which it finds the transcripts of a root."""
        home = os.path.dirname(root)
        if home == self.home() == paths.absolute(self.usual_home):
            return {}
        return {self.home_variable: os.path.dirname(home) if self.below_variable else home}

    def project_folder(self) -> str:
        return os.environ.get(self.project_variable) or os.getcwd()

    def reader(self) -> "type[Reader]":
        module = __import__(f"{__name__}.{self.name}.transcript", fromlist=["READER"])
        found: type[Reader] = module.READER
        return found

    def transcripts(self, root: str, since: float) -> list[str]:
        """The transcripts in one of its transcript folders that changed after a time.

        Those of their subagents are among them.
        """
        return [path for folder, _, _ in os.walk(root) for path in transcripts_in(folder, since)]

    def subagent_transcripts(self, transcript: str) -> list[str]:
        return []

    def ending(self, session: str) -> str:
        """How the path of a session's transcript ends."""
        return f"{session}.jsonl"

    def moved_to(self, transcript: str) -> list[str]:
        """Where a transcript may be now, unless the client has deleted it."""
        return [transcript]

    def folder_in(self, record: "Mapping[str, object]") -> str:
        """The working folder, if a transcript's record names it."""
        return str(record.get("cwd") or "")

    def folder_beside(self, transcript: str) -> str:
        """The working folder, if the files around a transcript name it."""
        return ""

    def resuming(self, session: str, transcript: str) -> list[list[str]]:
        """The commands that take a session up again, in turn."""
        raise NotImplementedError

    def typed(self, prompt: str) -> str:
        """The part of a prompt that a person typed, as far as its form tells; it may be none."""
        return wrapping.split(prompt)[1]

    def event(self, payload: bytes) -> HookEvent:
        return HookEvent(self, quickjson.flatten(payload, "tool_input", "tool_response"))

    def has_failed(self, event: HookEvent) -> bool:
        """Whether a command's exit code says that it failed. Finding out may take a moment."""
        return "error" in event.payload

    def reply(self, event: HookEvent, context: str, banner: str) -> str:
        """A hook's output. It has no other fields, since one client discards output that has."""
        fields = [f'"systemMessage": {quickjson.quote(banner)}'] if banner else []
        if context:
            inner = (
                f'"hookEventName": "{event.name}", "additionalContext": {quickjson.quote(context)}'
            )
            fields.append(f'"hookSpecificOutput": {{{inner}}}')
        return f"{{{', '.join(fields)}}}\n" if fields else ""

    def session_of_request(self, meta: "Mapping[str, object]") -> str:
        """The session that an MCP request names, if this client sent it."""
        return ""

    def keeps_server(self, meta: "Mapping[str, object]") -> bool:
        """Whether this client sent the request, and keeps its server from session to session."""
        return False

    def loaded(self, folder: str) -> tuple[list[str], list[str]]:
        """What it reads by itself in a folder: instruction files, and sources that we import."""
        raise NotImplementedError

    def parts(self, home: str) -> "list[Part]":
        """What we add to its files."""
        raise NotImplementedError

    def plugin_removal(self, home: str) -> str:
        """The command that removes our plugin from it, if it has that."""
        return ""

    def obstacle(self, home: str) -> str:
        """What keeps it from running any hook, with the cure."""
        return ""

    def reminder(self, home: str) -> str:
        """What the user still has to do in it."""
        return ""


def get(name: str) -> Client:
    if name not in NAMES + GUESTS:
        raise HithertoError(f"There is no client {name[:40]!r}. Use one of: {', '.join(NAMES)}.")
    found: Client = __import__(f"{__name__}.{name}", fromlist=["CLIENT"]).CLIENT
    return found


def every() -> list[Client]:
    return list(map(get, NAMES))


def title(name: str) -> str:
    """Nothing for a session from a file, or from another tool's store."""
    return get(name).title if name in NAMES else ""


def project_folder() -> str:
    """Where the client that started this process works. Only the usual one has to say so."""
    return get(USUAL).project_folder()


def reply_with(field: str, context: str) -> str:
    """A hook's output for a client that takes context in a field at the top, and has no banner."""
    return f'{{"{field}": {quickjson.quote(context)}}}\n' if context else ""


def may_be_transcript(path: str) -> bool:
    """By its name. The journal that lies beside the transcripts of a workflow is none."""
    is_journal = "/subagents/" in path and path.endswith("/journal.jsonl")
    return path.lower().endswith(ENDINGS) and not is_journal


def is_of_subagent(transcript: str) -> bool:
    """Whether it lies in its session's folder for those."""
    above = os.path.dirname(os.path.dirname(transcript))
    return "/subagents/" in transcript or above.endswith("/chats")


def is_in_database(transcript: str) -> bool:
    """Whether it is no file, but a session in a client's database; see opencode/database.py."""
    return ".db/ses_" in transcript


def held_in(file: str) -> list[str]:
    """The transcripts that a client's database holds; none for any other file."""
    from hitherto.clients.opencode import database

    file = paths.slashed(file)
    return database.sessions(file) if file in database.files(os.path.dirname(file)) else []


def measure(transcripts: list[str]) -> dict[str, tuple[int, int]]:
    """For each that exists, its size and when it changed, in nanoseconds."""
    found = {}
    if held := list(filter(is_in_database, transcripts)):
        from hitherto.clients.opencode import database

        found = database.measure(held)
    for path in set(transcripts) - set(held):
        try:
            status = os.stat(path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            found[path] = status.st_size, status.st_mtime_ns
    return found


def transcripts_in(folder: str, since: float = 0) -> list[str]:
    listed = {paths.slashed(entry.path): entry for entry in paths.listed(folder)}
    found = (path for path, entry in listed.items() if may_be_transcript(path) and entry.is_file())
    return [path for path in found if not since or os.path.getmtime(path) >= since]
