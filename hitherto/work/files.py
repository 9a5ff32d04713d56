"""The files that a shell command changes or prints, as far as its text tells. Hooks import this."""

import os
from collections.abc import Iterator
from itertools import pairwise

from hitherto import regex
from hitherto.system import paths
from hitherto.work import shell
from hitherto.work.shell import Stage

MOST = 50  # files of one command

_MOVES = ("cd", "pushd", "set-location")
_SHELLS = ("bash", "sh", "zsh", "pwsh", "powershell")
_RUNS_TEXT = regex.lazy(r"-[elx]*c|-[Cc]ommand")  # the option that gives a shell its command
_PRINTERS = ("cat", "bat", "batcat", "head", "tail", "nl", "less", "more", "get-content", "gc")
_WRITERS = ("tee", "sponge", "set-content", "add-content", "out-file", "tee-object")
# Programs whose first operand is a script: the option that edits in place, and those that give the
# script some other way.
_SED = regex.each(r"-[Enrsuz]*[iI]|--in-place", r"-[Enrsuz]*[ef]|--expression|--file")
_PERL = regex.each(r"-[\dalnpw]*i", r"-[\dalnpw]*[eE]")
_AWK = regex.each("inplace$", "-f")
_EDITORS = {"sed": _SED, "gsed": _SED, "perl": _PERL, "ruby": _PERL, "awk": _AWK, "gawk": _AWK}
_EDITORS["yq"] = regex.each("-i$|--inplace", "--expression")
_PATCHED = regex.lazy(r"(?m)^(?:\+\+\+ (?:b/)?|\*\*\* (?:Add|Update|Delete) File: )([^\t\n]+)")
_NO_OPERANDS = ("", "inplace", ".bak", "e", "eval")  # values of -i, and the verbs of yq
_TAKES_A_VALUE = regex.lazy(r"(?i)-(?:value|encoding|variable|inputobject|delimiter)|--language")
_OPTION_OR_NUMBER = regex.lazy(r"-.*|[+\d:,]*[kKM]?")
_VARIABLE = regex.lazy(r"\$\{?(\w+)\}?")
_NO_FILE = regex.lazy(r"[$`*?{=]|^/dev/|^-")

# How a script in Python or JavaScript names the file that it writes: by a string or a variable.
_TARGET = r"""(["'][^"'\n]{1,300}+["']|\w{1,60}+)"""
_SCRIPT_WRITES = regex.lazy(
    rf"""\bopen\({_TARGET}, ?(?:mode=)?["'][wa]|\b(?:write|append)FileSync\({_TARGET},"""
    rf"|(?<!\w){_TARGET}\)?\.write_(?:text|bytes)\("
)


def changed(command: str, folder: str = "") -> list[str]:
    """The files that it edits in place or writes. They are full paths if ``folder`` is one."""
    found: list[str] = []
    loops: dict[str, list[str]] = {}
    for stage, here in _placed(command, folder):
        if stage.program == "for" and stage.words[2:3] == ["in"]:
            loops[stage.words[1]] = stage.words[3 : 3 + MOST]
        names = [one for name in stage.outputs + _edited(stage) for one in _filled(name, loops)]
        written = _resolved(here, names)
        found += [path for path in written if not path.endswith((".log", ".out"))]
        if stage.program in ("rm", "mv", "cp"):  # a draft is put in its place, or thrown away
            named = _resolved(here, shell.operands(stage.words))
            if stage.program != "rm" and len(named) == 2 and named[0] in found:
                found.append(named.pop())
            found = [path for path in found if stage.program == "cp" or path not in named]
    return list(dict.fromkeys(found))[:MOST]


def printed(command: str, folder: str = "") -> list[str]:
    """The files that it shows, whole or in part. They are full paths if ``folder`` is one."""
    found: list[str] = []
    for stage, here in _placed(command, folder):
        if stage.outputs or _edited(stage):
            continue
        if stage.program in _PRINTERS:
            found += _resolved(here, _operands(stage.words) + stage.inputs)
        elif stage.program in ("sed", "gsed", "awk", "gawk"):
            found += _resolved(here, _after_script(stage) + stage.inputs)
    return list(dict.fromkeys(found))[:MOST]


def _placed(command: str, folder: str) -> Iterator[tuple[Stage, str]]:
    """Each program, with the folder that it runs in."""
    folders = [folder]  # of the shell, and of the subshells in it
    for stage in shell.stages(command):
        folders = (folders + folders[-1:] * stage.depth)[: stage.depth + 1]
        if stage.program in _MOVES:
            folders[-1] = _joined(folders[-1], next(iter(_operands(stage.words)), "$OLDPWD"))
        elif stage.program in _SHELLS and _RUNS_TEXT.fullmatch("".join(stage.words[-2:-1])):
            yield from _placed(stage.words[-1], folders[-1])
        else:
            yield stage, folders[-1]


def _filled(name: str, variables: dict[str, list[str]]) -> list[str]:
    """A file's name for each value of the loop variable in it."""
    used = _VARIABLE.search(name)
    if not used or used[1] not in variables:
        return [name]
    return [name.replace(used[0], value) for value in variables[used[1]]]


def _edited(stage: Stage) -> list[str]:
    if stage.program in _WRITERS:
        named = [value for flag, value in pairwise(stage.words) if flag.lower().endswith("path")]
        operands = _operands(stage.words)
        return operands if stage.program == "tee" else (named or operands)[:1]
    if stage.program in _EDITORS:
        in_place = _EDITORS[stage.program][0]
        return _after_script(stage) if any(in_place.match(w) for w in stage.words[1:]) else []
    if stage.program in ("patch", "apply_patch") or "apply" in stage.words[1:2]:
        is_trial = "--check" in stage.words or "--dry-run" in stage.words
        return [] if is_trial else _PATCHED.findall(stage.document)
    if stage.program == "sd":
        return shell.operands(stage.words)[2:]
    if stage.program.startswith(("python", "node", "uv", "bun")):
        return _written_by_script("\n".join([*stage.words, stage.document]).replace('\\"', '"'))
    return []


def _after_script(stage: Stage) -> list[str]:
    """The operands of a program such as `sed`, without its script."""
    gives_script = _EDITORS[stage.program][1]
    words = [word for word in stage.words if word not in _NO_OPERANDS]
    scripts = [value for flag, value in pairwise(words) if gives_script.fullmatch(flag)]
    operands = [w for flag, w in pairwise(words) if w[:1] != "-" and flag not in ("-v", "-F")]
    return [word for word in operands if word not in scripts] if scripts else operands[1:]


def _written_by_script(script: str) -> list[str]:
    import re

    found = []
    for write in list(_SCRIPT_WRITES.finditer(script))[:MOST]:
        target = write[write.lastindex or 0]
        if target.isidentifier():  # the strings that it was last set to, or loops over
            binding = (
                rf"\b{target} ?(?:= ?(?:[\w.]*Path\()?(\S+) *$|(?<= )in [\[(]([^\])]{{1,2000}}))"
            )
            bound = re.findall(binding, script[: write.start()].replace(";", "\n"), re.M)
            target = "".join(bound[-1]) if bound else ""
        found += re.findall(r"""["']([^"'\n]++)["']""", target)
    return found


def _operands(words: list[str]) -> list[str]:
    """A program's arguments, without options and values such as the number of lines."""
    return [
        word
        for flag, word in pairwise(words)
        if not (_OPTION_OR_NUMBER.fullmatch(word) or _TAKES_A_VALUE.fullmatch(flag))
    ]


def _resolved(folder: str, names: list[str]) -> list[str]:
    """The names as paths, without devices and those that hold a variable or a wildcard."""
    joined = (_joined(folder, name) for name in names if name.strip("-.") and name != "nul")
    return [p for p in joined if p.isprintable() and not _NO_FILE.search(p)]


def _joined(folder: str, name: str) -> str:
    """Unlike `paths.join` on Windows, it puts no drive before a name such as /dev/null."""
    if paths.is_windows(folder):
        name = paths.with_drive(folder, name).replace("\\", "/")
    if name.startswith("~/") and name.isprintable():
        name = os.path.expanduser(name)
    if paths.is_windows(name) or name.startswith(("~", "$")):
        return paths.portable(name)
    return paths.normal(name if name.startswith("/") else os.path.join(folder, name))
