"""Patterns that cost a process nothing until it uses them, and little then.

Python compiles a pattern anew in each process, which takes a hook longer than all its other work.
So the installer saves their programs in the runtime. Without that file `re` compiles them as usual,
and so it does under another version of Python.
"""

import marshal
import os
import sys
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern
    from re import compile as lazy
    from typing import Any

__all__ = ["each", "lazy", "save"]

_FILE = f"patterns-{sys.hexversion:x}.pack"
_declared: list[tuple[str, int]] = []


class _Lazy:
    """Stands in for `re.compile` at the top of a module. Never give it a user's text."""

    def __init__(self, pattern: str, flags: int = 0) -> None:
        self.pattern, self._flags = pattern, int(flags)
        _declared.append((pattern, self._flags))

    def __getattr__(self, name: str) -> object:
        vars(self)[name] = found = getattr(_compiled(self.pattern, self._flags), name)
        return found


if not TYPE_CHECKING:
    lazy = _Lazy


def each(*patterns: str) -> "list[Pattern[str]]":
    return list(map(lazy, patterns))


def save(folder: str) -> None:
    """Write the programs of the patterns that have been imported, into a copy of the package."""
    programs = {key: marshal.dumps(program) for key in _declared if (program := _program(*key))}
    with open(os.path.join(folder, _FILE), "wb") as file:
        marshal.dump(programs, file)


def _program(pattern: str, flags: int) -> "tuple[Any, ...]":
    """What `re` hands to its engine, or nothing if that private form does not give the same."""
    import re

    try:
        from re import _compiler, _parser  # type: ignore[attr-defined]

        parsed, usual = _parser.parse(pattern, flags), re.compile(pattern, flags)
        names = {number: name for name, number in usual.groupindex.items()}
        code = list(map(int, _compiler._code(parsed, flags)))
        groups = (
            usual.groups,
            dict(usual.groupindex),
            tuple(map(names.get, range(usual.groups + 1))),
        )
        program = (pattern, usual.flags, code, *groups)
        return program if _run(program) == usual else ()
    except Exception:
        return ()


def _run(program: "tuple[Any, ...]") -> object:
    return __import__("_sre").compile(*program)


@cache
def _compiled(pattern: str, flags: int) -> object:
    if program := _saved().get((pattern, flags)):
        try:
            return _run(marshal.loads(program))
        except Exception:
            pass  # another build of this version, whose engine differs
    import re

    return re.compile(pattern, flags)


@cache
def _saved() -> dict[tuple[str, int], bytes]:
    try:
        with open(os.path.join(os.path.dirname(__file__), _FILE), "rb") as file:
            return dict(marshal.loads(file.read()))
    except FileNotFoundError:
        return {}
