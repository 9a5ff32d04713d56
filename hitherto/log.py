"""The log, and the one failure that `status` and the next greeting report.

Both are files, because the store may be the very thing that failed. Neither ever raises.
"""

import os
import time

from hitherto import paths
from hitherto.errors import HithertoError
from hitherto.text import one_line

ROTATE_AT = 1_000_000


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
    if isinstance(problem, HithertoError | OSError):
        write(f"{doing}: {problem}")
    else:
        import traceback

        write(f"{doing}:\n{''.join(traceback.format_exception(problem)).rstrip()}")


def set_failure(doing: str, problem: Exception) -> None:
    error(doing, problem)
    _put(_failure_path(), "w", f"{doing}: {str(problem) or type(problem).__name__}")


def failure() -> str:
    """What stopped the last capture, or nothing if it went well."""
    try:
        with open(_failure_path(), encoding="utf-8", errors="replace") as file:
            return one_line(file.read(), 400)
    except OSError:
        return ""


def clear_failure() -> None:
    try:
        os.unlink(_failure_path())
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
