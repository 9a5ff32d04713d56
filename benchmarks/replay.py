"""The hints of a real history, replayed in order with only the past in the store and in git.

It prints each hint beside its task, for a model to label, and then the counts.

Usage: .venv/bin/python benchmarks/replay.py HISTORY    (a folder of corpus/histories)
"""

import json
import subprocess
import sys
import tarfile
from collections import Counter, deque
from pathlib import Path

from common import CORPUS, hitherto, hook, records, scratch_home

from hitherto import clock
from hitherto.api.import_ import import_history
from hitherto.hooks.moments.rule import REQUEST
from hitherto.model import Episode
from hitherto.store import db as store
from hitherto.store import episodes, sessions
from hitherto.work import files

RUBRIC = """\
Each item below shows a task that a developer gave a coding agent, and a hint that a memory tool put
in front of the agent at that moment, from earlier sessions or commits of the same project. The
agent can read all of the project's code, but knows nothing of earlier sessions. Label each hint:
- useful: it tells something that the task needs and that the code does not show.
- topic: it is on the same subject, but the task does not need it, or the code shows it anyway.
- noise: it is about something else, or would mislead.
"""


class Past:
    """The transcripts and the repository, which grow with the time."""

    def __init__(self, home: Path, whole: Path, log: Path) -> None:
        self.repository, self.copies = home / "project", home / "transcripts"
        self.copies.mkdir()
        subprocess.check_call(
            [sys.executable, CORPUS.parent / "tools/gitlog.py", log, self.repository]
        )
        listed = self.git("log", "--reverse", "--format=%ct %H").splitlines()
        self.commits = deque((clock.from_unix(int(line[:-41])), line[-40:]) for line in listed)
        self.git("reset", "--hard", self.commits[0][1])
        self.unread = {path.name: deque(records(path)) for path in whole.glob("*.jsonl")}

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", "-C", self.repository, *arguments], text=True)

    def advance(self, time: str) -> None:
        reached = []
        while self.commits and self.commits[0][0] < time:
            reached.append(self.commits.popleft()[1])
        if reached:
            self.git("reset", "--hard", reached[-1])
        for name, left in self.unread.items():
            news = []
            while left and left[0].get("timestamp", "") < time:
                news.append(left.popleft())
            with (self.copies / name).open("a") as file:
                file.writelines(json.dumps(record) + "\n" for record in news)
            if any("timestamp" in record for record in news):
                import_history(self.copies / name, project=self.repository)


def happenings(whole: Path) -> list[tuple[Episode, str]]:
    """The episodes that fire a hook, in order, each with its session's folder."""
    with scratch_home() as home:
        import_history(whole, project=home)
        with store.connect() as db:
            found = [
                (e, s.folder) for s in sessions.find(db) for e in episodes.of_session(db, s.id)
            ]
    own = [pair for pair in found if pair[0].actor != "subagent"]
    return sorted(own, key=lambda pair: pair[0].time)


def payload(episode: Episode, folder: str, repository: Path) -> tuple[str, dict]:
    if episode.kind in ("prompt", "plan") and episode.via in ("", "slash"):
        return "UserPromptSubmit", {"prompt": episode.text}
    if episode.action == "read":
        given = {"file_path": str(repository / episode.path)}
        return "PostToolUse", {"tool_name": "Read", "tool_input": given}
    if episode.action != "run" or not (episode.output or files.printed(episode.text)):
        return "", {}
    given = {"command": episode.text.replace(folder, str(repository))}
    call = {"tool_name": "Bash", "tool_input": given}
    if episode.outcome == "failed":
        return "PostToolUseFailure", call | {"error": episode.output}
    return "PostToolUse", call | {"tool_response": {"stdout": episode.output}}


def replay(home: Path, past: Past, happened: list[tuple[Episode, str]]) -> None:
    counts, spent = Counter[str](), Counter[str]()
    asked: dict[str, list[str]] = {}
    replies: dict[str, str] = {}
    speaking = ""
    for episode, folder in happened:
        ids = {"session_id": episode.session, "cwd": str(past.repository)}
        event, fields = payload(episode, folder, past.repository)
        if event == "UserPromptSubmit":
            if episode.session != speaking:  # a session is not told its own work anyway
                past.advance(episode.time)
            speaking = episode.session
            if episode.session not in asked:
                hook(home, "SessionStart", source="startup", **ids)
            before = f"AGENT HAD JUST SAID: {replies.get(episode.session, '')[-300:]!r}"
            asked.setdefault(episode.session, []).append(f"{before}\nTASK: {episode.text[:1200]!r}")
        elif episode.kind == "reply":
            replies[episode.session] = episode.text
        counts[event] += 1
        if event and (text := hook(home, event, **ids, **fields)[1].replace(REQUEST, "").strip()):
            counts.update([f"{event} spoke", "hints"])
            spent[episode.session] += len(text)
            tasks = asked.get(episode.session, [""])
            print(f"\n===== {counts['hints']} ({episode.time[:10]}, {event})")
            print(f"SESSION BEGAN WITH: {tasks[0].partition('TASK: ')[2][:200]}\n{tasks[-1]}")
            print(
                f"CALL: {episode.all_text[:500]!r}\n" * (episode.kind == "call") + f"HINT:\n{text}"
            )
    print()
    for event in ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure"):
        print(f"{event}: a hint on {counts[f'{event} spoke']} of {counts[event]}")
    most = max(spent.values(), default=0)
    print(f"characters in a session: {spent.total() // len(asked)} on average, {most} at most")


if __name__ == "__main__":
    history = CORPUS / "histories" / Path(sys.argv[1]).name
    with scratch_home() as scratch:
        with tarfile.open(history / "sessions.tar.xz") as archive:
            archive.extractall(scratch / "whole", filter="data")
        in_order = happenings(scratch / "whole")
        hitherto("install", "--yes", "--no-cron")
        print(RUBRIC)
        replay(scratch, Past(scratch, scratch / "whole", history / "commits.jsonl"), in_order)
