"""What a shell command did, as far as its text tells. Hooks import this too."""

from functools import lru_cache
from itertools import pairwise

from hitherto import regex

LIMIT = 20_000  # characters of a command that are looked at
CACHED = 2000  # commands, which are parsed when they are read and again for their digest

_HEREDOC = regex.lazy(
    r"""(?sm)<<-? ?["']?(\w{1,40}+)["']?([^\n]{0,500}+)\n(.*?)(?:^[ \t]*+\1$|\Z)"""
)
_TOKEN = regex.lazy(
    r"""(?s)(?P<skip>\#[^\n]*|[\\`]\n|[\d*]?>&[\d-]"""
    r"""|\(\([^()\n]{0,200}+\)\)|(?<=\[\[ )[^\]\n]{0,200}+(?=\]\]))"""  # `>` compares in these
    r"""|(?P<redirection>[&\d*]?>[>|]?|<++)(?!\()"""
    r"""|(?P<operator>&&|\|[|&]?|[;&\n()])"""
    r"""|(?:"(?:[^"\\]|\\.)*+"?|'[^']*+'?|\\.|[^\s;|&()<>"'\\])++"""
)
_QUOTED = regex.lazy(r"""(?s)"((?:[^"\\]|\\.)*+)"?|'([^']*+)'?|\\( )""")
_NEEDS_QUOTES = regex.lazy(r"[\s|;&()]")
_MESSAGE_OPTION = regex.lazy(r"-[a-z]*m|--message")
_ASSIGNMENT = regex.lazy(r"\w+=")
_WRAPPERS = {"time", "sudo", "env", "command", "nice", "nohup", "rtk", "proxy"}
_WRAPPERS |= {"if", "then", "else", "do", "!", "{"}

_RUNNERS_TEXT = """
    npm npx pnpm yarn bun bunx deno uv uvx poetry pipenv pdm hatch python python3 go cargo make
    just task mise rake bundle mvn mvnw gradle gradlew dotnet swift mix bazel cmake composer nx
    turbo zig flutter dart stack cabal sbt bash sh node
"""
_RUNNERS = frozenset(_RUNNERS_TEXT.split())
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
_FAMILY_OF = {word: family for family, words in _FAMILIES.items() for word in words.split()}
_NOT_A_RUN = {"install", "add", "remove", "uninstall", "pip", "--version", "--help", "-c", "-e"}


class Stage:
    """One program of a command."""

    def __init__(self, is_piped: bool = False, depth: int = 0) -> None:
        self.depth = depth  # of the subshells around it
        self.is_piped = is_piped  # whether it follows a pipe
        self.words: list[str] = []  # without wrappers such as `sudo`
        self.inputs: list[str] = []  # the files after `<`
        self.outputs: list[str] = []  # and after `>` or `>>`
        self.document = ""  # its here-document

    @property
    def program(self) -> str:
        return program(self.words)


class Check:
    """A run of tests, a linter or a build. ``at`` is the place of the word that makes it one."""

    def __init__(self, words: list[str], at: int, family: str, folder: str) -> None:
        self.command, self.family = joined(words), family
        self.folder = folder  # if the command went into a subfolder first
        rest = [word for word in words[at + 1 :] if word[:1] != "-" and word not in _FAMILY_OF]
        # What it was narrowed to; empty if it ran on everything.
        self.targets = {*rest, words[at].partition(":")[2]} - {"", ".", "./...", "run"}
        chains = (name for name, tools in _TOOLCHAINS.items() if program(words) in tools.split())
        self.toolchain = next(chains, "")  # empty for a task runner, which may run any
        self.tool = program(words[at:]).partition(":")[0]  # as `pytest`, or the script `lint`
        has_verb = words[at + 1 : at + 2] in (["check"], ["run"])  # `ruff check`
        self.runner = " ".join(words[: at + (2 if has_verb else 1)])  # as in `uv run pytest`


@lru_cache(maxsize=CACHED)
def stages(command: str) -> list[Stage]:
    """The programs that a command starts, in order."""
    command, found, redirection = command[:LIMIT], [Stage()], ""
    documents = (heredoc[3] for heredoc in _HEREDOC.finditer(command))
    bare = _HEREDOC.sub(lambda one: f"<<{one[1]}{one[2]}", command)  # a template would load `re`
    for token in _TOKEN.finditer(bare):
        stage = found[-1]
        if token["operator"]:
            goes_on = stage.is_piped and not stage.words and token["operator"] == "\n"
            depth = max(stage.depth + {"(": 1, ")": -1}.get(token[0], 0), 0)
            found.append(Stage(goes_on or token["operator"] in ("|", "|&"), depth))
        elif not token.lastgroup:
            word = _QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or quoted[3] or "", token[0])
            if not redirection:
                stage.words.append(word)
            elif redirection == "<<":
                stage.document = next(documents, "")
            elif redirection == "<":
                stage.inputs.append(word)
            elif redirection.startswith((">", "1>")):
                stage.outputs.append(word)
        redirection = token["redirection"]
    for stage in found:
        stage.words = _unwrapped(stage.words)
    return [stage for stage in found if stage.words or stage.outputs]


def steps(command: str) -> list[list[str]]:
    """The words of each program that a command starts, but for those that follow a pipe."""
    return [stage.words for stage in stages(command) if stage.words and not stage.is_piped]


def program(words: list[str]) -> str:
    """A program's bare name, in lower case, since PowerShell takes any."""
    return _bare_name(words[0]) if words else ""


@lru_cache(maxsize=CACHED)
def _bare_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    return name.removesuffix(".exe").removesuffix(".cmd")


@lru_cache(maxsize=CACHED)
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


def runs(command: str, name: str, *action: str) -> bool:
    """Whether a command has a step such as `git commit`, whatever options come in between."""
    return any(
        program(words) == name and operands(words)[: len(action)] == list(action)
        for words in steps(command)
    )


def joined(words: list[str]) -> str:
    """The words as a command again, with quotes around those that need them."""
    return " ".join(repr(word) if _NEEDS_QUOTES.search(word) else word for word in words)


def operands(words: list[str]) -> list[str]:
    """A program's arguments, without its options."""
    pairs = pairwise(words)
    return [word for before, word in pairs if word[:1] != "-" and before not in ("-C", "-c", "-R")]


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
        if _MESSAGE_OPTION.fullmatch(flag):
            return value.strip().partition("\n")[0]
    return ""


def _unwrapped(words: list[str]) -> list[str]:
    for position, word in enumerate(words):
        timed = "timeout" in words[max(position - 1, 0) : position + 1]
        if not (word in _WRAPPERS or timed or _ASSIGNMENT.match(word)):
            return words[position:]
    return []


def _as_check(words: list[str], folder: str) -> Check | None:
    if words[0] == "test" or words[:2] == ["npm", "ci"] or _NOT_A_RUN.intersection(words[1:3]):
        return None
    for position, word in enumerate(words[: 5 if program(words) in _RUNNERS else 1]):
        if family := _FAMILY_OF.get(program([word]).partition(":")[0].removesuffix(".sh")):
            return Check(words, position, family, folder)
    return None
