"""Claude Code's transcripts.

A fork copies records with their uuids, so refs are made from those and the copies fall away.
Records that repeat the conversation or our own hooks' output are ignored.
"""

import re
from dataclasses import replace
from typing import Any

from hitherto import clock
from hitherto.clients.claude import prompts, tools
from hitherto.clients.lines import Json
from hitherto.clients.reader import LinesReader, NeedsStart, check_name
from hitherto.model import Episode, EpisodeKind, Outcome, SessionNews, episode_ref
from hitherto.privacy import mentions
from hitherto.text import encodable
from hitherto.work import calls
from hitherto.work.calls import Result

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
_NOTES = {
    "ai-title": ("aiTitle", "title"),
    "custom-title": ("customTitle", "custom_title"),
    "pr-link": ("prUrl", "pull_request"),
}
_RECORDS = {"user", "assistant", "attachment", "system", "queue-operation", "summary", *_NOTES}
# How the types begin that tell nothing of the work.
_BOOKKEEPING = (
    *("progress", "last-prompt", "permission-mode", "mode", "file-history-", "api-request"),
    *("agent-", "bridge-session", "atis-latch", "tools-used", "cost-state", "call-started"),
)


class ClaudeReader(LinesReader):
    def begin(self) -> None:
        super().begin()
        self.has_typed = False
        self.turn_of: dict[str, int] = {}  # by uuid, the turn from which a record descends
        self.rewound: set[int] = set()  # turns
        self.is_shared = False  # two terminals write to it, so a branch is no rewind
        self.open_calls: dict[str, Episode] = {}
        self.queued: list[Json] = []  # typed during a turn
        self.delivered: list[Json] = []  # taken from the queue in mid-turn

    @staticmethod
    def recognises(record: Json) -> bool:
        return "type" in record and ("sessionId" in record or "leafUuid" in record)

    @staticmethod
    def is_bookkeeping(record: Json) -> bool:
        return str(record.get("type")).startswith(("file-history-", "summary"))

    @property
    def settled(self) -> bool:
        return not (self.open_calls or self.queued or self.delivered)

    def feed(self, record: Json) -> None:
        kind = record.get("type")
        self.count(str(kind), kind in _RECORDS or str(kind).startswith(_BOOKKEEPING))
        if not record.get("sessionId"):
            return
        session = self._session(record)
        is_repeated = record.get("uuid") in self.turn_of
        self._follow(record)
        if kind == "user":
            self._user(record, session, is_repeated)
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
        check_name(f"{name}{folder}")
        session = self.sessions.get(name) or self.sessions.setdefault(
            name, SessionNews(name, "claude")
        )
        if folder and isinstance(folder, str) and folder not in session.folders:
            session.folders.append(folder)
        if prompts.is_headless(record) and not self.has_typed:
            session.scripted = True
        return session

    def _follow(self, record: Json) -> None:
        """Note the turn that a record continues. It is -1 for one before the last one read."""
        name, parent = record.get("uuid"), record.get("parentUuid")
        if not name or record.get("isSidechain"):
            return
        if name in self.turn_of:
            self.turn = self.turn_of[name]
            return
        is_earlier = self.start and parent and self.last_id not in ("", parent)
        self.turn_of[name] = self.turn_of.get(parent or "", -1 if is_earlier else self._last_turn)
        self.turn = self.turn_of[name]
        if self.turn == self._last_turn:  # so that a later read sees a branch as one
            self._reach(name)

    def _reach(self, name: object) -> None:
        self.last_id = str(name) if str(name).isascii() else ""

    @property
    def _last_turn(self) -> int:
        return len(self.turns) - 1

    def _open_turn(self, record: Json, session: SessionNews) -> None:
        """A prompt that continues an earlier turn than the last has rewound those in between."""
        continued = self.turn_of.get(record["uuid"], self._last_turn)
        if continued < 0:
            raise NeedsStart
        if continued in self.rewound:
            self.set_undone(session, [self.turns[turn] for turn in self.rewound], False)
            self.is_shared, self.rewound = True, set()
        elif not self.is_shared:
            self.set_undone(session, self.turns[continued + 1 :], True)
            self.rewound.update(range(continued + 1, len(self.turns)))
        self.turns.append([])
        self.turn = self.turn_of[record["uuid"]] = self._last_turn
        self._reach(record["uuid"])
        self.open_calls.clear()  # nothing older will be answered
        self.queued.clear()

    def _user(self, record: Json, session: SessionNews, is_repeated: bool) -> None:
        content = record["message"]["content"]
        for block in (results := _blocks(content, "tool_result")):
            self._result(record, block, session)
        text = _text(content)
        for shown in _SHOWN.findall(text) if self.excluded else ():
            session.named.update(mentions.printed(session, "", shown, self.excluded))
        if not text or record.get("isSidechain") or is_repeated:
            return
        if record.get("isCompactSummary"):
            self._add(record, "summary", "assistant", text.partition("Summary:\n")[2] or text)
        elif text.startswith("[Request interrupted"):
            session.interrupted = clock.parse(record["timestamp"])
        elif text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
            self._own_command(record, session, text)
        elif said := prompts.parts(text, record):
            if not results and said[-1].kind != "notice":
                self._open_turn(record, session)
            self._say(record, session, said)

    def _own_command(self, record: Json, session: SessionNews, text: str) -> None:
        """A command that the user ran with `!`. The client does not record its exit code."""
        command, errors = (prompts.element(text, f"bash-{part}") for part in ("input", "stderr"))
        if command and (call := calls.run(command, "", session.secrets, _folder(record))):
            made = _episode(record, "call", "user", "", "Bash", part="")
            self.open_calls["!"] = self.started(session, made, call, {"command": command})
            self.keep(self.open_calls["!"])
        has_output = "<bash-stdout>" in text or "<bash-stderr>" in text
        if has_output and (ran := self.open_calls.pop("!", None)):
            printed = f"{prompts.element(text, 'bash-stdout')}\n{errors}"
            self.finish(session, ran, Result(printed, "unknown" if errors else "ok"))

    def _say(self, record: Json, session: SessionNews, said: list[prompts.Said]) -> None:
        """The last of a record's parts has the record's own ref."""
        for one in said:
            part = "" if one is said[-1] else one.actor
            self.keep(_episode(record, one.kind, one.actor, one.text, one.via, part))
            self.has_typed |= one.actor in ("user", "channel")
        session.scripted = not self.has_typed and (session.scripted or said[-1].actor != "app")

    def _assistant(self, record: Json, session: SessionNews) -> None:
        message = record["message"]
        if message.get("model") == "<synthetic>":
            return
        self._keep_delivered(session, record)
        actor = "subagent" if record.get("isSidechain") else "assistant"
        self._add(record, "reply", actor, _text(message["content"]))
        for block in _blocks(message["content"], "tool_use"):
            tool, arguments = str(block["name"]), block.get("input") or {}
            self.count(tool, tools.is_known(tool))
            if call := tools.call(tool, arguments, session.secrets, _folder(record)):
                kind: EpisodeKind = "plan" if tool == "ExitPlanMode" and call.text else "call"
                made = _episode(record, kind, actor, "", tool, part=block["id"])
                made = self.open_calls[block["id"]] = self.started(session, made, call, arguments)
                self.keep(self.episodes.get(made.ref, made))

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
        actor = "job" if prompts.is_headless(record) and not self.has_typed else "user"
        if outcome == "refused":
            self._add(record, "prompt", actor, text.partition(_CORRECTION)[2], via="correction")
        elif call and call.via == "AskUserQuestion":
            answers = (detail.get("answers") or {}).items()
            said = "\n".join(f"{question} {answer}" for question, answer in answers)
            self._add(record, "prompt", actor, said, via="answer")

    def _attachment(self, record: Json, session: SessionNews) -> None:
        attached = record["attachment"]
        session.named.update(mentions.paths_among({key: attached.get(key) for key in _ATTACHED}))
        if attached.get("type") != "queued_command":
            return
        self.delivered.clear()  # this version records them properly
        if attached.get("commandMode") == "prompt" and not record.get("isSidechain"):
            marks = {"entrypoint": record.get("entrypoint"), **attached}
            if said := prompts.parts(_text(attached["prompt"]), marks):
                self._say(record, session, said)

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

    def _keep_delivered(self, session: SessionNews, reply: Json) -> None:
        """The queue's records name no sender, and the client queues notices of its own too."""
        while self.delivered:
            record = self.delivered.pop(0)
            marks = {"entrypoint": reply.get("entrypoint")}
            said = prompts.parts(_text(record.get("content") or ""), marks)
            if said and said[-1].actor != "app" and not said[-1].text.startswith("/"):
                self._say({**record, "uuid": f"queued-{record['timestamp']}"}, session, said)

    def _add(self, record: Json, kind: EpisodeKind, actor: str, text: str, via: str = "") -> None:
        if text.strip():
            part = via if via in ("correction", "answer") else ""
            self.keep(_episode(record, kind, actor, text.strip(), via, part))


def _episode(
    record: Json, kind: EpisodeKind, actor: str, text: str, via: str, part: str
) -> Episode:
    """One of a record's episodes, of which ``part`` tells which."""
    branch = str(record.get("gitBranch") or "")
    return Episode(
        ref=episode_ref("claude", record["uuid"], part),
        record_id=encodable(record["uuid"]),
        session=str(record["sessionId"]),
        time=clock.parse(record["timestamp"]),
        kind=kind,
        actor=actor,
        text=text,
        via=via,
        branch="" if branch == "HEAD" else branch,
    )


def _outcome(text: str, is_error: bool, is_interrupted: bool) -> Outcome:
    if is_error and text.startswith(_REFUSALS):
        return "refused"
    if is_interrupted or text.startswith(_CUT_SHORT):
        return "unknown"
    return "failed" if is_error else "ok"


def _folder(record: Json) -> str:
    return str(record.get("cwd") or "")


def _blocks(content: Any, kind: str) -> list[Json]:
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in _blocks(content, "text"))


READER = ClaudeReader
