"""The launcher's files, and the ways in which hooks, schedulers and the user's PATH name it."""

import os
import shlex
import sys
from pathlib import Path

from hitherto.errors import HithertoError
from hitherto.system import files, paths, programs

if sys.platform == "win32":
    from hitherto.system.windows import executable

PATTERNS = ("bin/hitherto", "bin/hitherto.exe", "bin/hitherto.py")  # of its files, in our folder
_UNSAFE = frozenset('$`%"“”„')  # between double quotes, in one of Windows's shells


def script() -> str:
    """The file that knows the runtime. On Windows a program stands before it."""
    return paths.home("bin", "hitherto.py") if sys.platform == "win32" else paths.launcher()


def text(shell_script: str, **settings: object) -> str:
    """The shell script or, on Windows, `windows/start.py` with these settings."""
    if sys.platform == "win32":
        source = Path(__file__).with_name("windows").joinpath("start.py").read_text("utf-8")
        return f"{source}\n\nmain(**{settings!a})\n"
    return shell_script


def program() -> bytes | None:
    """What the launcher holds, if it is not the script itself."""
    if sys.platform == "win32":
        return executable.build(programs.python(), script())
    return None


def windowless() -> list[str]:
    """The command for a scheduler."""
    if sys.platform == "win32":
        return [str(Path(programs.python()).with_name("pythonw.exe")), *executable.FLAGS, script()]
    return [paths.launcher()]


def hook_line(*arguments: str, is_frequent: bool) -> str:
    """A hook's command line. Exit code 2, which `sh` gives for many mishaps, would block.

    On Windows a frequent one names Python, which spares a process but changes when Python moves.
    """
    if sys.platform == "win32":
        start = for_three_shells(paths.launcher())
        if is_frequent and _UNSAFE.isdisjoint(programs.python()):
            start = straight_to_python(programs.python(), script())
        return " ".join([start, "hook", *arguments])
    return f"{shlex.join([paths.launcher(), 'hook', *arguments])} || true"


def straight_to_python(python: str, script: str) -> str:
    """A line that has Python read the script. If it ran one that is gone, it would exit with 2."""
    opening = "import sys;exec(open(sys.argv.pop(1),'rb').read())"
    return f'{for_three_shells(python)} -I -S -X utf8 -c "{opening}" "{script}"'


def for_three_shells(path: str) -> str:
    """A program's path that Git Bash, PowerShell and cmd all run.

    PowerShell takes a word that begins with a quote for a string, so only parts are quoted.
    """
    if unsafe := "".join(sorted(_UNSAFE & set(path))):
        raise HithertoError(
            f"No hook can name {path}, since shells read its {unsafe} differently. "
            "Set HITHERTO_HOME to another folder, such as C:\\hitherto."
        )
    first, *rest = path.replace("\\", "/").split("/")
    is_plain = ((part.isascii() and part.replace(".", "a").isalnum()) or not part for part in rest)
    return "/".join([first, *(p if ok else f'"{p}"' for p, ok in zip(rest, is_plain, strict=True))])


def arguments_of_hook(line: str) -> list[str]:
    """What follows `hook` in a line that runs any launcher of ours; nothing for another line."""
    try:
        words = shlex.split(line)
        *start, program = words[: words.index("hook")]
    except ValueError:
        return []
    names = ("/bin/hitherto.py",) if start else ("/bin/hitherto", "/bin/hitherto.exe")
    return words[len(start) + 2 :] if program.endswith(names) else []


def command() -> Path:
    """The name by which the user runs it: a symlink or, on Windows, a copy of the program."""
    return Path.home() / ".local" / "bin" / paths.PROGRAM


def owns_command() -> bool:
    if sys.platform == "win32":
        return executable.runner(script()) in (files.read(command()) or b"")
    return os.path.realpath(command()) == os.path.realpath(paths.launcher()) and (
        command().is_symlink()
    )


def has_command() -> bool:
    """Whether the command is ours, and up to date."""
    return files.read(command()) == program() if sys.platform == "win32" else owns_command()


def add_command() -> None:
    paths.make_folder(str(command().parent))
    if copy := program():
        files.write(command(), copy)
    else:
        command().symlink_to(paths.launcher())
