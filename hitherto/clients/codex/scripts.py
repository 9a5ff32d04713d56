"""Code mode, in which the model calls tools from JavaScript.

What a script learns only as it runs cannot be known.
"""

import re
from typing import Any, NamedTuple

from hitherto.clients.codex import javascript
from hitherto.clients.codex.javascript import LONGEST, Tokens, enclosed, evaluate
from hitherto.clients.lines import Json

LISTS = 20  # of a script that are searched for commands
ROUNDS = 50  # of a loop

# These are matched against tokens with spaces between them. Each gives a parameter's name.
_MAPPED = re.compile(r"\. (?:map|forEach) \( (?:async )?(?:\( )?(\w+)")
_HELPER = re.compile(r"= (?:async )?(?:\( )?(\w+) (?:\) )?= >|\( (\w+) \) \{")


class Step(NamedTuple):
    tool: str
    arguments: Json  # a bare string is under "input"


def steps(script: str) -> list[Step]:
    """The tool calls that a script spells out. One in a loop or a helper counts for each value."""
    tokens = javascript.tokenize(script)
    names: Json = {}  # the variables, as far as the script has come
    varying: dict[str, list[Any]] = {}  # those that take several values
    found, has_listed = [], False
    for at in range(1, len(tokens) - 1):
        if tokens[at] == "=" and tokens[at + 1] not in ("=", ">"):
            names[tokens[at - 1]] = evaluate(tokens, at + 1, names)
            varying.pop(tokens[at - 1], None)
        varying |= _varying(tokens, at, names)
        if tokens[at - 1 : at + 1] == ["tools", "."] and tokens[at + 2 : at + 3] == ["("]:
            tool, calls = tokens[at + 1], _calls(enclosed(tokens, at + 2), names, varying)
            if tool.endswith("_command") and not any(map(command, calls)) and not has_listed:
                calls, has_listed = [calls[0] | one for one in _listed(tokens, names) or [{}]], True
            found += [Step(tool, given) for given in calls]
    return found


def command(given: Json) -> Any:
    """A shell call's text or list of words, if it is known."""
    return given.get("cmd") or given.get("command")


def _calls(inside: Tokens, names: Json, varying: dict[str, list[Any]]) -> list[Json]:
    """A call's arguments, once for each value of a variable that they depend on."""
    for name in sorted(varying.keys() & {*inside, *javascript.FIELD.findall("".join(inside))}):
        calls = [_arguments(evaluate(inside, 0, names | {name: one})) for one in varying[name]]
        if calls and calls != [_arguments(evaluate(inside, 0, names))] * len(calls):
            return calls
    return [_arguments(evaluate(inside, 0, names))]


def _varying(tokens: Tokens, at: int, names: Json) -> dict[str, list[Any]]:
    """The variable of a loop or a one-argument helper that begins here, with its values."""
    before, ahead = tokens[at - 1], " ".join(tokens[at : at + 7])
    name, values = before, None
    if tokens[at] == "of":
        values = evaluate(tokens, at + 1, names)
    elif mapped := _MAPPED.match(ahead):
        openings = (n for n in range(at, max(at - LONGEST, -1), -1) if tokens[n] == "[")
        start = next(openings, at) if before == "]" else at - 1
        name, values = mapped[1], evaluate(tokens, start, names)
    elif (tokens[at] == "=" or tokens[at - 2] == "function") and (helper := _HELPER.match(ahead)):
        uses = (n for n in range(at, at + LONGEST) if tokens[n : n + 2] == [before, "("])
        name, values = helper[1] or helper[2], [evaluate(tokens, n + 2, names) for n in uses]
    return {name: values[:ROUNDS]} if isinstance(values, list) else {}


def _arguments(value: object) -> Json:
    """Those that are known to be texts, or lists of them."""
    given = (
        value if isinstance(value, dict) else {"input": value if isinstance(value, str) else None}
    )
    return {key: v for key, v in given.items() if isinstance(v, str) or javascript.are_texts(v)}


def _listed(tokens: Tokens, names: Json) -> list[Json]:
    """The commands in the script's first list that has any: as strings, pairs or objects."""
    for at in [at for at, token in enumerate(tokens) if token == "["][:LISTS]:
        entries = javascript.entries_of(enclosed(tokens, at))
        found = [_listed_call(evaluate(entry, 0, names)) for entry in entries]
        commands = list(filter(command, found))
        if any(" " in str(command(one)) for one in commands):
            return commands
    return []


def _listed_call(entry: object) -> Json:
    """Beside a label or a folder, the command is the text with the most words."""
    if isinstance(entry, dict):
        return _arguments(entry)
    texts = [one for one in (entry if isinstance(entry, list) else [entry]) if isinstance(one, str)]
    return {"cmd": max(texts, key=lambda text: text.count(" "), default="")}
