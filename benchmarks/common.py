"""What the benchmarks share: a scratch machine, an invented history, and timing."""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"


@contextmanager
def scratch_home() -> Iterator[Path]:
    """Point this process and its children at an empty home folder."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in before:
            if name.startswith(("HITHERTO_", "CLAUDE_", "CODEX_")):
                del os.environ[name]
        os.environ["HOME"] = folder
        try:
            yield Path(folder).resolve()
        finally:
            os.environ.clear()
            os.environ.update(before)


def hitherto(*arguments: object) -> Any:
    command = [sys.executable, "-m", "hitherto", *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command))


def sentences(seed: int) -> Iterator[str]:
    """Invented sentences whose words are as unevenly common as real ones (Zipf's law)."""
    spelling, chance = random.Random(0), random.Random(seed)
    words = ["".join(spelling.choices("abcdefghiklmnoprstuvw", k=7)) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(words))))
    while True:
        yield " ".join(chance.choices(words, cum_weights=weights, k=chance.randint(4, 30))) + "."


def write_history(path: Path, episodes: int) -> Path:
    """Plain JSON Lines, in sessions of 50 turns."""
    start = datetime.now(UTC) - timedelta(minutes=episodes + 60)
    with path.open("w") as file:
        for number, text in zip(range(episodes), sentences(seed=1), strict=False):
            row = {
                "id": number,
                "session": number // 50,
                "time": (start + timedelta(minutes=number)).isoformat(),
                "actor": "assistant" if number % 2 else "user",
                "text": text,
            }
            print(json.dumps(row), file=file)
    return path


def timed(command: list[str], payload: bytes = b"") -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(command, input=payload, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout


def median_and_p95(samples: list[float]) -> tuple[float, float]:
    return statistics.median(samples), statistics.quantiles(samples, n=20)[-1]
