"""All that depends on the platform: paths, files, locks, processes, schedulers and git."""

import os
import sys

INSTALLER = ".\\install.ps1" if sys.platform == "win32" else "./install.sh"
SHELL = "powershell" if sys.platform == "win32" else "bash"  # for a client that asks which


def use_utf8() -> None:
    """Windows gives a redirected stream the code page, and turns its line ends into CRLF."""
    if sys.platform == "win32":
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if change := getattr(stream, "reconfigure", None):
                ends = None if stream is sys.stdin else "\n"
                change(encoding="utf-8", errors=stream.errors, newline=ends)


def is_headless() -> bool:
    """Whether no program of this job takes single keys from a terminal."""
    if sys.platform == "win32":
        from hitherto.system.windows import console

        return not console.takes_keys()
    import termios

    try:
        with open("/dev/tty", "rb", 0) as terminal:
            takes_lines = termios.tcgetattr(terminal)[3] & termios.ICANON
            return bool(takes_lines) or os.tcgetpgrp(terminal.fileno()) != os.getpgrp()
    except (OSError, termios.error):
        return True


def for_any_shell(document: str) -> bytes:
    """A hook's JSON as bytes. PowerShell may pass it through a code page, so there it is ASCII."""
    if sys.platform == "win32" and not document.isascii():
        units = memoryview(document.encode("utf-16-le")).cast("H")
        document = "".join(chr(unit) if unit < 128 else f"\\u{unit:04x}" for unit in units)
    return document.encode()
