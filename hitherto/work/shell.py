"""What a shell command did, as far as its text tells. Nothing here runs anything."""

import os
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

LIMIT = 20_000  # characters of a command that are looked at

_HEREDOC = re.compile(
    r"""<<-? ?["']?(\w{1,40}+)["']?([^\n]{0,500}+)\n(.*?)(?:^[ \t]*+\1$|\Z)""", re.S | re.M
)
_TOKEN = re.compile(
    r"""(?P<skip>\#[^\n]*|\\\n|\d?>&\d|(?:&|\d)?>>?\s*[^\s;|&)]+|<\s*[^\s;|&)]+)"""
    r"""|(?P<operator>&&|\|\||[;|&\n()])"""
    r"""|(?:"(?:[^"\\]|\\.)*+"?|'[^']*+'?|\\.|[^\s;|&()<>"'\\])++""",
    re.S,
)
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*+)"?|'([^']*+)'?""", re.S)
_ASSIGNMENT = re.compile(r"\w+=")
_WRAPPERS = {"time", "sudo", "env", "command", "nice", "nohup", "rtk", "then", "do", "if", "!", "{"}

_RUNNERS = """
    npm npx pnpm yarn bun bunx deno uv uvx poetry pipenv pdm hatch python python3 go cargo make
    just task mise rake bundle mvn mvnw gradle gradlew dotnet swift mix bazel cmake composer nx
    turbo zig flutter dart stack cabal sbt bash sh node
"""
_FAMILIES = {
    "test": "test tests pytest unittest jest vitest mocha rspec phpunit ctest tox nox nextest",
    "lint": "lint ruff eslint biome flake8 pylint clippy vet golangci-lint rubocop shellcheck",
    "types": "typecheck type-check tsc mypy pyright",
    "build": "build compile",
    "check": "check verify ci pre-commit",
}
_TOOLCHAINS = {
    "python": "python python3 uv uvx poetry pytest tox nox ruff flake8 pylint mypy pyright",
    "javascript": "npm npx pnpm yarn bun bunx node deno jest vitest mocha tsc eslint biome",
    "go": "go golangci-lint",
    "rust": "cargo",
}
RUNNERS = frozenset(_RUNNERS.split())
FAMILIES = {word: family for family, words in _FAMILIES.items() for word in words.split()}
_NOT_A_RUN = {"install", "add", "remove", "uninstall", "pip", "--version", "--help", "-c", "-e"}


class Check(NamedTuple):
    """A run of tests, a linter or a build."""

    command: str
    family: str
    targets: frozenset[str]  # what it was narrowed to; empty if it ran on everything
    toolchain: str  # empty for a task runner, which may run any
    folder: str  # if the command went into a subfolder first
    runner: str  # the command up to the word that makes it a check, as in `uv run pytest`


@lru_cache(maxsize=512)
def steps(command: str) -> list[list[str]]:
    """The words of each program that a command starts, less wrappers and what follows a pipe."""
    found: list[list[str]] = [[]]
    piped = False
    for token in _TOKEN.finditer(_HEREDOC.sub(r"\2", command[:LIMIT])):
        if token["operator"]:
            piped = token["operator"] == "|"
            found.append([])
        elif not token["skip"] and not piped:
            found[-1].append(_QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or "", token[0]))
    return [words for words in map(_unwrapped, found) if words]


@lru_cache(maxsize=512)
def checks(command: str) -> list[Check]:
    found, folder = [], ""
    for words in steps(command):
        if words[0] == "cd":
            folder = "" if words[-1].startswith(("/", "..")) else words[-1].strip("./")
        elif check := _as_check(words, folder):
            found.append(check)
    return found


def words_for(family: str) -> list[str]:
    """The words by which output names a family of checks."""
    return [word for word in _FAMILIES[family].split() if len(word) > 2]


def runs(command: str, program: str, *action: str) -> bool:
    """Whether a command has a step such as `git commit`, whatever options come in between."""
    return any(
        os.path.basename(words[0]) == program and _operands(words)[: len(action)] == list(action)
        for words in steps(command)
    )


def folders(command: str) -> list[str]:
    """Where a command goes with `cd` or `git -C`."""
    return [
        words[1] if words[0] == "cd" else words[2]
        for words in steps(command)
        if (words[0] == "cd" and words[1:]) or (words[:2] == ["git", "-C"] and words[2:])
    ]


def without_heredocs(command: str) -> str:
    return _HEREDOC.sub(r"<<\1\2\n\1", command)


def commit_subject(command: str) -> str:
    """The first line of the message in a `git commit` command."""
    _, _, rest = command[:LIMIT].partition(" commit")
    heredoc = _HEREDOC.search(rest)
    if heredoc and "\n" not in rest[: heredoc.start()]:
        return heredoc[3].strip().partition("\n")[0]
    words = next(iter(steps("commit" + rest)), [])
    for flag, value in pairwise(words):
        if re.fullmatch(r"-[a-z]*m|--message", flag):
            return value.strip().partition("\n")[0]
    return ""


def _unwrapped(words: list[str]) -> list[str]:
    for position, word in enumerate(words):
        timed = "timeout" in words[max(position - 1, 0) : position + 1]
        if not (word in _WRAPPERS or timed or _ASSIGNMENT.match(word)):
            return words[position:]
    return []


def _operands(words: list[str]) -> list[str]:
    pairs = pairwise(words)
    return [word for before, word in pairs if word[:1] != "-" and before not in ("-C", "-c", "-R")]


def _as_check(words: list[str], folder: str) -> Check | None:
    program = os.path.basename(words[0])
    if words[0] == "test" or words[:2] == ["npm", "ci"] or _NOT_A_RUN.intersection(words[1:3]):
        return None
    for position, word in enumerate(words[: 5 if program in RUNNERS else 1]):
        name = os.path.basename(word).partition(":")[0].removesuffix(".sh")
        if name in FAMILIES:
            rest = [w for w in words[position + 1 :] if w[:1] != "-" and w not in FAMILIES]
            targets = {*rest, word.partition(":")[2]} - {"", ".", "./...", "run"}
            toolchain = next(
                (k for k, tools in _TOOLCHAINS.items() if program in tools.split()), ""
            )
            is_named = words[position + 1 : position + 2] in (["check"], ["run"])  # `ruff check`
            runner = " ".join(words[: position + 1 + is_named])
            family = FAMILIES[name]
            return Check(" ".join(words), family, frozenset(targets), toolchain, folder, runner)
    return None
