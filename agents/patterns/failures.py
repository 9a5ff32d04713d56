"""Commands that failed alike in several sessions: pitfalls if a cure is known, else blockers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hitherto import clock
from hitherto.agents import findings
from hitherto.agents.findings import Finding, importance_of
from hitherto.agents.history import Past
from hitherto.model import Episode
from hitherto.quoting import code, name, quote
from hitherto.text import one_line
from hitherto.work import attempts, cures, diagnostics, results, shell
from hitherto.work.cures import Cure

SESSIONS = 2
MOST = 30  # recurring errors of a project that are followed up
BLOCKER_DAYS = 30  # before the project's last session
LINGERING = 3  # sessions that may pass only because a service is still running
_STARTS_A_SERVICE = re.compile(r"\b(?:up|start|serve|docker run)\b")
_BAD_OPTION = re.compile(
    r"([\w.-]{1,40}): (?:illegal|invalid|unrecognized|unknown) option\W+(\w[\w-]*)"
)


@dataclass(frozen=True)
class Occurrence:
    """An error in one session: its last time there or, if it was cured, that time."""

    call: Episode
    error: str
    remedy: str  # in words; the same for the same cure
    cure: Cure | None


def find(sessions: Callable[[], Iterator[Past]]) -> Iterator[Finding]:
    by_error: dict[str, list[Occurrence]] = defaultdict(list)
    latest = ""
    for past in sessions():
        latest = past.session.ended
        for signature, occurrence in _occurrences(past).items():
            by_error[signature].append(occurrence)
    recurring = [(s, seen) for s, seen in by_error.items() if len(seen) >= SESSIONS]
    followed = dict(sorted(recurring, key=lambda pair: -len(pair[1]))[:MOST])
    went_well, passed = _later_tries(sessions(), followed) if followed else ({}, set())
    for signature, seen in followed.items():
        remedy = _best_remedy(seen)
        passes = LINGERING if remedy and _STARTS_A_SERVICE.search(remedy.remedy) else 1
        if findings.has_stopped(went_well.get(signature) or [False], passes):
            continue
        if remedy:
            yield _pitfall(signature, seen, remedy)
        elif signature not in passed and _blocks(seen, latest):
            yield _blocker(signature, seen)


def _occurrences(past: Past) -> dict[str, Occurrence]:
    calls, found = past.calls, dict[str, Occurrence]()
    failed = [call for call in calls if call.action == "run" and call.outcome == "failed"]
    cured = {cure.failure.ref: cure for cure in cures.find(calls)} if failed else {}
    for call in failed:
        error, cure = diagnostics.cause(call.output), cured.get(call.ref)
        signature = diagnostics.signature(error)
        is_probe = attempts.only_looks(call) and not _BAD_OPTION.search(error)
        if (
            signature
            and not is_probe
            and (cure or not (signature in found and found[signature].cure))
        ):
            remedy = past.relative(_remedy(cure)) if cure else ""
            brief = call._replace(text=past.relative(call.text[: shell.LIMIT]))
            found[signature] = Occurrence(brief, past.relative(error), remedy, cure)
    return found


def _later_tries(
    sessions: Iterator[Past], followed: dict[str, list[Occurrence]]
) -> tuple[dict[str, list[bool]], set[str]]:
    """For each error, how each session that tried the failing form fared; and those that passed."""
    went_well: dict[str, list[bool]] = defaultdict(list)
    failed_in = {s: {o.call.session for o in seen} for s, seen in followed.items()}
    passed = set()
    for past in sessions:
        good = [c for c in past.calls if c.action == "run" and c.outcome == "ok"]
        good = [c._replace(text=past.relative(c.text)) for c in good if "||" not in c.text]
        for signature, seen in followed.items():
            last = seen[-1]
            if any(c.time > last.call.time and attempts.repeats(last.call, c) for c in good):
                passed.add(signature)
            if past.session.name in failed_in[signature]:
                went_well[signature].append(False)
            elif went_well[signature] and _works_unaided(seen, good):
                went_well[signature].append(True)
    return went_well, passed


def _works_unaided(seen: list[Occurrence], good: list[Episode]) -> bool:
    """Whether the failing form succeeded, and not because the known cure came first."""
    last, aids = seen[-1], [o.cure for o in seen[-5:] if o.cure]
    steps = {attempts.command(step) for cure in aids for step in cure.steps if not step.path}
    changed = {attempts.command(cure.success) for cure in aids if cure.success}
    for call in good:
        command = attempts.command(call)
        if any(step in command for step in steps):
            return False
        if command not in changed and _is_failing_form(last, call):
            return True
    return False


def _is_failing_form(failure: Occurrence, call: Episode) -> bool:
    if bad := _BAD_OPTION.search(failure.error):
        return bool(re.search(rf"\b{re.escape(bad[1])} --?{bad[2]}\b", call.text))
    launchers = [attempts.command(one).partition(" ")[0] for one in (failure.call, call)]
    return launchers[0] == launchers[1] and attempts.repeats(failure.call, call)


def _remedy(cure: Cure) -> str:
    commands = [code(_brief(step)) for step in cure.steps if not step.path]
    if cure.success:
        bad = _BAD_OPTION.search(cure.error)
        worked = _replacement(cure.failure, cure.success) if bad else _brief(cure.success)
        return "".join(f"{command}, then " for command in commands[-1:]) + f"{code(worked)} worked"
    if commands:
        return f"it passed after {' and '.join(list(dict.fromkeys(commands))[-2:])}"
    return f"it passed after edits to {name(cure.steps[-1].path)}"


def _replacement(failure: Episode, success: Episode) -> str:
    """The stage of a pipeline that took the place of the one with the bad option."""
    tried = {" ".join(stage.split()[:2]) for stage in attempts.command(failure).split("|")}
    stages = [stage.split() for stage in attempts.command(success).split("|")]
    new = [words for words in stages if words and " ".join(words[:2]) not in tried]
    if len(new) != 1:
        return _brief(success)
    return " ".join([new[0][0], *(word for word in new[0][1:] if word.startswith("-"))])


def _best_remedy(seen: list[Occurrence]) -> Occurrence | None:
    """The commonest, then the latest. Edits cure only one case, unless they were needed again."""
    counts = Counter(occurrence.remedy for occurrence in seen)
    general = [
        occurrence
        for occurrence in reversed(seen)
        if occurrence.remedy and (counts[occurrence.remedy] > 1 or "`" in occurrence.remedy)
    ]
    return max(general, key=lambda occurrence: counts[occurrence.remedy], default=None)


def _blocks(seen: list[Occurrence], latest: str) -> bool:
    is_recent = seen[-1].call.time >= clock.shift(latest, days=-BLOCKER_DAYS)
    return is_recent and not any(occurrence.cure for occurrence in seen[-SESSIONS:])


def _pitfall(signature: str, seen: list[Occurrence], best: Occurrence) -> Finding:
    cure = [*best.cure.steps[-2:], best.cure.success] if best.cure else []
    evidence = (*(o.call.ref for o in seen), best.call.ref, *(step.ref for step in cure if step))
    text = f"Pitfall, {_tally(seen)}: {_failure(best)}; {best.remedy}"
    return Finding("pitfall", signature, text, evidence, importance=importance_of(len(seen)))


def _blocker(signature: str, seen: list[Occurrence]) -> Finding:
    text = f"Blocker, {_tally(seen)}: {_failure(seen[-1])}; no cure is on record"
    evidence = tuple(occurrence.call.ref for occurrence in seen)
    return Finding("blocker", signature, text, evidence, importance=importance_of(len(seen)))


def _tally(seen: list[Occurrence]) -> str:
    return f"{len(seen)} sessions, last {clock.day(max(o.call.time for o in seen))}"


def _failure(occurrence: Occurrence) -> str:
    bad, check = _BAD_OPTION.search(occurrence.error), results.blamed(occurrence.call)
    command = _brief(occurrence.call)
    if bad and (
        used := re.search(rf"\b{re.escape(bad[1])} -[\w-]*{bad[2]}\w*", occurrence.call.text)
    ):
        command = used[0]
    elif check and len(shell.steps(occurrence.call.text)) > 1:
        command = one_line(check.command, 80)
    return f"{code(command)} failed with {quote(one_line(occurrence.error, 140).strip('×✕✗: '))}"


def _brief(call: Episode) -> str:
    return one_line(cures.repeatable(call).partition('"$(cat <<')[0], 80)
