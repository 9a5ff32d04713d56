"""The log, and the failures that `status` and the next greeting report.

All are files, because the store may be the very thing that failed. Nothing here ever raises.
"""

import os
import time

from hitherto.errors import HithertoError
from hitherto.system import paths
from hitherto.text import encodable, one_line

ROTATE_AT = 1_000_000
CRASHES = 2  # in a row, after which a hook counts as broken
_NOT_OUR_DOING = tuple(
    f"SQLITE_{cause}"
    for cause in ("BUSY", "LOCKED", "CORRUPT", "NOTADB", "IOERR", "FULL", "READONLY", "CANTOPEN")
)


def path() -> str:
    return paths.home("logs", "hitherto.log")


def files() -> list[str]:
    return [path(), path() + ".1", _failure_path()]


def write(message: str) -> None:
    rotate(ROTATE_AT)
    _put(path(), "a", f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {message}\n")


def rotate(size: int = ROTATE_AT // 10) -> None:
    """Keep one earlier file. By day the limit is higher, so that a day's lines stay together."""
    try:
        if os.path.getsize(path()) > size:
            os.replace(path(), path() + ".1")
    except OSError:
        pass


def error(doing: str, problem: Exception) -> None:
    """Log an expected failure by its message, and a bug by its traceback."""
    if is_bug(problem):
        import traceback

        write(f"{doing}:\n{''.join(traceback.format_exception(problem)).rstrip()}")
    else:
        write(f"{doing}: {problem}")


def is_bug(problem: Exception) -> bool:
    """Whether an error is our fault, unlike a full disk, a lock or a damaged store."""
    cause = getattr(problem, "sqlite_errorname", "")
    return not (isinstance(problem, HithertoError | OSError) or cause.startswith(_NOT_OUR_DOING))


def note_crash(hook: str) -> None:
    _put(paths.home("logs", "crashes", hook), "a", "x")


def clear_crashes(hook: str) -> None:
    _remove(paths.home("logs", "crashes", hook))


def crashing_hooks() -> list[str]:
    """The hooks whose last calls all crashed. Each has a file, with a byte for each crash."""
    noted = paths.listed(paths.home("logs", "crashes"))
    return sorted(entry.name for entry in noted if len(paths.text_of(entry.path)) >= CRASHES)


def set_failure(doing: str, problem: Exception) -> None:
    error(doing, problem)
    _put(_failure_path(), "w", f"{doing}: {str(problem) or type(problem).__name__}")


def failure() -> str:
    """What stopped the last capture, or nothing if it went well."""
    return one_line(encodable(paths.text_of(_failure_path())), 400)


def clear_failure() -> None:
    _remove(_failure_path())


def _remove(target: str) -> None:
    try:
        os.unlink(target)
    except OSError:
        pass


def _failure_path() -> str:
    return paths.home("logs", "failure")


def _put(target: str, mode: str, text: str) -> None:
    from hitherto.redact import redact

    try:
        paths.make_folder(os.path.dirname(target))
        with open(target, mode, encoding="utf-8", opener=paths.owner_only) as file:
            file.write(redact(text))
    except OSError:
        pass
