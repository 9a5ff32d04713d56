"""What ten times the memories cost, in processor time, with all of them in one project.

A memory has one to four sentences. Each is a random walk over the pairs of words in the corpus's
replies and notes, so all differ, and their words are as common as in real work. Needs Linux.

Usage: .venv/bin/python benchmarks/growth.py [--keep FOLDER] [MEMORIES ...]
"""

import argparse
import ctypes
import os
import random
import resource
import sqlite3
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import median

from common import CORPUS, hitherto, hook, records, scratch_home

from hitherto.clients.claude.script import Transcript
from hitherto.english import grammar

RUNS = 9
ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER

Costs = Iterator[tuple[str, float]]


@cache
def followers() -> dict[str, list[str]]:
    """The words that follow each word in the corpus. The empty word begins and ends a sentence."""
    texts = [path.read_text() for path in sorted(CORPUS.glob("*-m*/**/*.md"))]
    for transcript in sorted(CORPUS.glob("claude-transcripts/*/*.jsonl")):
        replies = [r["message"]["content"] for r in records(transcript) if r["type"] == "assistant"]
        texts += [block.get("text", "") for reply in replies for block in reply]
    found = defaultdict(list)
    for sentence in grammar.sentences("\n".join(texts).replace("**", "")):
        if sentence[0].isupper() and sentence.endswith("."):
            for word, following in pairwise(["", *sentence.split(), ""]):
                found[word].append(following)
    return found


def sentence(chance: random.Random) -> str:
    words = [chance.choice(followers()[""])]
    while word := chance.choice(followers()[words[-1]]):
        words.append(word)
    return " ".join(words) if 6 <= len(words) <= 25 else sentence(chance)


def texts(size: int) -> list[str]:
    chance = random.Random(1)
    lengths = (chance.choice((1, 1, 2, 4)) for _ in range(size))
    return [" ".join(sentence(chance) for _ in range(length)) for length in lengths]


def folder_of_notes(path: Path, size: int) -> None:
    path.mkdir()
    for number, text in enumerate(texts(size)):
        (path / f"{number}.md").write_text(f"# {' '.join(text.split()[:4])}\n\n{text}\n")


def claude_mem_store(path: Path, size: int) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE observations (id, text, project, type, created_at)")
        rows = [(n, text, "shop", "decision", 1.7e9 + n) for n, text in enumerate(texts(size))]
        db.executemany("INSERT INTO observations VALUES (?, ?, ?, ?, ?)", rows)


def other_tools_store(path: Path, size: int) -> None:
    """Statements of one pattern, with names drawn from 300, so that each is like the others."""
    chance = random.Random(1)
    letters = ("bcdfghklmnprstvz", "aeiou", "bcdfglmnprt", "aiou", "klmnpt")
    names = ["".join(map(chance.choice, letters)) for _ in range(300)]
    texts = (
        "The {} job reads {} after {} ends".format(*chance.sample(names, 3)) for _ in range(size)
    )
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE memories (id, content, namespace, source, created_at)")
        rows = [(str(n), text, "default", "user", 1.7e9 + n) for n, text in enumerate(texts)]
        db.executemany("INSERT INTO memories VALUES (?, ?, ?, ?, ?)", rows)


def processor_time() -> float:
    """Of all the processes that we have started, once they and their own have ended."""
    with suppress(ChildProcessError):
        while os.wait():
            pass
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cost(run: Callable[..., object], *arguments: object, **fields: object) -> float:
    before = processor_time()
    run(*arguments, **fields)
    return processor_time() - before


def move_to(home: Path) -> None:
    """Go on in the project of a new installation."""
    subprocess.run(["git", "init", "--quiet", home / "shop"], check=True)
    os.environ["HOME"] = str(home)
    os.chdir(home / "shop")
    subprocess.run(["git", "remote", "add", "origin", "git@example.invalid:shop.git"], check=True)
    hitherto("install", "--yes", "--no-cron")


def of_a_session(home: Path, chance: random.Random) -> Costs:
    """The hooks and the commands of one session, each with any worker that it starts."""
    session = Transcript(home / ".claude/projects", home / "shop")
    ids = {
        "session_id": session.id,
        "transcript_path": str(session.path),
        "cwd": os.getcwd(),
    }
    yield "SessionStart", cost(hook, home, "SessionStart", **ids, source="startup")
    for turn in ("a first turn", "a later turn"):
        prompt = f"Change this: {sentence(chance)}"
        yield "a prompt", cost(hook, home, "UserPromptSubmit", **ids, prompt=prompt)
        session.user(prompt).edit("app.py").reply(sentence(chance))
        yield f"the worker after {turn}", cost(hook, home, "Stop", **ids)
    yield "remember", cost(hitherto, "remember", sentence(chance))
    yield "recall", cost(hitherto, "recall", " ".join(sentence(chance).split()[:6]))
    yield "list", cost(hitherto, "list")
    yield "the worker at a session's end", cost(hook, home, "SessionEnd", **ids)


def measure(root: Path, size: int) -> Costs:
    for source, make in (
        ("notes", folder_of_notes),
        ("look-alikes", other_tools_store),
        ("claude-mem", claude_mem_store),
    ):
        move_to(home := root / source)
        make(home / "source", size)
        yield f"import, {source}", cost(hitherto, "import", home / "source", "--project", ".")
    chance = random.Random(2)
    for _ in range(RUNS):
        yield from of_a_session(home, chance)
    status = [home / ".hitherto/bin/hitherto", "status"]
    yield "status", cost(subprocess.run, status, capture_output=True)
    for day, night in enumerate(("first night", "second night", "quiet night"), 1):
        os.environ["HITHERTO_NOW"] = f"2030-01-0{day}T01:00:00Z"
        yield f"improve, {night}", cost(hitherto, "improve")
    yield "export", cost(hitherto, "export", root / "export.jsonl")
    subprocess.run(["git", "init", "--quiet", "--bare", remote := root / "remote.git"], check=True)
    yield "the first sync, sending", cost(hitherto, "sync", remote)
    move_to(root / "synced")
    yield "the first sync, receiving", cost(hitherto, "sync", remote)
    move_to(root / "restored")
    yield "import, an export", cost(hitherto, "import", root / "export.jsonl")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("memories", nargs="*", type=int, default=[1000, 10_000])
    parser.add_argument("--keep", type=Path, help="Leave the stores here.")
    asked = parser.parse_args()
    ctypes.CDLL(None).prctl(ADOPT_ORPHANS, 1)  # so that we can wait for a detached worker
    costs: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for size in asked.memories:
        with scratch_home(asked.keep and asked.keep / str(size)) as scratch:
            for work, seconds in measure(scratch, size):
                costs[work][size].append(seconds)
            os.chdir("/")
    for work, by_size in costs.items():
        usual = [median(samples) for samples in by_size.values()]
        each = "".join(f"{seconds:8.3f} s" for seconds in usual)
        print(f"{work:<30}{each}{usual[-1] / usual[0]:6.1f}x")
