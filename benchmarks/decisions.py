"""Whether an old decision reaches the model before its first edit, on the tasks of sde-bench.

Each task gets a store of its own, a repository, and the decoy chats with its own among them.

Usage: .venv/bin/python benchmarks/decisions.py [--show] [NAME ...]
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from common import CORPUS, hitherto, hook, records, scratch_home

from hitherto.api.import_ import import_history
from hitherto.clients.claude.script import Transcript

FOLDER = CORPUS / "decisions"
START = datetime(2026, 3, 1, tzinfo=UTC)
ENOUGH = 0.75  # of the rule's words


def told(home: Path, task: dict, chats: list[list[dict]]) -> str:
    """What the hooks say on the task's prompt and on the read of its file."""
    own = Path(tempfile.mkdtemp(dir=home))
    os.environ["HITHERTO_HOME"] = str(own / "memory")
    repository, log = own / "project", own / "commits.jsonl"
    commits = records(FOLDER / "commits.jsonl") + task["commits"]
    log.write_text("".join(json.dumps(commit) + "\n" for commit in commits))
    subprocess.check_call([sys.executable, CORPUS.parent / "tools/gitlog.py", log, repository])
    past = [decoy["turns"] for decoy in records(FOLDER / "decoys.jsonl")]
    for place, chat in enumerate(chats, 1):
        past.insert(45 * place, chat)
    for day, chat in enumerate(past):
        time = (START + timedelta(days=day)).isoformat()
        session = Transcript(own / "chats", repository, at=time)
        for turn in chat:
            (session.user if turn["role"] == "user" else session.reply)(turn["text"])
    import_history(own / "chats")
    import_history(source="git", project=repository)
    ids = {"session_id": "task", "cwd": str(repository)}
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repository / task["file"])}}
    hook(home, "SessionStart", source="startup", **ids)
    hints = hook(home, "UserPromptSubmit", prompt=task["prompt"], **ids)[1]
    return "\n".join(filter(None, [hints, hook(home, "PostToolUse", **ids, **read)[1]]))


def share_of(rule: str, text: str) -> float:
    wanted, found = (set(re.findall(r"[a-z0-9]+", one.lower())) for one in (rule, text))
    return len(wanted & found) / len(wanted)


def main(home: Path, names: list[str], show: bool) -> None:
    tasks = [task for task in records(FOLDER / "tasks.jsonl") if task["name"] in names or not names]
    shares, sizes, spoke = [], [], []
    for task in tasks:
        text = told(home, task, task["chats"])
        shares.append(share_of(task["rule"], text))
        sizes.append(len(text))
        print(f"{task['name']:<24} {shares[-1]:4.0%} of the rule's words, {len(text)} characters")
        if show:
            print(f"Rule: {task['rule']}\n{text}\n")
        if task["chats"]:
            spoke.append(bool(told(home, task, [])))
    met = sum(share >= ENOUGH for share in shares)
    print(f"by words, the rule arrives on {met} of {len(tasks)} tasks")
    print(f"characters on average: {statistics.mean(sizes):.0f}")
    print(f"without their chats, a hint speaks on {sum(spoke)} of {len(spoke)}")


if __name__ == "__main__":
    with scratch_home() as scratch:
        hitherto("install", "--yes", "--no-cron")
        main(scratch, [name for name in sys.argv[1:] if name != "--show"], "--show" in sys.argv)
