"""Running another program to its end, or in place of this one."""

import os
import signal
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn


class Done(NamedTuple):
    code: int
    output: str
    complaint: str  # its standard error

    @property
    def last_line(self) -> str:
        return (self.complaint or self.output).strip().rpartition("\n")[2]


def python() -> str:
    """The interpreter behind any virtualenv that we run in."""
    return str(getattr(sys, "_base_executable", sys.executable))


def find(name: str) -> str | None:
    """A program by its path, or on the PATH. `shutil.which` may take one in the current folder."""
    file = os.path.expanduser(name)
    if sys.platform == "win32" and not file.lower().endswith(".exe"):
        file += ".exe"
    folders = [""] if os.path.dirname(file) else filter(os.path.isabs, os.get_exec_path())
    places = (os.path.abspath(os.path.join(folder, file)) for folder in folders)
    return next((at for at in places if os.path.isfile(at) and os.access(at, os.X_OK)), None)


def use_libraries(folder: str) -> None:
    """Put a folder that pip filled on the path. pywin32 needs its .pth file to be read."""
    sys.path.append(folder)
    if sys.platform == "win32":
        import site

        site.addsitedir(folder)


def run(
    *command: str,
    input: str = "",
    env: Mapping[str, str] | None = None,
    cwd: str | None = None,
    seconds: float | None = None,
    errors: str = "replace",
) -> Done:
    """Run a program with no terminal to ask in. At the time limit, its children are killed too."""
    import subprocess  # slow to import, and most commands start nothing

    options: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    if sys.platform == "win32":
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # or a project's git.exe would run
        options["creationflags"] = subprocess.CREATE_NO_WINDOW
    else:
        options |= {"start_new_session": True, "umask": 0o077}
    with subprocess.Popen(command, cwd=cwd, env=env, **options) as process:
        try:
            said = process.communicate(input.encode(errors=errors), seconds)
        except subprocess.TimeoutExpired:
            said = b"", f"no answer in {seconds} seconds".encode()
        finally:
            if process.poll() is None:
                _kill_with_children(process.pid)
                process.kill()
    return Done(process.returncode, *(part.decode(errors=errors) for part in said))


def _kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        run("taskkill", "/f", "/t", "/pid", str(pid))
    else:
        os.killpg(pid, signal.SIGKILL)


def become(*command: str) -> NoReturn:
    """Hand this process, and its terminal, to another program."""
    sys.stdout.flush()
    if sys.platform == "win32":  # where `execv` would give the terminal back to the shell
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    else:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which would be inherited
        os.execv(command[0], command)


def exit_when_told() -> None:
    """Have a request to end, or a closed terminal, run the clean-ups that Ctrl-C would."""
    if sys.platform == "win32":
        hanging_up = signal.SIGBREAK
    else:
        hanging_up = signal.SIGHUP
    for ending in (signal.SIGTERM, hanging_up):
        signal.signal(ending, lambda *_: sys.exit())
