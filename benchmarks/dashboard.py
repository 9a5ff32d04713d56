"""Each page of the dashboard at 100,000 episodes, as a multiple of its time on an empty store.

Both servers run at once and are asked in turn. The pages of one session and of one memory have no
empty form, so they are compared with their lists.

Usage: .venv/bin/python benchmarks/dashboard.py
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx
import labels
from common import CORPUS, hitherto, scratch_home

from hitherto import clients
from hitherto.clients import HookEvent
from hitherto.hooks.moments import greeting
from hooks import PROJECT, write_padding

RUNS = 21


def client(stack: ExitStack, project: Path) -> httpx.Client:
    command = [sys.executable, "-m", "hitherto", "dashboard", "--no-browser", "--project", project]
    server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(server.terminate)
    url = server.stdout.readline().strip()
    session = stack.enter_context(httpx.Client(base_url=url.partition("/?")[0], timeout=60))
    session.get(url)
    return session


def greet(project: Path) -> None:
    """Fill the audit, as 500 sessions would."""
    for number in range(500):
        start = {"hook_event_name": "SessionStart", "session_id": f"s{number}", "cwd": str(project)}
        greeting.respond(HookEvent(clients.get(clients.USUAL), start))


def seconds(session: httpx.Client, path: str) -> float:
    return session.get(path).raise_for_status().elapsed.total_seconds()


if __name__ == "__main__":
    with scratch_home() as home, ExitStack() as servers:
        (project := home / "project").mkdir()
        hitherto("import", CORPUS / "claude-transcripts" / PROJECT, "--project", project)
        hitherto("import", write_padding(home / "padding.jsonl", 100_000), "--project", project)
        ref = next(change["ref"] for change in hitherto("improve")["changes"] if change["ref"])
        greet(project)
        full = client(servers, project)
        os.environ["HITHERTO_HOME"] = str(home / "empty")
        empty = client(servers, project)
        asked = [str(httpx.URL("/search", params={"q": q.text})) for q in labels.coding()[1][:RUNS]]
        plain = ("/", "/sessions", "/memories", "/review", "/insights", "/audit")
        plain += ("/audit/cost", "/audit/events", "/audit/runs")
        pairs = {path: [(path, path)] * RUNS for path in plain} | {
            "/search": [(path, path) for path in asked],
            "a session": [("/sessions/1", "/sessions")] * RUNS,
            "a memory": [(f"/memories/{ref}", "/memories")] * RUNS,
        }
        for name, paths in pairs.items():
            times = [(seconds(full, one), seconds(empty, other)) for one, other in paths]
            large, small = map(median, zip(*times, strict=True))
            print(f"{name:<14} {large / small:4.1f}x")
