"""Running the dashboard."""

import subprocess
import sys
from contextlib import contextmanager

PAGES = (
    *("/", "/search", "/sessions", "/memories", "/review", "/insights"),
    *("/audit", "/audit/cost", "/audit/events", "/audit/runs"),
)


@contextmanager
def serving(*command):
    program = [sys.executable, "-m", "hitherto", *command, "--no-browser"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if line.startswith("http")).strip()
        finally:
            server.terminate()
