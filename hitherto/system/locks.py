"""Named locks between processes. The kernel frees the lock of one that is killed."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hitherto.system import paths


@contextmanager
def held(name: str, patience: float = 0) -> Iterator[bool]:
    """Whether we got the lock within that many seconds."""
    deadline = time.monotonic() + patience
    paths.make_folder(paths.home("locks"))
    with open(paths.home("locks", f"{name}.lock"), "w", opener=paths.owner_only) as file:
        while not (locked := _try_lock(file.fileno())) and time.monotonic() < deadline:
            time.sleep(0.01)
        yield locked


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
