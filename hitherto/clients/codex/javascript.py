"""Just enough JavaScript to tell a script's literals, and what it puts together from them."""

import re
from typing import Any

from hitherto.clients.lines import Json

LONGEST = 2000  # tokens between two brackets that are looked at
LONGEST_TEXT = 1_000_000  # characters that parts may be joined to
LONGEST_FIELD = 2000  # characters that a template's field is filled with
DEEPEST = 4  # brackets within brackets

_TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|([\w$]++|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
    r"|`(?:[^`\\]|\\(?s:.))*+`?|\S)"
)
FIELD = re.compile(r"\$\{(\w+)\}")
_SPECIAL = re.compile(
    r"\\(u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,5}\}|x[0-9a-fA-F]{2}|.)|" + FIELD.pattern, re.S
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}

Tokens = list[str]


def tokenize(script: str) -> Tokens:
    """Without comments."""
    return [token for token in _TOKEN.findall(script) if token]


def evaluate(tokens: Tokens, at: int, names: Json, depth: int = 0) -> Any:
    """The text, list or object that an expression at a place comes to; None if it is unknown."""
    terms = []
    while at < len(tokens) and depth < DEEPEST:
        term, at = _term(tokens, at, names, depth)
        terms.append(term)
        if tokens[at : at + 1] != ["+"]:
            break
        at += 1
    return terms[0] if len(terms) == 1 else _joined("", terms)


def _term(tokens: Tokens, at: int, names: Json, depth: int) -> tuple[Any, int]:
    """A literal or a variable, with any field or `.join(…)` after it, and where it ends."""
    token, end = tokens[at], at + 1
    value: Any = token if token.isdigit() else names.get(token)
    if tokens[at : at + 3] == ["String", ".", "raw"]:
        value, end = "".join(tokens[at + 3 : at + 4])[1:-1], at + 4
    elif token[0] in "\"'`":
        value = _string(token, names)
    elif token in ("[", "{"):
        inside = enclosed(tokens, at)
        entries, end = entries_of(inside), end + len(inside) + 1
        if token == "[":
            value = [evaluate(entry, 0, names, depth + 1) for entry in entries]
        else:
            value = {e[0].strip("\"'"): evaluate(e[2:] or e, 0, names, depth + 1) for e in entries}
    after = [*tokens[end : end + 4], "", "", "", ""]
    if after[:3] == [".", "join", "("]:
        return _joined(_string(after[3], {}), value), end + 5
    if after[0] == "." and isinstance(value, dict):
        return value.get(after[1]), end + 2
    return value, end


def _joined(separator: str, terms: Any) -> str | None:
    fits = are_texts(terms) and sum(map(len, terms)) + len(separator) * len(terms) < LONGEST_TEXT
    return separator.join(terms) if fits else None


def are_texts(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(one, str) for one in value)


def enclosed(tokens: Tokens, start: int) -> Tokens:
    """What lies between a bracket and its partner."""
    depth, end = 0, min(start + LONGEST, len(tokens))
    for at in range(start, end):
        if not (depth := depth + _nesting(tokens[at])):
            return tokens[start + 1 : at]
    return tokens[start + 1 : end]


def entries_of(tokens: Tokens) -> list[Tokens]:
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


def _string(literal: str, names: Json) -> str:
    """A template's fields are filled in where they are known."""

    def plain(match: re.Match[str]) -> str:
        code, name = match.groups()
        if name:
            value = names.get(name) if literal[0] == "`" else None
            return value if isinstance(value, str) and len(value) <= LONGEST_FIELD else match[0]
        return chr(int(code[1:].strip("{}"), 16)) if code[1:] else _ESCAPED.get(code, code)

    text = _SPECIAL.sub(plain, literal[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins pairs
