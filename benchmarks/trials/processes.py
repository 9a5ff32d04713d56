"""Commands in forks of this process, so that a kill lands in their work and not in imports."""

import ctypes
import importlib
import os
import select
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from hitherto import cli, jobs
from hitherto.installer import libraries

_SET_CHILD_SUBREAPER = 36


class Done(NamedTuple):
    code: int
    output: str
    seconds: float

    @property
    def was_killed(self) -> bool:
        return self.code == -signal.SIGKILL


def prepare() -> None:
    """Load the program, and become the parent of whatever detaches, to be able to wait for it."""
    unused = tuple(
        f"hitherto/{n}" for n in ("__main__", "mcp_server", "dashboard", "system/windows")
    )
    for file in libraries.own_files():
        if file.endswith(".py") and not file.startswith(unused):
            with suppress(ImportError):  # of an extra
                importlib.import_module(file[:-3].removesuffix("/__init__").replace("/", "."))
    for name in ("yaml", "jinja2", "rich.console"):
        importlib.import_module(name)
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def settle() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


def command(
    *arguments: object, kill_after: float | None = None, first: Callable[[], None] = lambda: None
) -> Done:
    """`worker` stands for the detached process that hooks start."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        if not (child := os.fork()):
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
            first()
            os._exit(_main(list(map(str, arguments))))
        watch = os.pidfd_open(child)
        if not select.select([watch], [], [], kill_after)[0]:
            os.kill(child, signal.SIGKILL)
        os.close(watch)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        return Done(code, output.read().decode().strip(), time.perf_counter() - start)


def _main(arguments: list[str]) -> int:
    sys.argv[1:] = arguments
    try:
        sys.exit(jobs.main() if arguments == ["worker"] else cli.main())
    except SystemExit as end:
        print(end.code if isinstance(end.code, str) else "", flush=True)
        return end.code if isinstance(end.code, int) else int(bool(end.code))
    except BaseException as error:
        print(f"Traceback: {error!r}", flush=True)
        return 70
