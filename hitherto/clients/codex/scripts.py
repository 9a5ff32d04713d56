"""Code mode, in which the model calls tools from JavaScript.

Only a script's literals are read. What it computes while it runs cannot be known.
"""

import re
from typing import NamedTuple

from hitherto.clients.lines import Json

COMMAND_KEYS = ("cmd", "command")
LONGEST = 200  # tokens of a call's arguments that are looked at
LISTS = 20  # of a script that are searched for commands

_TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|([\w$]++|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
    r"|`(?:[^`\\]|\\(?s:.))*+`?|\S)"
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}

Tokens = list[str]


class Step(NamedTuple):
    tool: str
    arguments: Json  # a bare string is under "input"


def steps(script: str) -> list[Step]:
    """The tool calls that a script spells out. A loop over a list gives one for each command."""
    tokens = [token for token in _TOKEN.findall(script) if token]
    constants = {
        tokens[at - 1]: text
        for at in range(1, len(tokens) - 1)
        if tokens[at] == "=" and (text := _string(tokens[at + 1 : at + 5])) is not None
    }
    found, listed = [], None
    for at in range(len(tokens) - 3):
        if tokens[at] == "tools" and tokens[at + 1] == "." and tokens[at + 3] == "(":
            tool, inside = tokens[at + 2], _enclosed(tokens[at + 3 : at + LONGEST])
            given = _arguments(inside, constants)
            if tool.endswith("_command") and not given.keys() & COMMAND_KEYS and listed is None:
                listed = _listed(tokens, constants)
                found += [Step(tool, given | one) for one in listed] or [Step(tool, given)]
            else:
                found.append(Step(tool, given))
    return found


def _arguments(tokens: Tokens, constants: dict[str, str]) -> Json:
    """Those of an object's values that are strings, numbers or the names of constants."""
    found: Json = {}
    is_object = tokens[:1] == ["{"]
    for entry in _entries(tokens[1:-1]) if is_object else [["input", ":", *tokens]]:
        key, value = _string(entry[:1]) or entry[0], entry[2:] or entry[:1]
        if (text := _string(value)) is not None:
            found[key] = text
        elif len(value) == 1 and (value[0] in constants or value[0].isdigit()):
            found[key] = constants.get(value[0], value[0])
    return found


def _listed(tokens: Tokens, constants: dict[str, str]) -> list[Json]:
    """The commands in the script's first list that has any: as strings, pairs or objects."""
    for at in [at for at, token in enumerate(tokens) if token == "["][:LISTS]:
        found = []
        for entry in _entries(_enclosed(tokens[at:])):
            if entry[0] == "{":
                found.append(_arguments(entry, constants))
            else:  # beside a label or a folder, the command is the one with the most words
                texts = filter(None, map(_string, [*_entries(entry[1:-1]), entry]))
                found.append({"cmd": max(texts, key=lambda text: text.count(" "), default="")})
        commands = [one for one in found if any(map(one.get, COMMAND_KEYS))]
        if any(" " in one.get(key, "") for one in commands for key in COMMAND_KEYS):
            return commands
    return []


def _enclosed(tokens: Tokens) -> Tokens:
    """What lies between the first token, a bracket, and its partner."""
    depth = 0
    for at, token in enumerate(tokens):
        if not (depth := depth + _nesting(token)):
            return tokens[1:at]
    return tokens[1:]


def _entries(tokens: Tokens) -> list[Tokens]:
    """Split at the commas that are in no brackets."""
    entries: list[Tokens] = [[]]
    depth = 0
    for token in tokens:
        depth += _nesting(token)
        if token == "," and not depth:
            entries.append([])
        else:
            entries[-1].append(token)
    return list(filter(None, entries))


def _nesting(token: str) -> int:
    return (token in ("(", "[", "{")) - (token in (")", "]", "}"))


def _string(tokens: Tokens) -> str | None:
    """The value of the literal that the tokens begin with, unless more is added to it."""
    if tokens[:3] == ["String", ".", "raw"]:
        return "".join(tokens[3:4])[1:-1]
    if not tokens or tokens[0][0] not in "\"'`" or tokens[1:2] == ["+"]:
        return None
    return _ESCAPE.sub(_unescaped, tokens[0][1:-1])


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
