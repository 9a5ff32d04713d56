"""Time each hook, exactly as installed, as a multiple of `python -I -S -c pass`.

The store holds one real project and, as padding, lines of the corpus's replies in random order.
So its words are as common as in real work, and as common as they can be in prompts about it.

Usage: .venv/bin/python benchmarks/hooks.py [EPISODES ...]
"""

import json
import random
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import labels
from common import BARE_PYTHON, CORPUS, hitherto, hook, median_and_p95, records, scratch_home, timed

from hitherto.system import locks

RUNS = 60
BASELINE = [*BARE_PYTHON, "-c", "pass"]
PROJECT = "PackmindHub+context-evaluator"
FAILURE = {
    "tool_name": "Bash",
    "tool_input": {"command": "bun run lint"},
    "error": "Exit code 1\n× Formatter would have printed the following content:",
}


def said(role: str) -> list[str]:
    """What one side said in the corpus."""
    found = []
    for transcript in sorted(CORPUS.glob("claude-transcripts/*/*.jsonl")):
        for record in records(transcript):
            content = record["message"]["content"] if record["type"] == role else []
            blocks = [{"text": content}] if isinstance(content, str) else content
            found += [b["text"] for b in blocks if b.get("text") and not record.get("isMeta")]
    return [text for text in found if not text.startswith(("<", "["))]


def write_padding(path: Path, episodes: int) -> Path:
    chance = random.Random(1)
    lines = [line for reply in said("assistant") for line in reply.splitlines() if len(line) > 30]
    start = datetime(2025, 1, 1, tzinfo=UTC)
    with path.open("w") as file:
        for number in range(episodes):
            row = {
                "id": number,
                "session": number // 50,
                "time": (start + timedelta(minutes=number)).isoformat(),
                "actor": "assistant" if number % 2 else "user",
                "text": chance.choice(lines),
            }
            print(json.dumps(row), file=file)
    return path


def cases(project: Path) -> list[tuple[str, str, list[dict]]]:
    prompts = random.Random(2).sample(said("user"), RUNS)
    questions = [question.text for question in labels.coding()[1]]
    output = "a line of output\n" * 200
    run = {"tool_name": "Bash", "tool_input": {"command": "git log | head"}}

    def reads(path: str) -> list[dict]:
        given = {"file_path": str(project / path)}
        return [{"tool_name": "Read", "tool_input": given, "tool_response": output}] * RUNS

    return [
        ("PostToolUse", "a command", [run | {"tool_response": {"stdout": output}}] * RUNS),
        ("PostToolUse", "a read", reads("app.py")),
        ("PostToolUse", "a read with a hint", reads("db/schema.sql")),
        ("SessionStart", "", [{"source": "startup"}] * RUNS),
        ("UserPromptSubmit", "real prompts", [{"prompt": text} for text in prompts]),
        ("UserPromptSubmit", "questions", [{"prompt": text} for text in questions]),
        ("PostToolUseFailure", "", [FAILURE] * RUNS),
        ("SubagentStart", "", [{"agent_id": "one"}] * RUNS),
        ("Stop", "", [{}] * 20),
        ("SessionEnd", "", [{}] * 20),
    ]


def measure(home: Path, episodes: int) -> None:
    project = home / "project"
    project.mkdir()
    hitherto("install", "--yes", "--no-cron")
    real = hitherto("import", CORPUS / "claude-transcripts" / PROJECT, "--project", project)
    padding = write_padding(home / "padding.jsonl", episodes - real["added"])
    hitherto("import", padding, "--project", project)
    hitherto("remember", "db/schema.sql is generated", "--project", project)
    hitherto("remember", "Use bun, never npm", "--kind", "feedback", "--project", project)
    transcript = str(home / ".claude/projects/project/new.jsonl")
    for event, variant, payloads in cases(project):
        baseline, times, spoke = [], [], 0
        for number, fields in enumerate(payloads):  # in turns, so a busy machine slows both alike
            name = f"{event}-{variant}-{number}".replace(" ", "-")
            ids = {"session_id": name, "transcript_path": transcript}
            if event == "PostToolUse":  # which notes the files that have something to say
                hook(home, "UserPromptSubmit", cwd=str(project), **ids, prompt="go on")
            baseline.append(timed(BASELINE)[0])
            seconds, context = hook(home, event, cwd=str(project), **ids, **fields)
            times.append(seconds)
            spoke += bool(context)
            if event in ("Stop", "SessionEnd"):
                wait_for_worker()
        median, p95 = (seconds / median_and_p95(baseline)[0] for seconds in median_and_p95(times))
        name = f"{event} {variant}"
        print(
            f"{episodes:>8,} {name:<30} {median:5.2f}x  p95 {p95:5.2f}x  spoke {spoke}/{len(times)}"
        )


def wait_for_worker() -> None:
    time.sleep(0.5)
    with locks.held("worker", patience=60):
        pass


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or ["1000", "10000", "100000"]):
        with scratch_home() as folder:
            measure(folder, size)
