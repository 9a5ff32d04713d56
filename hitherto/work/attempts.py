"""How one shell command relates to another that failed."""

import re

from hitherto.model import Episode
from hitherto.work import results, shell

_LOOKS_TEXT = """
    cd ls ll cat head tail grep rg find fd echo pwd which type wc tree stat file od xxd diff awk sed
    printf sleep ps lsof true test [ less jq sort du df printenv
"""
_LOOKS = frozenset(_LOOKS_TEXT.split())
_GIT_LOOKS = {"status", "log", "diff", "show", "branch", "blame", "remote", "rev-parse", "ls-files"}
_WRITES = re.compile(
    r"sed -i|(?<![\d&>])>++ *+(?!/dev/null)[\w./~\"']|\| *+(?:xargs|tee|sh|bash|psql|mysql)\b"
)
_FIXES = re.compile(r"fix\b|--write|\bfmt\b|\bformat\b")
_NOISE = re.compile(r" 2>&1| \| (?:head|tail)\b[^|;&\n]*|\Acd /\S+ && ")
_ONLY_ASKS = {"--help", "-h", "--version", "--dry-run", "--collect-only"}
_SHORT_FORMS = {"i": "install", "t": "test", "python3": "python", "pip3": "pip"}


def command(call: Episode) -> str:
    """The command without what only trims its output."""
    return _NOISE.sub("", call.text[: shell.LIMIT]).strip()


def is_same(one: Episode, other: Episode) -> bool:
    """Also when the other went on to more, or filtered its output. What comes before it counts."""
    first = command(other).partition(" && ")[0].partition(" | grep ")[0]
    return command(one) in (command(other), first)


def repeats(failure: Episode, call: Episode) -> bool:
    """Whether a call does all that the failed one tried, perhaps with more options."""
    tried, done = doing(failure), doing(call)
    if any(_ONLY_ASKS.intersection(words) for words in done):
        return False
    if blamed := results.blamed(failure):
        runs = [check for check in shell.checks(call.text) if not _FIXES.search(check.command)]
        return any(results.covers(check, blamed) for check in runs) or is_same(failure, call)
    return bool(tried) and any(set(tried[-1]) <= set(words) for words in done)


def rewords(failure: Episode, call: Episode) -> bool:
    """Whether it goes for the same things by other means, as `uv run x.py` for `python x.py`."""
    if only_looks(failure) or only_looks(call):
        files = [
            {w for words in shell.steps(c.text) for w in words[1:] if _is_file(w)}
            for c in (failure, call)
        ]
        return only_looks(failure) and only_looks(call) and bool(files[0] & files[1])
    before, after = doing(failure)[-1:], doing(call)[-1:]
    if not (before and after) or _ONLY_ASKS.intersection(after[0]):
        return False
    if results.blamed(
        failure
    ):  # a narrower run passes without curing anything, but a fixer does cure
        return bool(_FIXES.search(command(call))) and before[0][0] == after[0][0]
    wanted = [word for word in before[0][1:] if not word.startswith("-")]
    return bool(wanted) and set(wanted) <= set(after[0][1:])


def changes_something(call: Episode) -> bool:
    if call.action != "run":
        return results.is_edit(call)
    only_checks = 0 < len(shell.checks(call.text)) == len(doing(call))
    is_idle = only_looks(call) or (only_checks and not _FIXES.search(command(call)))
    return call.outcome in ("ok", "unknown") and not is_idle


def only_looks(call: Episode) -> bool:
    return not doing(call) and not _WRITES.search(command(call))


def programs(call: Episode) -> list[str]:
    """The words that another spelling of the command would share: programs and their targets."""
    words = (word.rpartition("/")[2] for words in shell.steps(call.text) for word in words[:4])
    return sorted({word for word in words if re.fullmatch(r"\w[\w.:-]*", word)} - {"run", "cd"})


def doing(call: Episode) -> list[list[str]]:
    """The steps that do more than look."""
    return [
        [_SHORT_FORMS.get(word, word) for word in words]
        for words in shell.steps(call.text)
        if words[0].rpartition("/")[2] not in _LOOKS
        and not (words[0] == "git" and _GIT_LOOKS.issuperset(words[1:2]))
    ]


def _is_file(word: str) -> bool:
    return not word.startswith("-") and ("." in word or "/" in word)
