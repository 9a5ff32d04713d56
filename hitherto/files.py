"""Replacing a file so that nobody ever sees half of it."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from hitherto import paths


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def write(path: Path, data: bytes, mode: int = 0o600) -> bool:
    """Returns whether anything changed."""
    if read(path) == data:
        return False
    with replacing(path, mode) as file:
        file.write(data)
    return True


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[IO[bytes]]:
    """Write atomically, through any symlink. An existing file keeps its mode."""
    path = path.resolve()
    handle, scratch = tempfile.mkstemp(dir=paths.make_folder(str(path.parent)), prefix=".hitherto-")
    try:
        with open(handle, "wb") as file:
            yield file
            file.flush()
            os.fchmod(handle, stat.S_IMODE(path.stat().st_mode) if path.exists() else mode)
            os.fsync(handle)
        os.replace(scratch, path)
    finally:
        Path(scratch).unlink(missing_ok=True)
