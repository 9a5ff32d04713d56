"""Codex's rollouts, in the current format and the one before it.

The talk comes from `event_msg` records only: `response_item` repeats it, among text that the
client wrote.
"""

import json
import re
from collections.abc import Iterator
from datetime import datetime

from hitherto import clock
from hitherto.clients import wrapping
from hitherto.clients.codex import REQUEST_HEADINGS, names, outputs, without_context
from hitherto.clients.codex.tools import ToolsReader
from hitherto.clients.lines import Json
from hitherto.clients.reader import NeedsStart, check_name
from hitherto.english.intents import is_follow_up
from hitherto.model import Episode, EpisodeKind, SessionNews, episode_ref
from hitherto.text import encodable

# The events that are read, under the names that the current format gives them.
_EVENTS = {
    "UserMessage": "user_message",
    "AgentMessage": "agent_message",
    "CommandExecution": "exec_command_end",
    "FileChange": "patch_apply_end",
    "McpToolCall": "mcp_tool_call_end",
}
_RECORDS = """
    session_meta turn_context compacted world_state token_usage_record inter_agent_communication
    token_count task_started task_complete turn_aborted thread_rolled_back thread_name_updated
    thread_settings_applied thread_goal_updated context_compacted agent_reasoning web_search_end
    entered_review_mode exited_review_mode collab_agent_spawn_end collab_agent_interaction_end
    collab_waiting_end collab_close_end dynamic_tool_call_request dynamic_tool_call_response
    sub_agent_activity image_generation_end message reasoning compaction additional_tools
    function_call function_call_output custom_tool_call custom_tool_call_output local_shell_call
    web_search_call tool_search_call tool_search_output image_generation_call ghost_snapshot
    Plan Reasoning ContextCompaction WebSearch
"""
_KNOWN = {*_RECORDS.split(), *_EVENTS, *_EVENTS.values()}
_TERMINALS = ("codex-tui", "codex_cli_rs")
_OWN_PROGRAMS = (*_TERMINALS, "codex_vscode", "codex_exec", "Codex Desktop")
_ATTACHED = re.compile(r"^## [^\n]{1,300}?: (/[^\n]{1,999}+)$", re.M)
_SUMMARY_LEAD = re.compile(r"\AAnother language model[^\n]*+\n")
# What the client sends for a user who accepts a plan: a bare order, or a lead and the plan.
_APPROVAL = "Implement the plan."
_PLAN_LEAD = re.compile(r"PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below.*")
_TIMED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # such ids sort by their time
COPY_PAUSE, LONG_PAUSE = 0.3, 5  # seconds


class CodexReader(ToolsReader):
    HAS_HEADER = True  # which alone names the session

    def begin(self) -> None:
        super().begin()
        self.branch, self.time = "", ""
        self.thread = ""  # a subagent has its own, within its parent's session
        self.has_items = False  # the current format
        self.sender, self.via = "user", ""  # of its prompts
        self.split = wrapping.split
        self.is_planning = False
        self.plan: Episode | None = None  # which awaits the user's answer
        self.questions: dict[str, list[Json]] = {}  # by call
        # Why the records here are no part of the session: "fork", "import" or "guardian".
        self.foreign = ""
        self.is_old_turn = False  # it began before the fork did

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session_meta" and "payload" in record

    @property
    def settled(self) -> bool:
        is_waiting = self.open_calls or self.open_scripts or self.plan or self.questions
        return not is_waiting and self.foreign in ("", "guardian")

    def read(self, path: str, cursor: str, is_growing: bool) -> Iterator[str]:
        for reached in super().read(path, cursor, is_growing):
            self.session.custom_title = names.beside(path).get(self.session.id, "")
            yield reached

    def feed(self, record: Json) -> None:
        kind, item = record.get("type"), record.get("payload")
        if not isinstance(item, dict):
            self.count(str(kind), False)
            return
        if kind == "session_meta" and not self.thread:
            self._begin(item)
        if not self.thread:
            return
        if kind == "event_msg" and item["type"] == "item_completed":
            item = item["item"]
        name = str(item["type"] if kind in ("event_msg", "response_item") else kind)
        self.count(name, name in _KNOWN)
        self._watch_copy(name, item, record["timestamp"])
        self.sessions[self.session.id], self.time = self.session, record["timestamp"]
        if kind == "event_msg":
            self._event(_EVENTS.get(name, name), item)
        elif kind == "response_item":
            self._response(item)
        elif kind == "compacted":
            self._say("summary", "assistant", _SUMMARY_LEAD.sub("", item["message"]))
        elif kind == "turn_context":
            self.folder = self.visit(item.get("cwd")) or self.folder

    def keep(self, episode: Episode) -> None:
        if not self.foreign:
            super().keep(episode)

    def episode(self, kind: EpisodeKind, actor: str, text: str, name: str, part: str) -> Episode:
        ref, time = episode_ref("codex", self.thread, name, part), clock.parse(self.time)
        name = encodable(name)
        return Episode(ref, name, self.session.id, time, kind, actor, text, branch=self.branch)

    def end_turn(self) -> None:
        super().end_turn()
        self.questions.clear()

    def _begin(self, meta: Json) -> None:
        source, name, git = meta.get("source"), meta["id"], meta.get("git") or {}
        if isinstance(source, dict) and "subagent" in source:
            self.actor = "subagent"
            name = meta.get("session_id") or meta.get("parent_thread_id") or name
            self.foreign = "guardian" if source["subagent"] == {"other": "guardian"} else ""
        check_name(name)
        program = meta.get("originator") or _OWN_PROGRAMS[0]
        is_timed = meta.get("thread_source") == "automation"
        is_stray = self.actor == "subagent" and name == meta["id"]  # a session of its own
        is_job = is_timed or is_stray or source == "exec" or program == "codex_exec"
        self.sender, self.via = (
            "job" if is_job else "user",
            "" if program in _OWN_PROGRAMS else "app",
        )
        self.split = wrapping.split_typed if program in _TERMINALS else wrapping.split
        remote = str(git.get("repository_url") or "")
        self.session = SessionNews(name, "codex", scripted=is_job, remote=remote)
        self.thread, self.has_items = meta["id"], meta.get("history_mode") == "paginated"
        self.branch, self.folder = str(git.get("branch") or ""), self.visit(meta.get("cwd"))

    def _watch_copy(self, kind: str, item: Json, time: str) -> None:
        """A fork copies its parent's records in one burst. Turn ids tell where that ends."""
        was, turn = self.foreign, str(item.get("turn_id"))
        if was == "guardian":
            return
        if kind == "session_meta" and item["id"] != self.thread:
            self.foreign = "fork"
        elif kind == "task_started" and turn.startswith("external-import-turn-"):
            self.foreign = was or "import"
        elif kind == "task_started" and was == "import":
            self.foreign = ""
        elif was == "fork":
            pause = datetime.fromisoformat(time) - datetime.fromisoformat(self.time)
            is_timed = kind == "task_started" and all(map(_TIMED_ID.match, (turn, self.thread)))
            self.is_old_turn = turn < self.thread if is_timed else self.is_old_turn
            is_late = pause.total_seconds() > (LONG_PAUSE if self.is_old_turn else COPY_PAUSE)
            if is_late or (is_timed and not self.is_old_turn):
                self.foreign = ""
        if was and not self.foreign:
            self.open_calls.clear()
            self.end_turn()
            self.session.interrupted = self.session.title = ""

    def _event(self, kind: str, item: Json) -> None:
        name = item.get("id") or item.get("call_id")
        if kind == "user_message":
            self._prompt(outputs.text_of(item), name)
        elif kind == "agent_message":
            self._say("reply", self.actor, outputs.text_of(item), name)
        elif kind == "Plan":
            self._answer_plan(False)
            plan = self.episode("plan", self.actor, item["text"].strip(), name or self.time, "")
            self.keep(plan._replace(outcome="open"))
            self.plan = None if self.foreign else plan
        elif kind == "exec_command_end":
            self.command_ended(str(name), item)
        elif kind == "patch_apply_end":
            self.patch_ended(str(name), item)
        elif kind == "mcp_tool_call_end":
            self.mcp_call_ended(str(name), item)
        elif kind == "thread_name_updated" and self.actor != "subagent":
            self.session.title = str(item.get("thread_name") or "")
        elif kind == "thread_rolled_back":
            self._roll_back(int(item["num_turns"]))
        elif kind == "task_started":
            self.is_planning = item.get("collaboration_mode_kind") == "plan"
        elif kind in ("turn_aborted", "task_complete"):
            self.end_turn()
            self.session.interrupted = clock.parse(self.time) if kind == "turn_aborted" else ""

    def _prompt(self, message: str, name: str | None) -> None:
        self.turns.append([])
        if self.actor == "subagent":
            return
        request = without_context(message)
        self.session.named.update(_ATTACHED.findall(message.removesuffix(request)))
        # Where a record has no id, its ref rests on this text.
        identity = message.rpartition(REQUEST_HEADINGS[0])[2]
        added, typed = self.split(request)
        lead = _PLAN_LEAD.match(typed)
        is_order = typed == _APPROVAL or bool(self.plan and lead)
        self._answer_plan(is_order or (is_follow_up(typed) and not self.is_planning))
        if is_order:
            self._say("prompt", self.sender, _APPROVAL, name, identity, "approval")
        elif lead:
            self._say("plan", self.sender, typed[lead.end() :], name, identity)
        else:
            beside = f"{name or self.time}/app" if typed else name
            self._say("notice", "app", added, beside, identity)
            self._say("prompt", self.sender, typed, name, identity, self.via)

    def _answer_plan(self, is_approved: bool) -> None:
        if self.plan:
            self.keep(self.plan._replace(outcome="ok" if is_approved else "refused"))
        self.plan = None

    def _roll_back(self, count: int) -> None:
        if self.start and count >= len(self.turns):
            raise NeedsStart
        self.end_turn()
        self._answer_plan(False)
        kept = max(len(self.turns) - count, 1)
        self.set_undone(self.session, self.turns[kept:], True)
        del self.turns[kept:]

    def _response(self, item: Json) -> None:
        kind, name, tool = item["type"], str(item.get("call_id")), str(item.get("name"))
        if kind.endswith("_call_output") and name in self.questions:
            self._answers(name, "".join(outputs.parts(item["output"])))
        elif kind.endswith("_call_output"):
            self.returned(name, outputs.parts(item["output"]))
        elif kind == "local_shell_call" and not self.has_items:
            self.called(name, "shell", item["action"])
        elif kind in ("function_call", "custom_tool_call"):
            self.count_tool(item)
            given = _arguments(item)
            if tool == "update_plan" and given:
                self.planned(name, given)
            elif tool == "request_user_input" and given:
                self.questions[name] = given["questions"]
            elif given and not self.has_items:
                self.called(name, tool, given)

    def _answers(self, name: str, text: str) -> None:
        asked = {one.get("id"): one.get("question", "") for one in self.questions.pop(name)}
        answers = json.loads(text).get("answers") or {} if text.startswith("{") else {}
        said = [f"{asked.get(key, key)} {', '.join(a['answers'])}" for key, a in answers.items()]
        self._say("prompt", self.sender, "\n".join(said), name, via="answer")

    def _say(
        self,
        kind: EpisodeKind,
        actor: str,
        text: str,
        name: str | None = None,
        identity: str = "",
        via: str = "",
    ) -> None:
        if text.strip():  # the older format has no ids, so the time and the text stand in
            part = "" if name else identity or text
            self.keep(
                self.episode(kind, actor, text.strip(), name or self.time, part)._replace(via=via)
            )


def _arguments(item: Json) -> Json:
    """Nothing if the model wrote no JSON, since the client then runs nothing."""
    try:
        return {"input": item["input"]} if "input" in item else dict(json.loads(item["arguments"]))
    except json.JSONDecodeError:
        return {}


READER = CodexReader
