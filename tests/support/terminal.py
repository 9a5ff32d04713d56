"""Running a command in a pseudo-terminal."""

import os
import pty
import select
import subprocess
import sys
import termios


def converse(*arguments, answers=(), env=None):
    """Type each answer when its cue has appeared. Returns all that was shown."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    process = subprocess.Popen(
        [sys.executable, "-m", "hitherto", *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | (env or {}),
    )
    os.close(theirs)
    shown, seen, waiting = b"", 0, list(answers)
    try:
        while select.select([ours], [], [], 30)[0] and (data := os.read(ours, 65536)):
            shown += data
            if waiting and (at := _after(shown, seen, waiting[0][0])):
                seen = at
                os.write(ours, waiting.pop(0)[1].encode())
    except OSError:  # how Linux says that the other side has closed
        pass
    finally:
        os.close(ours)
    assert process.wait(30) == 0 and not waiting, shown
    return shown.decode()


def _after(shown, start, cue):
    """The cue's parts must come in order, with anything between them."""
    for part in cue.encode().split(b"..."):
        if (start := shown.find(part, start)) < 0:
            return 0
    return start + 1
