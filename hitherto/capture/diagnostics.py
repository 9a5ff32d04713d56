"""Finding the line of a command's output that says what went wrong, and knowing it again."""

import re

LIMIT = 100_000  # characters that are looked at
# From the most telling kind of line to the least. Trouble with the environment comes first,
# because it is the cause of whatever else fails.
_PATTERNS = (
    r"^(?:E ++)?(?:ModuleNotFound|Import)Error: |command not found|Cannot find module"
    r"|: (?:illegal|invalid|unrecognized|unknown) option|EADDRINUSE|ddress already in use",
    r"^(?:--- FAIL|FAILED \S|\(fail\) |FAIL ++\S++ >|● \S|[✕×] |not ok )",
    r"^(?:E ++|\[)?(?:[\w.]{0,80}(?:Error|Exception)|panic|fatal|error(?:\[\w++\])?|ERROR): "
    r"(?!script \"|failed to push)",
    r"^\S{1,200}?[:(]\d++[:,]\d++\)?:? \S|^\S++ (?:format|parse|organizeImports) ━",
    r"(?i)(?:illegal|invalid|unrecognized|unknown) (?:option|flag|command|argument)|not found"
    r"|no such file|no matches found|denied|refused|no module named|cannot |can't |could not "
    r"|unable to |not (?:set|installed|defined|running)",
    r"(?i)(?<![\w./-])(?:err(?:or)?|fail|failed|failure)(?![\w.-])",
)
_EXIT = re.compile(r"(?:Error: )?Exit code \d+$|[$>] |\W*$")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*+[ -/]*+[@-~]")
_FILE = r"[\w.@+-]{1,80}\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|c|h|cpp|cs|php|sh|sql|s?css|vue)\b"
_PATH = re.compile(rf"""(?<![\w./@~-])(?:[\w.@~+-]*+(?:/[\w.@+-]++)++/?|{_FILE})""")
_NUMBER = re.compile(r"(?<![A-Za-z\d_])(?:0x[\da-f]++|[\da-f]{7,}+\b|\d[\d.:,]*+(?:m?s\b)?)")
_MISSING = re.compile(r"(?i)no such file|not find module|does not exist|did not match|not found")
_GENERIC_TEXT = """
    error errors err fail failed fails failure failures fatal exit exited code status with found
    test tests task script command npm make passed in at of the a some were emitted while running
    checks warnings line eval bash sh zsh lint build problem problems
"""
_GENERIC = frozenset(_GENERIC_TEXT.split())
_ONE_OFFS = ("Automatic merge failed", "ould not apply", "CONFLICT")


def find(output: str, most: int) -> list[str]:
    """The lines that say what went wrong, the most telling first."""
    lines, found = _lines(output), list[str]()
    for pattern in _PATTERNS:
        found += filter(re.compile(pattern).search, lines)
        if len(set(found)) >= most:
            break
    return list(dict.fromkeys(found))[:most]


def headline(output: str) -> str:
    """The most telling line or, in output with none that we know, the first that says anything."""
    lines = find(output, 1) or [line for line in _lines(output) if not _EXIT.match(line)]
    return lines[0] if lines else ""


def signature(line: str) -> str:
    """The line less paths and numbers; nothing if that leaves too little to know it by."""
    if any(sign in line for sign in _ONE_OFFS):
        return ""
    # Where a file is what is missing, its name is the error.
    keeps_name = bool(_MISSING.search(line))
    head, _, rest = line.partition(": ")
    if keeps_name and rest:
        line = f"{_PATH.sub(' ', head)}: {_PATH.sub(lambda path: _base(path[0]), rest)}"
    else:
        line = _PATH.sub(lambda path: _base(path[0]) if "bin/" in path[0] else " ", line)
    words = re.findall(r"-{0,2}\w[\w-]*", _NUMBER.sub(" ", line.removeprefix("E ")))
    telling = [word for word in words if word.lower() not in _GENERIC]
    is_a_name = any(re.search(r"\w[A-Z_]", word) for word in telling)
    return " ".join(telling) if len(telling) > 1 or is_a_name else ""


def plain(output: str) -> str:
    return _COLOUR.sub("", output)


def _base(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _lines(output: str) -> list[str]:
    if len(output) > LIMIT:
        output = f"{output[: LIMIT // 2]}\n{output[-LIMIT // 2 :]}"
    return [line.strip()[:300] for line in plain(output).splitlines()]
