"""What got a failing command to work, kept for the next session that meets the same error."""

import re
from dataclasses import dataclass

from hitherto import templates
from hitherto.capture import diagnostics, shell
from hitherto.model import Episode
from hitherto.store.db import Store
from hitherto.views import work

WINDOW = 30  # calls after a failure in which its cure is looked for
REWORDED = 3  # and in which a differently worded command can count as the same attempt
STEPS = 4

_LOOKS_TEXT = """
    cd ls ll cat head tail grep rg find fd echo pwd which type wc tree stat file od xxd diff awk sed
    printf sleep ps lsof true test [ less jq sort du df printenv
"""
_LOOKS = frozenset(_LOOKS_TEXT.split())
_GIT_LOOKS = ("status", "log", "diff", "show", "branch", "blame", "remote", "rev-parse", "ls-files")
_FIXES = re.compile(r"fix\b|--write|\bfmt\b|\bformat\b")
# Somebody allowed that once. It is not a cure to hand on.
_BYPASSES = re.compile(r"--no-verify|--force\b|push -f\b|SKIP=|HUSKY=0|LEFTHOOK=0|\|\| true")
_NOISE = re.compile(r"\n# .*\Z| 2>&1| \| (?:head|tail)\b[^|;&\n]*|\Acd /\S+ && ")


@dataclass(frozen=True)
class Cure:
    failure: Episode
    error: str
    steps: list[Episode]  # the commands and edits in between
    success: Episode


def update(db: Store, session_id: int, episodes: list[Episode], top: str) -> None:
    db.execute("DELETE FROM cures WHERE session_id = ?", (session_id,))
    for cure in find([episode for episode in episodes if work.is_project_work(episode, top)]):
        edited = {step.path.rpartition("/")[2] for step in cure.steps if step.path}
        only_edits = _same_command(cure) and all(step.path for step in cure.steps)
        values = {
            "session": session_id,
            "signature": diagnostics.signature(cure.error),
            "ref": cure.failure.ref,
            "time": cure.failure.time,
            "programs": " ".join(_programs(cure.failure.text)),
            "files": "\n".join(sorted(edited)) if only_edits else "",
            "text": _render(cure, top),
        }
        db.execute(f"INSERT INTO cures VALUES (:{', :'.join(values)})", values)


def find(calls: list[Episode]) -> list[Cure]:
    found: list[Cure] = []
    for position, call in enumerate(calls):
        if call.via == "Bash" and call.outcome == "failed":
            later = [
                c for c in calls[position + 1 : position + 1 + WINDOW] if c.actor == call.actor
            ]
            found += filter(None, [_cure(call, later)])
    return found


def _cure(failure: Episode, later: list[Episode]) -> Cure | None:
    error = diagnostics.headline(failure.output)
    signature = diagnostics.signature(error)
    if not signature or (_only_looks(failure.text) and "option" not in error):
        return None  # a probe that found nothing is not broken
    runs = [
        (n, call) for n, call in enumerate(later) if call.via == "Bash" and call.outcome == "ok"
    ]
    again = [n for n, call in runs if _repeats(failure, call)]
    reworded = [n for n, call in runs if n < REWORDED and _rewords(failure, call)]
    if not (again or reworded):
        return None
    end = (again or reworded)[0]
    failures = (call for call in later[:end] if call.outcome == "failed" and call.via == "Bash")
    if any(diagnostics.signature(diagnostics.headline(c.output)) == signature for c in failures):
        return None  # what came before that did not help; its own cure is the one
    cure = Cure(failure, error, list(filter(_changes_something, later[:end])), later[end])
    commands = [call.text for call in (*cure.steps, cure.success) if call.via == "Bash"]
    is_luck = not cure.steps and _same_command(cure)
    return None if is_luck or any(map(_BYPASSES.search, commands)) else cure


def _repeats(failure: Episode, call: Episode) -> bool:
    """Whether a call does all that the failed one tried, perhaps with more options."""
    if blamed := work.blamed(failure):
        runs = [check for check in shell.checks(call.text) if not _FIXES.search(check.command)]
        return any(work.covers(check, blamed) for check in runs) or _same(failure, call)
    tried = [set(words) for words in shell.steps(failure.text) if words[0] != "cd"]
    if tried and all(_only_looks(" ".join(words)) for words in shell.steps(failure.text)):
        return False  # the same look without the part that failed shows nothing
    done = [set(words) for words in shell.steps(call.text)]
    return bool(tried) and any(tried[-1] <= words for words in done)


def _rewords(failure: Episode, call: Episode) -> bool:
    """Whether it is another way to the same end, as `python3 x.py` is for `python x.py`."""
    if work.blamed(failure) and not _FIXES.search(call.text):
        return False  # a narrower run passes without curing anything
    if _only_looks(call.text) != _only_looks(failure.text):
        return False
    before, after = ({w for words in _working(c.text) for w in words[1:]} for c in (failure, call))
    shared = {word for word in before & after if not word.startswith("-")}
    subcommands = [[words[:2] for words in _working(c.text)][-1:] for c in (failure, call)]
    same_tool = bool(work.blamed(failure)) and bool(
        set(_programs(failure.text)) & set(_programs(call.text))
    )
    return (
        any("." in w or "/" in w for w in shared) or subcommands[0] == subcommands[1] or same_tool
    )


def _changes_something(call: Episode) -> bool:
    if call.via != "Bash":
        return work.is_edit(call)
    only_checks = len(shell.checks(call.text)) == len(_working(call.text))
    is_idle = _only_looks(call.text) or (only_checks and not _FIXES.search(_command(call)))
    return call.outcome in ("ok", "unknown") and not is_idle


def _only_looks(command: str) -> bool:
    writes = re.search(r"sed -i|(?<![\d&])>+ *(?!/dev/null)[\w./~\"']", command.partition("\n#")[0])
    return not writes and all(
        words[0].rpartition("/")[2] in _LOOKS
        or (words[0] == "git" and set(words[1:2]) <= {*_GIT_LOOKS})
        for words in shell.steps(command)
    )


def _working(command: str) -> list[list[str]]:
    return [words for words in shell.steps(command) if words[0] != "cd"]


def _programs(command: str) -> list[str]:
    """The words that another spelling of the command would share: programs and their targets."""
    words = (word.rpartition("/")[2] for words in _working(command) for word in words[:4])
    return sorted({word for word in words if re.fullmatch(r"\w[\w.:-]*", word)} - {"run"})


def _command(call: Episode) -> str:
    return _NOISE.sub("", call.text).strip()


def _same(one: Episode, other: Episode) -> bool:
    return _command(one) == _command(other)


def _same_command(cure: Cure) -> bool:
    """Also when it ran again in a chain, or with its output filtered."""
    parts = _command(cure.success).split(" && ")
    is_inside = _command(cure.failure) in (part.partition(" | grep ")[0] for part in parts)
    return _same(cure.failure, cure.success) or (is_inside and bool(cure.steps))


def _render(cure: Cure, top: str) -> str:
    def shown(call: Episode) -> dict[str, str]:
        return {
            "path": call.path,
            "text": (call.text if call.path else _command(call)).replace(f"{top}/", ""),
        }

    distinct = list({step.path or step.text: step for step in cure.steps}.values())
    commands = [step for step in distinct if not step.path][-STEPS:]
    edits = [step for step in distinct if step.path][-max(STEPS - len(commands), 1) :]
    return templates.render(
        "cure",
        failed=shown(cure.failure)["text"],
        error=cure.error.replace(f"{top}/", ""),
        steps=[shown(step) for step in distinct if step in commands + edits],
        more=len(distinct) - len(commands + edits),
        worked="" if _same_command(cure) else shown(cure.success)["text"],
    ).strip()
