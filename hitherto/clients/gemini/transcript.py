"""Gemini CLI's chats.

A message is written again under its id whenever one of its calls advances, so each record stands
alone. After a compaction the recent turns are copied under new ids; those copies are left out.
"""

import json
import os
from collections.abc import Iterator
from typing import Any

from hitherto import clock, regex
from hitherto.clients import HEADLESS, gemini, lines
from hitherto.clients.conversation import ConversationReader, Said, Tools
from hitherto.clients.lines import Json
from hitherto.clients.reader import LinesReader, NeedsStart
from hitherto.model import Outcome
from hitherto.system import paths
from hitherto.work.calls import Result

_OTHERS = """
    activate_skill ask_user complete_task enter_plan_mode exit_plan_mode get_internal_docs
    google_web_search invoke_agent list_background_processes list_mcp_resources read_mcp_resource
    read_background_output save_memory tracker_add_dependency tracker_create_task tracker_get_task
    tracker_list_tasks tracker_update_task tracker_visualize update_topic web_fetch
"""
_RECORDS = ("user", "gemini", "info", "warning", "error", "$set", "$patch", "$rewindTo")
# How the things begin that it says in the user's name.
_REMARKS = (
    *("<session_context>", "System: Potential loop detected", "Here is the user's editor context"),
    "Here is a summary of changes in the user's editor context",
)
_WORKSPACE = regex.lazy(r"\*\*Workspace Directories:\*\*\n +- ([^\n]+)")
_OWN_COMMAND = regex.lazy(
    r"(?s)I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced .*?```\n(.*)"
)
_CUT_SHORT = ("Command was cancelled", "Command was automatically", "Command moved to background")


class GeminiReader(ConversationReader, LinesReader):
    HAS_HEADER = True  # which alone names the session
    TOOLS = Tools(
        {
            **{"run_shell_command": "run", "replace": "edit", "write_file": "write"},
            **{"read_file": "read", "read_many_files": "read", "write_todos": "todo"},
            **dict.fromkeys(("glob", "grep_search", "list_directory"), "search"),
        },
        _OTHERS.split(),
        *("mcp_hitherto_", "file_path", "old_string", "new_string", "content"),
    )

    def begin(self) -> None:
        super().begin()
        self.turn_of: dict[str, int] = {}  # by the id of any message, the turn that it opens or 0
        self.unanswered: list[str] = []  # refs, of prompts that may prove to be copies

    @staticmethod
    def recognises(record: Json) -> bool:
        return "sessionId" in record and "projectHash" in record

    def read(self, path: str, cursor: str, is_growing: bool) -> Iterator[str]:
        self.path = paths.slashed(os.path.abspath(path))
        return super().read(path, cursor, is_growing)

    def feed(self, record: Json) -> None:
        if self.recognises(record) and not self.session.id:
            self._begin(record)
        if not self.session.id:
            return
        self.sessions[self.session.id] = self.session
        if self.recognises(record):
            return
        kind = str(record.get("type") or next(iter(record), ""))
        self.count(kind, kind in _RECORDS)
        if kind == "user":
            self._user(record)
        elif kind == "gemini":
            self._model(record)
        elif kind == "$rewindTo":
            self._rewind(record[kind])
        elif kind == "$set" and self.actor != "subagent":
            self.session.title = str(record[kind].get("summary") or self.session.title)

    def _begin(self, header: Json) -> None:
        """A subagent's transcript lies in a folder that is named after its session."""
        name, around = header["sessionId"], os.path.dirname(self.path)
        if header.get("kind") == "subagent":
            self.actor = "subagent"
            name = os.path.basename(around) if os.path.dirname(around).endswith("/chats") else name
        self.open_session(name, "gemini", gemini.CLIENT.folder_beside(self.path) or self._told())

    def _told(self) -> str:
        """The folder that the model was told of, for a transcript that was copied elsewhere."""
        with lines.opened(self.path) as file:
            texts = (_text(record.get("content")) for record in lines.first(file))
            opening = next((text for text in texts if text.startswith(_REMARKS[0])), "")
        return "".join(_WORKSPACE.findall(opening)[:1])

    def _user(self, record: Json) -> None:
        at, sent = _at(record), _text(record["content"])
        text = gemini.without_additions(_text(record.get("displayContent")) or sent)
        self.turn_of.setdefault(at.record_id, 0)
        if sent.startswith(_REMARKS) or not text or sent == "Please continue.":
            return
        if summary := text.partition("<state_snapshot>")[2].partition("</state_snapshot>")[0]:
            self.say(at, "summary", self.actor, summary)
            self.unanswered = []  # the copies come after it
            return
        self.shown(gemini.without_hook_context(sent).replace(text, ""))
        if not self.turn_of[at.record_id]:
            self.turn_of[at.record_id] = len(self.turns)
            self.turns.append([])
        if own := _OWN_COMMAND.match(text):
            ran = self.call(at, "", "run_shell_command", {"command": own[1]}, "user")
            self.end(ran, Result(own[2], "unknown"))
        else:
            self.session.scripted = _is_headless(sent)
            self.prompt(at, text)
        self.unanswered += self.turns[-1]

    def _model(self, record: Json) -> None:
        at, unanswered, self.unanswered = _at(record), self.unanswered, []
        self.turn_of.setdefault(at.record_id, 0)
        if isinstance(record["content"], list) and not record.get("model"):  # a copy
            for ref in unanswered if record["content"] else ():
                self.episodes.pop(ref, None)
            return
        self.say(at, "reply", self.actor, _text(record["content"]))
        for made in record.get("toolCalls") or ():
            tool = made["name"]
            opened = self.call(at, made["id"], tool, made.get("args"))
            if made["status"] in ("success", "error", "cancelled"):
                self.count_tool(tool, tool.startswith("mcp_"))
                self.end(opened, result := _result(made))
                if tool == "ask_user" and result.text.startswith('{"answers"'):
                    self.prompt(at, _answers(made["args"]["questions"], result.text), "answer")

    def _rewind(self, name: str) -> None:
        """It also rewinds to before a call that the user declined, which takes back no work."""
        if self.start and name not in self.turn_of:
            raise NeedsStart
        if turn := self.turn_of.get(name):
            self.set_undone(self.session, self.turns[turn:], True)


def _at(record: Json) -> Said:
    return Said(record["id"], clock.parse(record["timestamp"]))


def _is_headless(prompt: str) -> bool:
    """Whether our greeting behind it says so, or another hook's context stands before it."""
    last = prompt.rpartition("<hook_context>")[2] if prompt.endswith("</hook_context>") else ""
    return HEADLESS in last.splitlines() or prompt.startswith("<hook_context>")


def _text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = (p.get("text") if isinstance(p, dict) and not p.get("thought") else p for p in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def _result(call: Json) -> Result:
    answers = [part for part in call.get("result") or () if "functionResponse" in part]
    response = answers[0]["functionResponse"]["response"] if answers else {}
    text = str(response.get("output") or response.get("error") or "")
    is_command = call["name"] in gemini.CLIENT.shells
    text, has_failed = gemini.of_command(text) if is_command else (gemini.unwrapped(text), False)
    outcome: Outcome = "failed" if has_failed or call["status"] == "error" else "ok"
    if "User denied" in text[:80] or text.startswith("Tool execution denied"):
        outcome = "refused" if call["status"] != "success" else outcome
    elif call["status"] == "cancelled" or (is_command and text.startswith(_CUT_SHORT)):
        outcome = "unknown"
    return Result(text, outcome)


def _answers(questions: list[Json], result: str) -> str:
    answers = json.loads(result)["answers"].items()
    return "\n".join(f"{questions[int(number)]['question']} {said}" for number, said in answers)


READER = GeminiReader
