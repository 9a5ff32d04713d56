"""Time the hooks, the reading commands and the worker, in multiples of `python -I -S -c pass`.

All run exactly as installed. The store holds one real project and, as padding, lines of the
corpus's replies in random order. So its words are as common as in real work, and as common as they
can be in prompts about it. It has a memory for each 100 episodes. Needs Linux.

Usage: .venv/bin/python benchmarks/hooks.py [--keep FOLDER] [--only WORD] [--runs N] [EPISODES ...]
"""

import argparse
import ctypes
import json
import math
import random
import resource
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

import labels
from common import BARE_PYTHON, CORPUS, hitherto, hook, median_and_p95, records, scratch_home, timed
from growth import ADOPT_ORPHANS, other_tools_store, processor_time

from hitherto.agents import hearing
from hitherto.store import db as store
from hitherto.store import projects, state
from hitherto.system import paths

RUNS = 60
IMPORTED = 100_000  # episodes of padding
BASELINE = [*BARE_PYTHON, "-c", "pass"]
PROJECT = "PackmindHub+context-evaluator"
PROFILE = ".claude/projects/project"
FAILURE = {
    "tool_name": "Bash",
    "tool_input": {"command": "bun run lint"},
    "error": "Exit code 1\n× Formatter would have printed the following content:",
}

Run = Callable[[], tuple[float, object]]  # gives its time and its output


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
        ("SessionEnd", "", [{}] * 20),
    ]


def fill(home: Path, episodes: int) -> None:
    project = home / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    real = hitherto("import", CORPUS / "claude-transcripts" / PROJECT, "--project", project)
    other_tools_store(home / "memory.db", episodes // 100)
    hitherto("import", home / "memory.db", "--project", project)
    pad(project, episodes - real["added"])
    hitherto("remember", "db/schema.sql is generated", "--project", project)
    hitherto("remember", "Use bun, never npm", "--kind", "feedback", "--project", project)


def pad(project: Path, episodes: int) -> None:
    """Past a size, what was imported is copied in SQL, which is ten times as quick."""
    copies = math.ceil(episodes / IMPORTED)
    padding = write_padding(project.parent / "padding.jsonl", episodes // copies)
    (settings := Path(paths.config())).write_text("agents.consolidate = false")  # it is slow too
    hitherto("import", padding, "--project", project)
    with store.connect() as db, db.writing():
        sql = "SELECT max(id) FROM sessions WHERE client = 'plain'"
        own, size = f"BETWEEN {db.number(sql.replace('max', 'min'))} AND {db.number(sql)}", 100_000
        first = db.number(f"SELECT min(id) FROM episodes WHERE session_id {own}")
        for n in range(1, copies):
            moved = {
                "id": f"id + {n * (episodes // copies)}",
                "session_id": f"session_id + {n * size}",
            }
            copy(db, "sessions", f"id {own}", id=f"id + {n * size}", name=f"name || '-{n}'")
            copy(
                db, "episodes", f"session_id {own}", **moved, ref="'e' || lower(hex(randomblob(6)))"
            )
            copy(db, "conclusions", f"session_id {own}", **moved | {"id": "NULL"})
            db.run(f"""
                INSERT INTO search (rowid, focus, context) SELECT row{moved["id"]}, focus, context
                FROM search WHERE rowid >= {first} AND rowid < {first + episodes // copies}
            """)
        last = db.text("SELECT ref FROM episodes ORDER BY id DESC LIMIT 1")
        state.put(db, "seen", last, of=f"{hearing.NAME}:{first // projects.FIRST_EPISODE}")
    settings.unlink()
    padding.unlink()


def copy(db: store.Store, table: str, where: str, **changed: str) -> None:
    names = db.column("SELECT name FROM pragma_table_info(?)", table)
    values = ", ".join(changed.get(name, name) for name in names)
    db.run(f"INSERT INTO {table} ({', '.join(names)}) SELECT {values} FROM {table} WHERE {where}")


def of_hook(home: Path, event: str, payloads: list[dict]) -> Iterator[Run]:
    place = {"cwd": str(home / "project"), "transcript_path": str(home / PROFILE / "new.jsonl")}
    for fields in payloads:
        ids = {"session_id": str(uuid.uuid4()), **place}
        if event == "PostToolUse":  # which notes the files that have something to say
            hook(home, "UserPromptSubmit", **ids, prompt="go on")
        yield partial(hook, home, event, **ids, **fields)


def of_command(home: Path, variants: list[list[str]]) -> Iterator[Run]:
    launcher, project = str(home / ".hitherto/bin/hitherto"), str(home / "project")
    return (partial(timed, [launcher, *words, "--project", project]) for words in variants)


def of_turns(home: Path, wants_first: bool) -> Iterator[Run]:
    """Stop after the first or the later turns of real sessions, told as if they ran now."""
    (home / PROFILE).mkdir(parents=True, exist_ok=True)
    project, sources = str(home / "project"), CORPUS / "claude-transcripts" / PROJECT
    for source in sorted(sources.glob("*.jsonl")):
        session, past = str(uuid.uuid4()), records(source)
        folder, path = (
            next(r["cwd"] for r in past if "cwd" in r),
            home / PROFILE / f"{session}.jsonl",
        )
        starts = [n for n, r in enumerate(past) if r["type"] == "user" and "toolUseResult" not in r]
        for first, end in pairwise([0, *starts[1:], len(past)]):
            if any(record["type"] == "assistant" for record in past[first:end]):
                turn = "".join(f"{json.dumps(as_now(r, session))}\n" for r in past[first:end])
                processor_time()  # or an earlier worker would take this turn along
                is_first = not path.exists()
                with path.open("a") as file:
                    file.write(turn.replace(folder, project).replace("toolu_", session))
                ids = {"session_id": session, "transcript_path": str(path), "cwd": project}
                if is_first == wants_first:
                    yield partial(hook, home, "Stop", **ids)
                else:
                    hook(home, "Stop", **ids)
        hook(home, "SessionEnd", session_id=session, cwd=project)


def as_now(record: dict, session: str) -> dict:
    ids = {key: f"{session}{record[key]}" for key in ("uuid", "parentUuid") if record.get(key)}
    return record | ids | {"sessionId": session, "timestamp": datetime.now(UTC).isoformat()}


def work(home: Path) -> dict[str, Iterator[Run]]:
    questions = [question.text for question in labels.coding()[1]]
    hooks = {
        f"{event} {variant}": of_hook(home, event, payloads)
        for event, variant, payloads in cases(home / "project")
    }
    commands = {name: of_command(home, [[name]] * 20) for name in ("sessions", "list", "briefing")}
    recall = of_command(home, [["recall", question] for question in questions])
    turns = {
        "Stop, a later turn": of_turns(home, False),
        "Stop, a first turn": of_turns(home, True),
    }
    return hooks | {"recall": recall, **commands, **turns}


class Cost(NamedTuple):
    seconds: float
    processor: float
    background: float  # the processor time of what it left running
    spoke: bool


def cost(run: Run) -> Cost:
    before = processor_time()
    seconds, output = run()
    ended = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return Cost(seconds, ended - before, processor_time() - ended, bool(output))


def report(name: str, runs: Iterator[Run]) -> None:
    # In turns, so that a busy machine slows both alike.
    bare, costs = zip(*((cost(partial(timed, BASELINE)), cost(run)) for run in runs), strict=True)
    unit, usual = (Cost(*map(median, zip(*some, strict=True))) for some in (bare, costs))
    slow = median_and_p95([one.seconds for one in costs])[1]
    line = f"{name:<42} {usual.seconds / unit.seconds:5.2f}x  p95 {slow / unit.seconds:5.2f}x"
    line += f"  processor {usual.processor / unit.processor:5.2f}x"
    line += f"  spoke {sum(one.spoke for one in costs)}/{len(costs)}"
    line += f"  worker {usual.background / unit.processor:.1f}x" if usual.background else ""
    print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("episodes", nargs="*", type=int, default=[100_000])
    parser.add_argument("--keep", type=Path, help="Build the stores here, and use them again.")
    parser.add_argument("--only", default="", help="Only the cases with this in their names.")
    parser.add_argument("--runs", type=int, default=RUNS)
    asked = parser.parse_args()
    ctypes.CDLL(None).prctl(ADOPT_ORPHANS, 1)  # so that we can wait for a detached worker
    for size in asked.episodes:
        with scratch_home(asked.keep and asked.keep / str(size)) as home:
            install = ["-m", "hitherto", "install", "--yes", "--no-cron", "--no-import"]
            subprocess.run([sys.executable, *install], check=True, capture_output=True)
            if not (home / "project").exists():
                fill(home, size)
            for name, runs in work(home).items():
                if asked.only in name:
                    report(f"{size:>9,} {name}", islice(runs, asked.runs))
