"""Claude Code's transcripts.

A fork copies records with their uuids, so refs are made from those and the copies fall away.
Unknown records are ignored, as are those that repeat the conversation or our own hooks' output.
"""

import re
from dataclasses import replace
from typing import Any

from hitherto import clock
from hitherto.clients.claude import prompts
from hitherto.clients.lines import Json
from hitherto.clients.reader import LinesReader
from hitherto.model import Action, Detail, Episode, EpisodeKind, Outcome, SessionNews, episode_ref
from hitherto.privacy import mentions
from hitherto.redact import Found
from hitherto.work import calls
from hitherto.work.calls import Call, Result

_CORRECTION = "the user said:\n"
_ATTACHED = ("filename", "path")  # of a file or a folder that the client showed the model
_SHOWN = re.compile(r"<(?:ide_|bash-)[^<]*+")  # what an editor has open, and the user's commands
_REFUSALS = (
    *("The user doesn't want to", "Claude requested permissions"),
    *("Permission to use", "Permission for this"),
)
_CUT_SHORT = (
    *("<tool_use_error>Sibling tool call", "<tool_use_error>Cancelled"),
    *("[Request interrupted", "Command running in background"),
)
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("Read", "TaskOutput"), "read"),
    **dict.fromkeys(("Grep", "Glob", "LS", "ToolSearch"), "search"),
}
_NOTES = {
    "ai-title": ("aiTitle", "title"),
    "custom-title": ("customTitle", "custom_title"),
    "pr-link": ("prUrl", "pull_request"),
}


class ClaudeReader(LinesReader):
    def __init__(self) -> None:
        super().__init__()
        self.open_calls: dict[str, Episode] = {}
        self.queued: list[Json] = []  # typed during a turn
        self.delivered: list[Json] = []  # taken from the queue in mid-turn

    @staticmethod
    def recognises(path: str, record: Json) -> bool:
        return "type" in record and ("sessionId" in record or "leafUuid" in record)

    @staticmethod
    def is_bookkeeping(record: Json) -> bool:
        return str(record.get("type")).startswith(("file-history-", "summary"))

    @property
    def settled(self) -> bool:
        return not (self.open_calls or self.queued or self.delivered)

    def feed(self, record: Json) -> None:
        kind = record.get("type")
        if not record.get("sessionId"):
            return
        session = self._session(record)
        if kind == "user":
            self._user(record, session)
        elif kind == "assistant":
            self._assistant(record, session)
        elif kind == "attachment":
            self._attachment(record, session)
        elif kind == "queue-operation":
            self._queue(record)
        elif kind == "system" and record.get("subtype") == "away_summary":
            recap = record["content"].removesuffix("(disable recaps in /config)")
            self._add(record, "summary", "assistant", recap, via="recap")
        elif kind in _NOTES:
            source, field = _NOTES[kind]
            setattr(session, field, str(record.get(source) or ""))

    def _session(self, record: Json) -> SessionNews:
        name, folder = str(record["sessionId"]), record.get("cwd")
        if b"\0" in f"{name}{folder}".encode():  # half a surrogate pair raises here too
            raise ValueError("no session or folder has such a name")
        session = self.sessions.get(name) or self.sessions.setdefault(
            name, SessionNews(name, "claude")
        )
        if folder and isinstance(folder, str) and folder not in session.folders:
            session.folders.append(folder)
        if record.get("promptSource") == "sdk" or record.get("entrypoint") == "sdk-cli":
            session.scripted = True
        return session

    def _user(self, record: Json, session: SessionNews) -> None:
        content = record["message"]["content"]
        for block in _blocks(content, "tool_result"):
            self._result(record, block, session)
        text = _text(content)
        for shown in _SHOWN.findall(text) if self.excluded else ():
            session.named.update(mentions.printed(session, "", shown, self.excluded))
        if not text or record.get("isMeta") or record.get("isSidechain"):
            return
        if record.get("isCompactSummary"):
            self._add(record, "summary", "assistant", text.partition("Summary:\n")[2] or text)
        elif text.startswith("[Request interrupted"):
            session.interrupted = clock.parse(record["timestamp"])
        elif _is_human(record) and (typed := prompts.read(text)):
            self._add(record, typed.kind, "user", typed.text, via=typed.via)
            if not _blocks(content, "tool_result"):  # a new turn: nothing older will be answered
                self.open_calls.clear()
                self.queued.clear()

    def _assistant(self, record: Json, session: SessionNews) -> None:
        message = record["message"]
        if message.get("model") == "<synthetic>":
            return
        self._keep_delivered()
        actor = "subagent" if record.get("isSidechain") else "assistant"
        self._add(record, "reply", actor, _text(message["content"]))
        for block in _blocks(message["content"], "tool_use"):
            tool, arguments = str(block["name"]), block.get("input") or {}
            if call := _call(tool, arguments, session.secrets):
                kind: EpisodeKind = "plan" if tool == "ExitPlanMode" and call.text else "call"
                made = _episode(record, kind, actor, "", tool, part=block["id"])
                made = self.open_calls[block["id"]] = self.started(session, made, call, arguments)
                self.episodes.setdefault(made.ref, made)

    def _result(self, record: Json, block: Json, session: SessionNews) -> None:
        text, detail = _text(block.get("content") or ""), record.get("toolUseResult")
        detail = detail if isinstance(detail, dict) else {}
        outcome = _outcome(text, bool(block.get("is_error")), bool(detail.get("interrupted")))
        if call := self.open_calls.pop(block["tool_use_id"], None):
            if call.via == "TaskCreate" and outcome == "ok":
                number = "".join(re.findall(r"#(\w+)", text)[:1]) or str(detail["task"]["id"])
                call = call._replace(detail=replace(call.detail, todo=number))
            sha = ((detail.get("gitOperation") or {}).get("commit") or {}).get("sha") or ""
            said = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
            self.finish(session, call, Result(text if call.action == "run" else said, outcome, sha))
        if outcome == "refused":
            self._add(record, "prompt", "user", text.partition(_CORRECTION)[2], via="correction")
        elif call and call.via == "AskUserQuestion":
            answers = (detail.get("answers") or {}).items()
            said = "\n".join(f"{question} {answer}" for question, answer in answers)
            self._add(record, "prompt", "user", said, via="answer")

    def _attachment(self, record: Json, session: SessionNews) -> None:
        attached = record["attachment"]
        session.named.update(mentions.paths_among({key: attached.get(key) for key in _ATTACHED}))
        if attached.get("type") != "queued_command":
            return
        self.delivered.clear()  # this version records them properly
        by_user = attached.get("commandMode") == "prompt" and not record.get("isSidechain")
        if by_user and _is_human(attached) and (typed := prompts.read(_text(attached["prompt"]))):
            self._add(record, typed.kind, "user", typed.text, via=typed.via)

    def _queue(self, record: Json) -> None:
        """Older versions keep a message typed in mid-turn nowhere but in the queue's records."""
        operation = record.get("operation")
        if operation == "enqueue":
            self.queued.append(record)
        elif operation == "remove":
            self.delivered += self.queued[:1]
            del self.queued[:1]
        else:  # it starts a turn of its own, or went back to the editor
            del self.queued[: 1 if operation == "dequeue" else None]

    def _keep_delivered(self) -> None:
        while self.delivered:
            record = self.delivered.pop(0)
            typed = prompts.read(_text(record.get("content") or ""))
            if typed and not typed.text.startswith("/"):
                named = {**record, "uuid": f"queued-{record['timestamp']}"}
                self._add(named, typed.kind, "user", typed.text)

    def _add(self, record: Json, kind: EpisodeKind, actor: str, text: str, via: str = "") -> None:
        if text.strip():
            part = via if via in ("correction", "answer") else ""
            episode = _episode(record, kind, actor, text.strip(), via, part)
            self.episodes[episode.ref] = episode


def _episode(
    record: Json, kind: EpisodeKind, actor: str, text: str, via: str, part: str
) -> Episode:
    """One of a record's episodes, of which ``part`` tells which."""
    branch = str(record.get("gitBranch") or "")
    return Episode(
        ref=episode_ref("claude", record["uuid"], part),
        record_id=record["uuid"].encode(errors="replace").decode(),
        session=str(record["sessionId"]),
        time=clock.parse(record["timestamp"]),
        kind=kind,
        actor=actor,
        text=text,
        via=via,
        branch="" if branch == "HEAD" else branch,
    )


def _call(tool: str, given: Json, secrets: Found) -> Call | None:
    path = str(given.get("file_path") or given.get("notebook_path") or "")
    if tool == "Bash":
        return calls.run(
            str(given.get("command", "")), str(given.get("description") or ""), secrets
        )
    if tool in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
        changes = [
            (
                str(e.get("old_string", "")),
                str(e.get("new_string") or e.get("content") or e.get("new_source") or ""),
            )
            for e in given.get("edits") or [given]
        ]
        return calls.edit("write" if tool == "Write" else "edit", path, changes, secrets)
    if tool == "TodoWrite":
        items = [todo for todo in given.get("todos", []) if isinstance(todo, dict)]
        return calls.todos([(str(todo.get("status")), str(todo.get("content"))) for todo in items])
    if tool == "TaskCreate":
        text = f"{given.get('subject', '')}\n{given.get('description', '')}".strip()
        return Call("todo", "", text, Detail(subject=text.partition("\n")[0]))
    if tool == "TaskUpdate":
        number, status = str(given.get("taskId")), given.get("status", "")
        ended = Detail(todo=number if status in ("completed", "deleted") else "")
        return Call("todo", "", f"{number} {status}".strip(), ended)
    if tool == "ExitPlanMode":
        return Call("", text=str(given.get("plan", ""))) if given.get("plan") else Call("other")
    return calls.other(_ACTIONS.get(tool, "other"), tool, path, given)


def _outcome(text: str, is_error: bool, is_interrupted: bool) -> Outcome:
    if is_error and text.startswith(_REFUSALS):
        return "refused"
    if is_interrupted or text.startswith(_CUT_SHORT):
        return "unknown"
    return "failed" if is_error else "ok"


def _is_human(record: Json) -> bool:
    return bool((record.get("origin") or {}).get("kind", "human") == "human")


def _blocks(content: Any, kind: str) -> list[Json]:
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in _blocks(content, "text"))


READER = ClaudeReader
