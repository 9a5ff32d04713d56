"""What `files` does on Windows, where a file that is open cannot be replaced or deleted.

Most holders, such as a reader, a virus scanner or the indexer, let go in a moment. A running
program and its libraries do not, but they can be moved.
"""

import os
import shutil
import stat
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from hitherto.system.windows import access

assert sys.platform == "win32"

PATIENCE = 2.0  # seconds
_HELD = "It is in use, or protected. Close the program that has it open, and try again"
_PROGRAMS = (".exe", ".dll", ".pyd")


@contextmanager
def drafting(draft: Path, path: Path, mode: int, keep_mode: bool) -> Iterator[IO[bytes]]:
    with access.turn(f"hitherto-{zlib.crc32(os.fsencode(str(draft).lower()))}"):
        try:
            with open(draft, "wb") as file:
                if keep_mode and path.exists():
                    access.copy_access(str(path), str(draft))
                elif not mode & 0o077:
                    access.make_private(str(draft))
                yield file
                file.flush()
                os.fsync(file.fileno())
            replace(draft, path)
        finally:
            with suppress(OSError):
                draft.unlink()


def replace(source: Path | str, target: Path | str) -> None:
    """Replace a file, or refuse if it stays open: a write in place could be cut off halfway."""
    _insisting(lambda: os.replace(source, target), target)


def unlink(path: Path | str) -> None:
    def attempt() -> None:
        with suppress(FileNotFoundError):
            os.chmod(path, stat.S_IWRITE)  # git's objects are read-only
            os.unlink(path)

    _insisting(attempt, path)


def rmtree(folder: Path | str, ignore_errors: bool) -> None:
    def once_more(failed: Callable[[str], object], path: str, _: object) -> None:
        with suppress(*[OSError] * ignore_errors):
            (unlink if failed is os.unlink else failed)(path)

    shutil.rmtree(folder, onerror=once_more)


def _insisting(attempt: Callable[[], None], held: Path | str) -> None:
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return attempt()
        except PermissionError as error:
            if time.monotonic() > deadline:
                raise PermissionError(error.errno, _HELD, os.fspath(held)) from None
        if str(held).lower().endswith(_PROGRAMS):
            _set_aside(held)
        time.sleep(0.02)


def _set_aside(program: Path | str) -> None:
    """Move it among the temporary files, and delete those from before that no longer run."""
    folder = Path(tempfile.gettempdir())
    for old in folder.glob("hitherto-*.old"):
        with suppress(OSError):
            old.unlink()
    with suppress(OSError):
        os.rename(program, folder / f"hitherto-{os.urandom(8).hex()}.old")
