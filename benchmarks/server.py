"""Time the MCP server's start, as installed, as a multiple of `python -I -S -c pass`.

Usage: .venv/bin/python benchmarks/server.py
"""

import json
import subprocess
import time
from pathlib import Path

from common import BARE_PYTHON, hitherto, median_and_p95, scratch_home, timed

RUNS = 20
BASELINE = [*BARE_PYTHON, "-c", "pass"]
CLIENT = {"name": "benchmark", "version": "1"}
REQUESTS = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT},
    "tools/list": {},
    "tools/call": {"name": "recall", "arguments": {"query": "prices"}},
}


def answered_after(home: Path) -> list[float]:
    """The seconds from the server's start to each reply."""
    command, times = [home / ".hitherto/bin/hitherto", "serve"], []
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for method, params in REQUESTS.items():
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            assert "result" in json.loads(server.stdout.readline())
            times.append(time.perf_counter() - start)
        server.stdin.close()
    return times


if __name__ == "__main__":
    with scratch_home() as home:
        hitherto("install", "--yes", "--no-cron")
        runs = [(timed(BASELINE)[0], *answered_after(home)) for _ in range(RUNS)]
    baseline, *columns = (median_and_p95(list(column)) for column in zip(*runs, strict=True))
    for method, (median, p95) in zip(REQUESTS, columns, strict=True):
        print(f"{method:<12} {median / baseline[0]:6.1f}x  p95 {p95 / baseline[0]:6.1f}x")
