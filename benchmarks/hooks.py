"""Time each hook, exactly as installed, as a multiple of `python -I -S -c pass`.

Usage: .venv/bin/python benchmarks/hooks.py [EPISODES ...]
"""

import json
import sys
from pathlib import Path

from common import hitherto, median_and_p95, scratch_home, timed, write_history

RUNS = 100
BASELINE = [sys._base_executable, "-I", "-S", "-c", "pass"]
TARGETS = {"PostToolUse": 1.5, "SessionStart": 4}


def measure(home: Path, episodes: int) -> None:
    project = home / "project"
    project.mkdir()
    hitherto("install", "--yes", "--no-cron")
    hitherto("import", write_history(home / "history.jsonl", episodes), "--project", project)
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    for event, target in TARGETS.items():
        command = ["/bin/sh", "-c", hooks[event][0]["hooks"][0]["command"]]
        payload = {
            "session_id": "benchmark",
            "transcript_path": str(home / ".claude/projects/project/benchmark.jsonl"),
            "cwd": str(project),
            "hook_event_name": event,
            "tool_response": {"stdout": "a line of output\n" * 200},
        }
        baseline, times = [], []
        for _ in range(RUNS):  # in turns, so that a busy machine slows both alike
            baseline.append(timed(BASELINE)[0])
            seconds, output = timed(command, json.dumps(payload).encode())
            times.append(seconds)
            assert (b"Last session" in output) == (event == "SessionStart"), output
        unit = median_and_p95(baseline)[0]
        median, p95 = (seconds / unit for seconds in median_and_p95(times))
        print(f"{episodes:>8,} {event:<20} {median:5.2f}x  p95 {p95:5.2f}x  target {target}x")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or ["100000"]):
        with scratch_home() as folder:
            measure(folder, size)
