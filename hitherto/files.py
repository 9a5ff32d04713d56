"""Replacing a file so that nobody ever sees half of it."""

import os
import stat
import tempfile
from pathlib import Path

from hitherto import paths


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def write(path: Path, data: bytes, mode: int = 0o600) -> bool:
    """Write atomically, through any symlink. An existing file keeps its mode.

    Returns whether anything changed.
    """
    path = path.resolve()
    before = read(path)
    if before == data:
        return False
    folder = paths.make_folder(str(path.parent))
    handle, scratch = tempfile.mkstemp(dir=folder, prefix=".hitherto-")
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(handle, mode if before is None else stat.S_IMODE(path.stat().st_mode))
            os.fsync(handle)
        os.replace(scratch, path)
    finally:
        Path(scratch).unlink(missing_ok=True)
    return True
