"""What `spawn` does on Windows."""

import os
import subprocess
import sys
import threading

from hitherto.system import programs

assert sys.platform == "win32"

_APART = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP


def start_python(options: list[str], output: int | None) -> int:
    """Start Python, if allowed outside the client's job object, whose processes end with it."""

    def start(flags: int) -> int:
        nothing = subprocess.DEVNULL
        process = subprocess.Popen(
            [programs.python(), *options],  # a virtualenv's would keep the output open
            stdin=nothing,
            stdout=nothing if output is None else output,
            stderr=nothing,
            creationflags=flags,
        )
        process.returncode = 0  # nobody waits for it
        return process.pid

    try:
        return start(_APART | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        return start(_APART)


def is_closed_within(pipe: int, seconds: float) -> bool:
    """Wait for the pipe in a thread, since `select` takes only sockets here."""
    reader = threading.Thread(target=os.read, args=(pipe, 1), daemon=True)
    reader.start()
    reader.join(seconds)
    return not reader.is_alive()
