"""What ten times the memories cost: importing them, the agents' first night, and a quiet one.

Usage: .venv/bin/python benchmarks/growth.py
"""

import os
import random
import resource
import sqlite3
from contextlib import closing
from pathlib import Path

from common import hitherto, scratch_home

SIZES = (400, 4000)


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


def processor_time(*arguments: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    hitherto(*arguments)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(size: int) -> dict[str, float]:
    with scratch_home() as home:
        other_tools_store(home / "memory.db", size)
        costs = {"import": processor_time("import", home / "memory.db", "--project", home)}
        for day, night in enumerate(("first night", "second night", "quiet night"), 1):
            os.environ["HITHERTO_NOW"] = f"2030-01-0{day}T01:00:00Z"
            costs[night] = processor_time("improve")
        return costs | {"stats": processor_time("stats")}


if __name__ == "__main__":
    small, large = map(measure, SIZES)
    for work in small:
        beside = " and ".join(f"{costs[work] / costs['stats']:.1f}" for costs in (small, large))
        print(f"{work}: {large[work] / small[work]:.1f}x the time; {beside} times `stats`")
