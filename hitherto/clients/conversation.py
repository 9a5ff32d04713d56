"""The part of a reader that a table of the client's tools can drive."""

import os
from typing import Any, NamedTuple

from hitherto.clients import patches, wrapping
from hitherto.clients.branches import Branches
from hitherto.clients.lines import Json
from hitherto.clients.reader import Reader, check_name
from hitherto.model import Action, Episode, EpisodeKind, SessionNews, episode_ref
from hitherto.privacy import mentions
from hitherto.system import paths
from hitherto.text import encodable
from hitherto.work import calls
from hitherto.work.calls import Call, Result

_PLACES = ("path", "paths", "include", "dir_path", "workdir")  # arguments that may be relative


class Tools(NamedTuple):
    actions: dict[str, Action]
    others: list[str]  # which are known too
    ours: str  # how the names of our MCP tools begin
    # The names of the arguments of those that read, edit and write a file.
    path: str
    old: str
    new: str
    content: str


class Said(NamedTuple):
    """Where in a transcript something stands. Its refs are made from ``identity``."""

    record_id: str
    time: str
    identity: str = ""  # if the record's id is none


class ConversationReader(Reader):
    """For a transcript of one session, or of one of its subagents."""

    TOOLS: Tools
    session = SessionNews("", "")
    folder = ""
    branch = ""  # that the transcript names, for when git no longer knows
    branches: Branches | None = None
    actor = "assistant"

    def open_session(self, name: str, client: str, folder: str) -> None:
        if not name:
            raise ValueError("a session needs a name")
        check_name(name)
        self.session = SessionNews(name, client)
        self.visit(folder)

    def visit(self, folder: str) -> None:
        check_name(folder)
        if folder and folder != self.folder:
            self.folder, self.branches = folder, Branches(folder)
        if folder and folder not in self.session.folders:
            self.session.folders.append(folder)

    def episode(self, at: Said, kind: EpisodeKind, actor: str, text: str, part: str) -> Episode:
        ref = episode_ref(self.session.client, at.identity or at.record_id, part)
        name = encodable(at.record_id)
        branch = (self.branches and self.branches.at(at.time)) or self.branch
        return Episode(ref, name, self.session.id, at.time, kind, actor, text, branch=branch)

    def say(self, at: Said, kind: EpisodeKind, actor: str, text: str, via: str = "") -> None:
        if text.strip():
            self.keep(self.episode(at, kind, actor, text.strip(), kind + via)._replace(via=via))

    def prompt(self, at: Said, text: str, via: str = "") -> None:
        """What stands in the user's turn. A subagent's is its task, which the call has told."""
        if self.actor != "subagent":
            added, typed = wrapping.split_typed(text)
            self.say(at, "notice", "app", added)
            self.say(at, "prompt", "job" if self.session.scripted else "user", typed, via)

    def shown(self, text: str) -> None:
        """Note the excluded folders in something that the model saw, and that is not kept."""
        self.session.named.update(mentions.printed(self.session, "", text, self.excluded))

    def call(self, at: Said, name: str, tool: str, given: Any, actor: str = "") -> list[Episode]:
        """Keep a call as open. A patch makes an episode for each file, and our own tools none."""
        given = given if isinstance(given, dict) else {"input": given or ""}
        for value in filter(None, map(given.get, _PLACES)):
            places = value if isinstance(value, list) else [value]
            self.session.named.update(self._located(str(place)) for place in places)
        tool, opened = encodable(tool), []
        for number, call in enumerate(filter(None, self._calls(tool, given))):
            made = self.episode(at, "call", actor or self.actor, "", f"{name} {number}")
            opened.append(self.started(self.session, made._replace(via=tool), call, given))
            self.keep(opened[-1])
        return opened

    def end(self, opened: list[Episode], result: Result) -> None:
        for call in opened:
            self.finish(self.session, call, result)

    def count_tool(self, tool: str, is_of_a_server: bool) -> None:
        self.count(tool, is_of_a_server or tool in self.TOOLS.actions or tool in self.TOOLS.others)

    def _calls(self, tool: str, given: Json) -> list[Call | None]:
        def text(*names: str) -> str:
            return str(next(filter(None, map(given.get, names)), ""))

        tools, secrets = self.TOOLS, self.session.secrets
        action, path = tools.actions.get(tool, "other"), self._located(text(tools.path))
        if action == "run":
            folder = self._located(text("dir_path", "workdir")) or self.folder
            return [calls.run(text("command"), text("description"), secrets, folder)]
        if tool == "apply_patch":
            return [
                calls.edit(one.action, self._located(one.target), [(one.old, one.new)], secrets)
                for one in patches.parse(text("input", "patch", "patchText"))
            ]
        if action in ("edit", "write"):
            change = text(tools.old), text(tools.new, tools.content)
            return [calls.edit(action, path, [change], secrets)]
        if action == "todo":
            items = [(t["status"], t.get("content") or t["description"]) for t in given["todos"]]
            return [calls.todos(items)]
        if tool.startswith(tools.ours):
            tool = f"mcp__hitherto__{tool.removeprefix(tools.ours)}"
        return [calls.other(action, tool, path, given)]

    def _located(self, path: str) -> str:
        if not path or paths.is_windows(path) or path.startswith("~"):
            return path
        return paths.normal(os.path.join(self.folder, path))
