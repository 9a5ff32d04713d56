"""What got a failing command to work, kept for the next session that meets the same error."""

import re
from dataclasses import dataclass

from hitherto import templates
from hitherto.model import Episode
from hitherto.work import attempts, diagnostics

WINDOW = 30  # calls after a failure in which its cure is looked for
REWORDED = 3  # and in which a differently worded command can count as the same attempt
STEPS = 4

# Somebody allowed these once, to get past a check or to throw work away. They are not handed on.
_NOT_TO_REPEAT = re.compile(
    r"--no-verify|--force(?!-re)|push -f\b|SKIP=|HUSKY=0|LEFTHOOK=0|\|\| true|\bdropdb\b|\bDROP "
    r"|git (?:reset --hard|clean|checkout (?:--|\.)|restore|stash)|migrate reset|db:(?:drop|reset)"
    r"|down (?:-v|--volumes)|\bprune\b"
    r"|rm -\w*r\w* (?!\S*(?:node_modules|cache|venv|dist|build|target|\.next|\.lock|tmp))"
)
_COMES_AND_GOES = re.compile(
    r"ECONNRESET|ETIMEDOUT|EAI_AGAIN|onnection reset|Temporary failure|socket hang up|Bad Gateway"
)
_PROCESS = re.compile(r"(\bkill (?:-\w+ )?)\d+")  # today that number is somebody else's
_WRONG_FOLDER = re.compile(r"(?i)package\.json|Cargo\.toml|go\.mod|pyproject|makefile|no such file")


@dataclass(frozen=True)
class Cure:
    failure: Episode
    error: str
    steps: list[Episode]  # the commands and edits in between
    success: Episode | None  # if it was a changed command that worked


def stored_form(cure: Cure, top: str) -> dict[str, str]:
    edited = {step.path.rpartition("/")[2] for step in cure.steps if step.path}
    only_edits = not cure.success and all(step.path for step in cure.steps)
    return {
        "signature": diagnostics.signature(cure.error),
        "error": cure.error,
        "ref": cure.failure.ref,
        "time": cure.failure.time,
        "programs": " ".join(attempts.programs(cure.failure)),
        "files": "\n".join(sorted(edited)) if only_edits else "",
        "text": _render(cure, top),
    }


def find(calls: list[Episode]) -> list[Cure]:
    found: list[Cure] = []
    for position, call in enumerate(calls):
        if _is_failure(call):
            later = calls[position + 1 : position + 1 + WINDOW]
            found += filter(None, [_cure(call, [c for c in later if c.actor == call.actor])])
    return found


def repeatable(call: Episode) -> str:
    return call.text if call.path else _PROCESS.sub(r"\1PID", attempts.command(call))


def _cure(failure: Episode, later: list[Episode]) -> Cure | None:
    error = diagnostics.cause(failure.output)
    signature = diagnostics.signature(error)
    is_probe = attempts.only_looks(failure) and "option" not in error  # it just found nothing
    end = None if is_probe or not signature else _success(failure, later)
    if end is None:
        return None
    success = None if attempts.is_same(failure, later[end]) else later[end]
    for position, retry in enumerate(later[:end]):
        if (
            _is_failure(retry)
            and diagnostics.signature(diagnostics.cause(retry.output)) == signature
        ):
            return None  # what came before that did not help; its own cure is the one
        if _is_failure(retry) and attempts.is_same(failure, retry):
            end, success = position, None  # this error was gone, and the rest cured another
            break
    steps = [
        call for call in later[:end] if attempts.changes_something(call) or _moves(call, error)
    ]
    if not success and _COMES_AND_GOES.search(error):
        return None  # it passed by itself, whatever was done meanwhile
    commands = [call.text for call in (*steps, success) if call and call.action == "run"]
    is_cure = (steps or success) and not any(map(_NOT_TO_REPEAT.search, commands))
    return Cure(failure, error, steps, success) if is_cure else None


def _success(failure: Episode, later: list[Episode]) -> int | None:
    runs = [(n, c) for n, c in enumerate(later) if c.action == "run" and c.outcome == "ok"]
    again = [n for n, call in runs if attempts.repeats(failure, call) or _moved(failure, call)]
    reworded = [n for n, call in runs if n < REWORDED and attempts.rewords(failure, call)]
    return next(iter(again or reworded), None)


def _moved(failure: Episode, call: Episode) -> bool:
    """The same command, in the folder where it belongs."""
    is_lost = _WRONG_FOLDER.search(failure.output)
    return bool(is_lost) and attempts.command(call).endswith(f" && {attempts.command(failure)}")


def _moves(call: Episode, error: str) -> bool:
    return bool(re.fullmatch(r"cd \S+", attempts.command(call)) and _WRONG_FOLDER.search(error))


def _is_failure(call: Episode) -> bool:
    return call.action == "run" and call.outcome == "failed"


def _render(cure: Cure, top: str) -> str:
    def text(call: Episode) -> str:
        return repeatable(call).replace(f"{top}/", "")

    distinct = list({step.path or step.text: step for step in cure.steps}.values())
    kept = sorted(distinct, key=lambda step: bool(step.path))[:STEPS]  # commands before edits
    return templates.render(
        "cure",
        failed=text(cure.failure),
        error=cure.error.replace(f"{top}/", ""),
        steps=[{"path": step.path, "text": text(step)} for step in distinct if step in kept],
        more=len(distinct) - len(kept),
        worked=text(cure.success) if cure.success else "",
    ).strip()
