"""Finding the lines of a command's output that say what went wrong."""

import re

LIMIT = 100_000  # characters that are looked at
# From the most telling kind of line to the least.
_PATTERNS = (
    r"^(?:--- FAIL|FAILED \S|\(fail\) |FAIL ++\S++ >|● \S|[✕×] |not ok )",
    r"^(?:E ++|\[)?(?:[\w.]{0,80}(?:Error|Exception)|panic|fatal|error(?:\[\w++\])?|ERROR): "
    r"(?!script \"|failed to push)",
    r"^\S{1,200}?[:(]\d++[:,]\d++\)?:? \S|^\S++ (?:format|parse|organizeImports) ━",
    r"(?i)(?:illegal|invalid|unrecognized|unknown) (?:option|flag|command|argument)|not found"
    r"|no such file|no matches found|denied|refused|no module named|cannot |can't |could not "
    r"|unable to |not (?:set|installed|defined|running)",
    r"(?i)(?<![\w/-])(?<!\w\.)(?:err(?:or)?|fail|failed|failure)(?![\w-]|\.\w)",
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*+[ -/]*+[@-~]")


def find(output: str, most: int) -> list[str]:
    """The lines that say what went wrong, the most telling first."""
    lines, found = lines_of(output), list[str]()
    for pattern in _PATTERNS:
        found += filter(re.compile(pattern).search, lines)
        if len(set(found)) >= most:
            break
    return list(dict.fromkeys(found))[:most]


def plain(output: str) -> str:
    return _COLOUR.sub("", output)


def lines_of(output: str) -> list[str]:
    if len(output) > LIMIT:
        output = f"{output[: LIMIT // 2]}\n{output[-LIMIT // 2 :]}"
    return [line.strip()[:300] for line in plain(output).splitlines()]
