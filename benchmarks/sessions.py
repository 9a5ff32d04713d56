"""Time each way of looking back on sessions, as a multiple of `recall` on the same store.

The store holds copies of one real project's history, each moved to earlier weeks and with ids of
its own, and a repository with that project's commits. Each time is that of the whole process.

Usage: .venv/bin/python benchmarks/sessions.py [EPISODES]
"""

import math
import re
import statistics
import subprocess
import sys
import tarfile
import uuid
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from common import CORPUS, hitherto, scratch_home, timed

RUNS = 7
HISTORY = CORPUS / "histories/PackmindHub+context-evaluator"
PROFILE = ".claude/projects/project"
QUESTION = "why do remediation prompts prefer standards and skills"
WEEK = ["--since", "2026-02-16", "--until", "2026-02-22"]
ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|toolu_\w+")
DAY = re.compile(r'("timestamp": ?")([\d-]{10})')


def write_copy(transcripts: list[str], number: int, profile: Path, project: Path) -> None:
    @cache
    def new_id(old: str) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{number} {old}"))

    def earlier(found: re.Match[str]) -> str:
        return f"{found[1]}{date.fromisoformat(found[2]) - timedelta(weeks=3 * number)}"

    for original in transcripts:
        text = DAY.sub(earlier, ID.sub(lambda found: new_id(found[0]), original))
        folder, name = (re.findall(f'"{key}": ?"([^"]+)"', text)[0] for key in ("cwd", "sessionId"))
        (profile / f"{name}.jsonl").write_text(text.replace(folder, str(project)))


def fill(home: Path, episodes: int) -> Path:
    project, profile = home / "project", home / PROFILE
    profile.mkdir(parents=True)
    maker = [sys.executable, CORPUS.parent / "tools/gitlog.py", HISTORY / "commits.jsonl", project]
    subprocess.run(maker, check=True, capture_output=True)
    with tarfile.open(HISTORY / "sessions.tar.xz") as archive:
        transcripts = [archive.extractfile(one).read().decode() for one in archive if one.isfile()]
    write_copy(transcripts, 0, profile, project)
    hitherto("install", "--yes", "--no-cron")
    each = hitherto("stats")["episodes"]
    for number in range(1, math.ceil(episodes / each)):
        write_copy(transcripts, number, profile, project)
    hitherto("import")
    return project


def cases(project: Path, profile: Path) -> list[list[str]]:
    listed = hitherto("sessions", "--project", project, "--limit", 100)["sessions"]
    longest = max(listed, key=lambda one: Path(profile, f"{one['id']}.jsonl").stat().st_size)
    return [
        ["recall", QUESTION],
        ["recall", "what did we do on 19 February"],
        ["recall", "remediation prompts on 19 February"],
        ["sessions"],
        ["sessions", QUESTION],
        ["sessions", *WEEK],
        ["sessions", "--branch", "no-such-branch"],
        ["sessions", "--file", "remediation.ts"],
        ["sessions", "--open"],
        ["read", longest["short_id"]],
        ["briefing", *WEEK],
        ["briefing", *WEEK, "--all-projects"],
        ["projects"],
    ]


if __name__ == "__main__":
    with scratch_home() as home:
        project = fill(home, int(sys.argv[1]) if sys.argv[1:] else 100_000)
        print("{episodes:,} episodes in {sessions:,} sessions".format(**hitherto("stats")))
        launcher, asked = str(home / ".hitherto/bin/hitherto"), cases(project, home / PROFILE)
        runs = [  # in turns, so that a busy machine slows all alike
            [timed([launcher, *case, "--project", str(project)])[0] for case in asked]
            for _ in range(RUNS)
        ]
    medians = list(map(statistics.median, zip(*runs, strict=True)))
    for case, median in zip(asked, medians, strict=True):
        print(f"{median / medians[0]:5.2f}x  {' '.join(case)}")
