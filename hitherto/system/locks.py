"""Named locks between processes. The kernel frees the lock of one that is killed."""

import os
import sys
import time

from hitherto.system import paths

if sys.platform == "win32":
    import msvcrt

    _TAKEN = OSError  # its errno differs with the C library
else:
    import fcntl

    _TAKEN = BlockingIOError


class held:
    """`with held(name, seconds) as is_ours`. It is a class because contextlib is slow to import."""

    def __init__(self, name: str, patience: float = 0) -> None:
        self.name, self.patience = name, patience

    def __enter__(self) -> bool:
        deadline = time.monotonic() + self.patience
        path = os.path.join(paths.make_folder(paths.home("locks")), f"{self.name}.lock")
        self.descriptor = paths.owner_only(path, os.O_WRONLY | os.O_CREAT)
        while not (locked := _try_lock(self.descriptor)) and time.monotonic() < deadline:
            time.sleep(0.01)
        self.is_locked = locked
        return locked

    def __exit__(self, *_: object) -> None:
        if sys.platform == "win32" and self.is_locked:  # closing frees it only in its own time
            msvcrt.locking(self.descriptor, msvcrt.LK_UNLCK, 1)
        os.close(self.descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except _TAKEN:
        return False
    return True
