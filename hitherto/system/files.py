"""Replacing a file so that nobody ever sees half of it."""

import fcntl
import hashlib
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from hitherto.system import paths


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def stamp_of_all(places: list[Path]) -> str:
    """A hash that changes when any of these files does, or any of these folders' listings."""
    seen = []
    for place in places:
        with suppress(OSError):
            status = place.stat()
            seen.append((str(place), status.st_mtime_ns, status.st_size))
    return hashlib.sha256(ascii(seen).encode()).hexdigest()[:16]


def write(path: Path, data: bytes, mode: int = 0o600) -> bool:
    """Replace a file atomically, and return whether its contents changed."""
    if read(path) == data:
        return False
    with replacing(path, mode) as file:
        file.write(data)
    return True


@contextmanager
def replacing(path: Path, mode: int = 0o600, keep_mode: bool = True) -> Iterator[IO[bytes]]:
    """Write atomically, through any symlink. By default an existing file keeps its mode."""
    path = path.resolve()
    paths.make_folder(str(path.parent))
    draft = _draft(path)
    with open(_claim(draft), "wb") as file:
        try:
            yield file
            file.flush()
            is_kept = keep_mode and path.exists()
            os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode) if is_kept else mode)
            os.fsync(file.fileno())
            os.replace(draft, path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


def _draft(path: Path) -> Path:
    """The name of a file's draft. It is fixed, so that the next write clears up a killed one."""
    return path.with_name(f".hitherto-{zlib.crc32(os.fsencode(path.name)):08x}")


def _claim(draft: Path) -> int:
    """Create and lock a draft. An existing one that can be locked was left behind, and goes."""
    while True:
        try:
            handle = paths.owner_only(str(draft), os.O_WRONLY | os.O_CREAT | os.O_EXCL)
            is_new = True
        except FileExistsError:
            try:
                handle, is_new = os.open(draft, os.O_RDONLY | os.O_NOFOLLOW), False
            except FileNotFoundError:
                continue
        with suppress(OSError):  # a vault may lie on a share that has no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(handle), draft.lstat()):
                if is_new:
                    return handle
                draft.unlink()
        os.close(handle)


def stamp(path: Path | str) -> str:
    """A text that changes when the file does, also on a save by rename; empty if it is gone."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"
