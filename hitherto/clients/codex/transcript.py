"""Codex's rollouts, in the current format and the one before it.

The talk comes from `event_msg` records only: `response_item` repeats it, among text that the
client wrote. Its tools go by the names that its hooks give them.
"""

import json
import os
import re
import shlex
from urllib.parse import unquote

from hitherto import clock
from hitherto.clients.lines import Json
from hitherto.clients.reader import LinesReader
from hitherto.model import Action, Episode, EpisodeKind, Outcome, SessionNews, episode_ref
from hitherto.system import paths
from hitherto.work import calls
from hitherto.work.calls import Call, Result

_KINDS = {
    "UserMessage": "user_message",
    "AgentMessage": "agent_message",
    "CommandExecution": "exec_command_end",
    "FileChange": "patch_apply_end",
}
_REQUEST = "## My request for Codex:"  # what comes before it is the editor's context
_ATTACHED = re.compile(r"^## [^\n]{1,300}?: (/[^\n]{1,999}+)$", re.M)
_SUMMARY_LEAD = re.compile(r"\AAnother language model[^\n]*+\n")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.M)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.M)
_MISSED = re.compile(
    r"verification failed: (Failed to find [^\n]{0,200}?in) (/[^\n]{1,999}?):?$", re.M
)


class CodexReader(LinesReader):
    HAS_HEADER = True  # which alone names the session

    def __init__(self) -> None:
        super().__init__()
        self.session = SessionNews("", "codex")
        self.branch, self.time, self.actor = "", "", "assistant"
        self.thread = ""  # a subagent has its own, within its parent's session
        self.has_items = False  # the current format, in which one record tells a whole call
        self.open_calls: dict[str, Episode] = {}
        self.waiting_for: dict[str, str] = {}  # a call, by its process or by a call that polls it

    @staticmethod
    def recognises(path: str, record: Json) -> bool:
        return record.get("type") == "session_meta" and "payload" in record

    @property
    def settled(self) -> bool:
        return not self.open_calls

    def feed(self, record: Json) -> None:
        kind, payload = record.get("type"), record.get("payload")
        if not isinstance(payload, dict):
            return
        if kind == "session_meta" and not self.thread:
            self._begin(payload)
        if not self.thread:
            return
        self.sessions[self.session.id], self.time = self.session, record["timestamp"]
        if kind == "event_msg":
            self._event(payload["item"] if payload["type"] == "item_completed" else payload)
        elif kind == "response_item":
            self._response(payload)
        elif kind == "compacted":
            self._say("summary", "assistant", _SUMMARY_LEAD.sub("", payload["message"]))
        elif kind == "turn_context":
            self._visit(payload.get("cwd"))

    def _begin(self, meta: Json) -> None:
        source, name = meta.get("source"), meta["id"]
        if isinstance(source, dict) and "subagent" in source:
            self.actor, name = (
                "subagent",
                meta.get("session_id") or meta.get("parent_thread_id") or name,
            )
        if b"\0" in name.encode():  # half a surrogate pair raises here too
            raise ValueError("no session has such a name")
        self.session = SessionNews(name, "codex", scripted=source == "exec")
        self.thread, self.has_items = meta["id"], meta.get("history_mode") == "paginated"
        self.branch = str((meta.get("git") or {}).get("branch") or "")
        self._visit(meta.get("cwd"))

    def _visit(self, folder: object) -> None:
        path = folder if isinstance(folder, str) and folder.isprintable() else ""
        if (path.startswith("/") or paths.is_windows(path)) and path not in self.session.folders:
            self.session.folders.append(path)

    def _event(self, item: Json) -> None:
        kind, name = _KINDS.get(item["type"], item["type"]), item.get("id") or item.get("call_id")
        if kind == "user_message" and self.actor != "subagent":
            context, _, request = _text(item).rpartition(_REQUEST)
            self.session.named.update(_ATTACHED.findall(context))
            self._say("prompt", "user", request, name)
        elif kind == "agent_message":
            self._say("reply", self.actor, _text(item), name)
        elif kind == "exec_command_end":
            call = self.open_calls.pop(str(name), None) or self._command(str(name), item)
            output = item.get("aggregated_output") or ""
            failed = bool(item.get("exit_code")) or item.get("status") == "failed"
            self._finish(call, output, failed, item.get("status"))
        elif kind == "patch_apply_end":
            self._patch(str(name), item)
        elif kind == "McpToolCall":
            self._tool(str(name), item)
        elif kind == "thread_name_updated" and self.actor != "subagent":
            self.session.title = str(item.get("thread_name") or "")
        elif kind in ("turn_aborted", "task_complete"):
            for call in self.open_calls.values():
                self.episodes[call.ref] = call._replace(outcome="unknown")
            self.open_calls.clear()
            self.session.interrupted = clock.parse(self.time) if kind == "turn_aborted" else ""

    def _response(self, item: Json) -> None:
        name, tool = str(item.get("call_id")), item.get("name")
        if item["type"].endswith("_call_output"):
            self._output(name, _text({"content": item["output"]}))
        elif item["type"] == "function_call" and tool == "update_plan":
            steps = json.loads(item["arguments"])["plan"]
            todos = calls.todos([(str(step["status"]), str(step["step"])) for step in steps])
            self._finish(self._call(name, "TodoWrite", todos, {}), "", False)
        elif item["type"] != "function_call" or self.has_items:
            return
        elif tool in ("exec_command", "shell", "shell_command"):
            if call := self._command(name, json.loads(item["arguments"])):
                self.open_calls[name] = self.episodes[call.ref] = call
        elif tool == "write_stdin":
            process = str(json.loads(item["arguments"]).get("session_id"))
            self.waiting_for[name] = self.waiting_for.get(process, "")

    def _output(self, name: str, text: str) -> None:
        heading, _, output = text.partition("Output:\n")
        name = self.waiting_for.pop(name, name)
        if running := _RUNNING.search(heading):
            self.waiting_for[running[1]] = name
        elif name in self.open_calls and (exited := _EXIT.search(heading)):
            self._finish(self.open_calls.pop(name), output, exited[1] != "0")
        elif name not in self.open_calls and (missed := _MISSED.search(heading[:2000])):
            edit = calls.edit("edit", missed[2], [], self.session.secrets)
            self._finish(self._call(name, "Edit", edit, {"path": missed[2]}), missed[1], True)

    def _command(self, name: str, given: Json) -> Episode | None:
        command = given.get("cmd") or given["command"]
        if isinstance(command, list):
            command = command[-1] if command[1:2] in (["-lc"], ["-c"]) else shlex.join(command)
        start = "".join(self.session.folders[:1])
        named = str(given.get("workdir") or given.get("cwd") or "")
        named = unquote(named.removeprefix("file://")) if named.startswith("file://") else named
        folder = os.path.normpath(os.path.join(start, named))
        if folder.startswith("/") and folder != os.path.normpath(start):
            self._visit(folder)
            inside = paths.is_inside(folder, start)
            command = (
                f"cd {shlex.quote(folder[len(start) + 1 :] if inside else folder)} && {command}"
            )
        return self._call(
            name, "Bash", calls.run(str(command), "", self.session.secrets), {"command": command}
        )

    def _patch(self, name: str, item: Json) -> None:
        failed = item.get("success") is False or item.get("status") == "failed"
        for path, change in item["changes"].items():
            diff = [
                line for line in (change.get("unified_diff") or "").split("\n") if line[:2] != "@@"
            ]
            old, new = ("\n".join(x[1:] for x in diff if x[:1] != sign) for sign in "+-")
            action: Action = "write" if change.get("type") == "add" else "edit"
            texts = ("", str(change.get("content") or "")) if action == "write" else (old, new)
            target = str(change.get("move_path") or path)
            edit = calls.edit(action, target, [texts], self.session.secrets)
            call = self._call(name, action.title(), edit, {"path": target}, part=path)
            self._finish(call, item.get("stderr") or "", failed, item.get("status"))

    def _tool(self, name: str, item: Json) -> None:
        tool, given = f"mcp__{item['server']}__{item['tool']}", item.get("arguments") or {}
        path = str(given.get("file_path") or "")
        call = self._call(name, tool, calls.other("other", tool, path, given), given)
        self._finish(call, _text(item.get("result") or {}), item.get("status") == "failed")

    def _call(
        self, name: str, tool: str, call: Call | None, given: Json, part: str = ""
    ) -> Episode | None:
        made = self._episode("call", self.actor, "", name, part)._replace(via=tool)
        return self.started(self.session, made, call, given) if call else None

    def _finish(self, call: Episode | None, text: str, failed: bool, status: object = "") -> None:
        outcome: Outcome = "refused" if status == "declined" else "failed" if failed else "ok"
        if call:
            self.finish(self.session, call, Result(text, outcome))

    def _say(self, kind: EpisodeKind, actor: str, text: str, name: str | None = None) -> None:
        if text.strip():  # the older format has no ids, so the time and the text stand in
            episode = self._episode(
                kind, actor, text.strip(), name or self.time, "" if name else text
            )
            self.episodes[episode.ref] = episode

    def _episode(self, kind: EpisodeKind, actor: str, text: str, name: str, part: str) -> Episode:
        ref, time = episode_ref("codex", self.thread, name, part), clock.parse(self.time)
        name = name.encode(errors="replace").decode()
        return Episode(ref, name, self.session.id, time, kind, actor, text, branch=self.branch)


def _text(item: Json) -> str:
    content = item.get("message") or item.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


READER = CodexReader
