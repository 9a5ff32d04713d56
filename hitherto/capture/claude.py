"""Claude Code's transcripts.

A fork copies records with their uuids, so refs are made from those and the copies fall away.
Unknown records are ignored, as are those that repeat the conversation or our own hooks' output.
"""

import re
from typing import Any

from hitherto import clock
from hitherto.capture import prompts, touches
from hitherto.capture.lines import Record
from hitherto.capture.reader import Reader
from hitherto.model import Episode, EpisodeKind, Session, episode_ref
from hitherto.work import calls

_CORRECTION = "the user said:\n"
_ATTACHED = ("filename", "path")  # of a file or a folder that the client showed the model
_SHOWN = re.compile(r"<(?:ide_|bash-)[^<]*+")  # what an editor has open, and the user's commands
_NOTES = {
    "ai-title": ("aiTitle", "title"),
    "custom-title": ("customTitle", "custom_title"),
    "pr-link": ("prUrl", "pull_request"),
}


class ClaudeReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self.open_calls: dict[str, Episode] = {}
        self.queued: list[Record] = []  # typed during a turn
        self.delivered: list[Record] = []  # taken from the queue in mid-turn

    @staticmethod
    def recognises(record: Record) -> bool:
        return "type" in record and ("sessionId" in record or "leafUuid" in record)

    @staticmethod
    def is_bookkeeping(record: Record) -> bool:
        """A transcript may hold nothing else, and then names no session."""
        return str(record.get("type")).startswith(("file-history-", "summary"))

    @property
    def settled(self) -> bool:
        return not (self.open_calls or self.queued or self.delivered)

    def feed(self, record: Record) -> None:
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

    def _session(self, record: Record) -> Session:
        name, folder = str(record["sessionId"]), record.get("cwd")
        if b"\0" in f"{name}{folder}".encode():  # half a surrogate pair raises here too
            raise ValueError("no session or folder has such a name")
        session = self.sessions.get(name) or self.sessions.setdefault(name, Session(name, "claude"))
        if folder and isinstance(folder, str) and folder not in session.folders:
            session.folders.append(folder)
        if record.get("promptSource") == "sdk" or record.get("entrypoint") == "sdk-cli":
            session.scripted = True
        return session

    def _user(self, record: Record, session: Session) -> None:
        content = record["message"]["content"]
        for block in _blocks(content, "tool_result"):
            self._result(record, block, session)
        text = _text(content)
        for shown in _SHOWN.findall(text) if self.excluded else ():
            session.named.update(touches.printed(session, "", shown, self.excluded))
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

    def _assistant(self, record: Record, session: Session) -> None:
        message = record["message"]
        if message.get("model") == "<synthetic>":
            return
        self._keep_delivered()
        actor = "subagent" if record.get("isSidechain") else "assistant"
        self._add(record, "reply", actor, _text(message["content"]))
        for block in _blocks(message["content"], "tool_use"):
            arguments = block.get("input") or {}
            if not (tool := calls.name(str(block["name"]), arguments)):
                continue
            path, text = calls.describe(tool, arguments, session.secrets)
            kind: EpisodeKind = "plan" if tool == "ExitPlanMode" and text else "call"
            made = _episode(record, kind, actor, text, tool, part=block["id"])
            call = made._replace(path=path, outcome="open")
            session.named.update(calls.paths_in(arguments))
            self.episodes.setdefault(call.ref, call)
            self.open_calls[block["id"]] = call

    def _result(self, record: Record, block: Record, session: Session) -> None:
        detail = record.get("toolUseResult")
        result = calls.Result(
            _text(block.get("content") or ""),
            bool(block.get("is_error")),
            detail if isinstance(detail, dict) else {},
        )
        call = self.open_calls.pop(block["tool_use_id"], None)
        if call:
            self.episodes[call.ref] = self.finished(session, call, result)
        if result.is_error and result.text.startswith(calls.REFUSALS):
            said = result.text.partition(_CORRECTION)[2]
            self._add(record, "prompt", "user", said, via="correction")
        elif call and call.via == "AskUserQuestion":
            answers = (result.detail.get("answers") or {}).items()
            said = "\n".join(f"{question} {answer}" for question, answer in answers)
            self._add(record, "prompt", "user", said, via="answer")

    def _attachment(self, record: Record, session: Session) -> None:
        attached = record["attachment"]
        session.named.update(calls.paths_in({key: attached.get(key) for key in _ATTACHED}))
        if attached.get("type") != "queued_command":
            return
        self.delivered.clear()  # this version records them properly
        by_user = attached.get("commandMode") == "prompt" and not record.get("isSidechain")
        if by_user and _is_human(attached) and (typed := prompts.read(_text(attached["prompt"]))):
            self._add(record, typed.kind, "user", typed.text, via=typed.via)

    def _queue(self, record: Record) -> None:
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

    def _add(self, record: Record, kind: EpisodeKind, actor: str, text: str, via: str = "") -> None:
        if text.strip():
            part = via if via in ("correction", "answer") else ""
            episode = _episode(record, kind, actor, text.strip(), via, part)
            self.episodes[episode.ref] = episode


def _episode(
    record: Record, kind: EpisodeKind, actor: str, text: str, via: str, part: str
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


def _is_human(record: Record) -> bool:
    return bool((record.get("origin") or {}).get("kind", "human") == "human")


def _blocks(content: Any, kind: str) -> list[Record]:
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in _blocks(content, "text"))
