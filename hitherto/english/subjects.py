"""The files and names that a memory mentions."""

import re

from hitherto import regex
from hitherto.english import grammar, lexicon
from hitherto.english.terms import STOP_WORDS, composed

MOST = 20
_TOKEN = regex.lazy(r"`[^`\n]{2,60}`|[\w~./@+#*-]++(?:(?<=\*\.)\{[\w,]{1,60}+\})?")
_GLOB = regex.lazy(r"(?=.*[a-z])(?=.*(?:\*\.[a-z{]|/\*|\*/))[\w./*{},@-]++")
_FILE = regex.lazy(
    r"[\w~./@-]+\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|c|h|cpp|cs|php|sh|sql|md|toml|ya?ml"
    r"|json|ini|cfg|lock|html|s?css|vue|tf|txt|env)|[\w~.@-]*(?:/[\w.@-]+){2,}/?|(?:[\w.-]++/)++"
    r"|Makefile|Dockerfile"
)
_IDENTIFIER = regex.lazy(r"[A-Za-z](?=\w*_\w)\w++|[a-z]+[A-Z]\w*|[A-Z]+-\d+")
_COMMON = lexicon.VERBS | lexicon.stems(
    "always never avoid drop stop don why how apply rule note decision every each new all make"
)
_CONDITIONAL = "A rule that applies only "
_ON_FILES = regex.lazy(
    rf"""{_CONDITIONAL}(?:in (?P<folder>[^"\n]{{1,200}}?/))? ?(?:to (?!")(?P<globs>.+))?:\n"""
)


def conditional(condition: str, rule: str) -> str:
    """The text of a rule that applies "in FOLDER/", "to GLOB, GLOB", both, or in another case."""
    return f"{_CONDITIONAL}{condition}:\n\n{rule}"


def links(text: str) -> list[tuple[str, str]]:
    """The relations and targets that follow from a memory's text."""
    return [("about", one) for one in of(text)] + [("applies_to", f) for f in _applying_to(text)]


def of(text: str) -> list[str]:
    """The subjects of a text, such as `file:src/app.py`, `file:*.sql` and `name:redis`."""
    found = (_subject(token[0]) for token in _TOKEN.finditer(composed(text[:5000])))
    return list(dict.fromkeys(filter(None, found)))[:MOST]


def paths(text: str) -> list[str]:
    """The files with a folder that a text names. It is far quicker to find only these."""
    tokens = _TOKEN.findall(composed(text[:5000])) if "/" in text else []
    found = (_subject(token) for token in tokens if "/" in token)
    return [one.removeprefix("file:") for one in found if one.startswith("file:")]


def _applying_to(rule: str) -> list[str]:
    found = _ON_FILES.match(rule[:2000])
    if not found:
        return []
    globs = re.split(r", (?![^{}]{0,200}+\})", found["globs"] or "")
    return [f"file:{found['folder'] or ''}{re.sub(r'^[.]?/', '', glob)}" for glob in globs]


def _subject(token: str) -> str:
    word = token.strip("`").rstrip(".").removeprefix("./")
    if re.match(r"\*\*?\w", word) or not _GLOB.fullmatch(word):  # the stars are emphasis
        word = word.strip("*").rstrip(".")
    elif not word.startswith("/"):
        return f"file:{word}"
    is_library = word.endswith(".js") and word[0].isupper() and "/" not in word  # Node.js
    if _FILE.fullmatch(word) and not word.startswith("//") and not is_library:
        return f"file:{word}"
    is_proper = word[:1].isupper() and len(word) > 1 and word.lower() not in STOP_WORDS
    if is_proper and grammar.stem(word.lower()) not in _COMMON:
        return f"name:{word.lower()}"
    return f"name:{word.lower()}" if token[0] == "`" or _IDENTIFIER.fullmatch(word) else ""
