"""Ten times the corpus, in processor time, which other work on the machine disturbs least."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from common import hitherto
from importing import copies
from importing import run as measured

from trials.world import Result

ALLOWED = 12  # times as long, as for the agents
Cost = tuple[float, float]  # seconds, and peak megabytes


def run(home: Path) -> Iterator[Result]:
    (once, few, lost), (tenfold, many, more) = _costs(home, 1), _costs(home, 10)
    yield Result(f"{few:,} episodes, then {many:,}", lost + more)
    for name, (seconds, megabytes) in tenfold.items():
        ratio = seconds / once[name][0]
        what = f"{name}: {ratio:.1f}x the time, {megabytes:.0f} MB from {once[name][1]:.0f}"
        yield Result(what, ["worse than linear"] * (ratio > ALLOWED))


def _costs(home: Path, count: int) -> tuple[dict[str, Cost], int, list[str]]:
    data, folder = home / ".hitherto", home / ".claude/projects"
    for old in (data, folder):
        shutil.rmtree(old, ignore_errors=True)
    folder.mkdir(parents=True)
    for project in list(copies(home / "copies", count).glob("*/*")):
        project.rename(folder / f"{project.name}-{project.parent.name}")
    data.mkdir()
    (data / "config.toml").write_text("semantic = false\n")
    costs = {
        "import": _cost("import", "--from", "claude"),
        "the agents": _cost("improve"),
        "recall": _cost("recall", "why did the tests fail", "--all-projects"),
    }
    calm = hitherto("stats")
    (data / "hitherto.db").write_bytes(b"junk" * 1000)
    costs["repair"] = _cost("repair")
    hitherto("improve")  # candidates have no notes, so their agent has to find them again
    repaired = hitherto("stats")
    return costs, calm["episodes"], [f"{repaired} after repair, from {calm}"] * (repaired != calm)


def _cost(*arguments: str) -> Cost:
    before = sum(os.times()[2:4])
    _, megabytes = measured(sys.executable, "-m", "hitherto", *arguments)
    return sum(os.times()[2:4]) - before, megabytes
