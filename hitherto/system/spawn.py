"""Starting the worker so that it outlives the hook and the client."""

import os
import sys

# Importing makes many objects and hardly any cycles, so the collector is spared them.
_PROGRAM = """
import gc, os, sys
gc.set_threshold(100_000)
sys.path[:] = sys.argv[1].split("\\n")
os.chdir("/")
module, _, name = sys.argv[2].partition(":")
code = getattr(__import__(module, fromlist=[name]), name)(*sys.argv[3:])
gc.freeze()
sys.exit(code)
"""


def start(*arguments: str, job: str = "hitherto.jobs:main", output: int | None = None) -> int:
    """Start a detached job. It gets none of the hook's streams, which the client waits on."""
    path = [*sys.path, __file__.rsplit(os.sep, 3)[0]]  # an editable install is not on the path
    options = ["-I", "-S", "-X", "utf8", "-c", _PROGRAM, "\n".join(path), job, *arguments]
    if sys.platform == "win32":
        from hitherto.system.windows import processes

        return processes.start_python(options, output)
    streams: list[tuple[object, ...]] = [
        (os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)
    ]
    if output is not None:
        streams[1] = (os.POSIX_SPAWN_DUP2, output, 1)
    command = [sys.executable, *options]
    try:
        return os.posix_spawn(command[0], command, os.environ, file_actions=streams, setsid=True)
    except NotImplementedError:  # a Python built for an old C library, as conda's is
        return os.posix_spawn(command[0], command, os.environ, file_actions=streams, setpgroup=0)


def run(*arguments: str, seconds: float) -> bool:
    """Start the worker and wait for its signal. Whatever it does, the wait ends in time."""
    signal, output = os.pipe()
    start(*arguments, output=output)
    os.close(output)
    if sys.platform == "win32":
        from hitherto.system.windows import processes

        return processes.is_closed_within(signal, seconds)
    import select

    return bool(select.select([signal], [], [], seconds)[0])


def signal_the_hook() -> None:
    """In the worker: close the output on which `run` waits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
