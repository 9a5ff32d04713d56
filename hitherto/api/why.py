"""Why a file, or one line of it, is as it is."""

import os
import re
from dataclasses import dataclass

from hitherto import clock, globs
from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.store import Store, browsing, memories, notable, team
from hitherto.system import blame, paths
from hitherto.system.checkout import Checkout
from hitherto.views.tracing import Reason, Trace

UNCOMMITTED_DAYS = 14
COMMITS = 6  # that are told of a whole file


@dataclass(frozen=True)
class Why:
    file: str
    line: int | None
    reasons: list[Reason]
    unknown: str  # what could not be told
    short_ids: dict[str, str]  # by session, enough of its id for `read`


def why(place: str, project: Folder = None) -> Why:
    """The commits, requests and memories behind ``place``, which is FILE or FILE:LINE."""
    with access.opened() as db:
        top, path, number = _located(access.checkout(db, project), place)
        if not access.policy_of(db).allows(Checkout(f"{top}/{path}")):
            raise HithertoError(f"{path} is in a paused or excluded folder, where memory is off.")
        found, scope = blame.lines(top, path, number), access.project_id(db, top)
        if not found:
            raise HithertoError(
                f"git has no lines of {path}. Add the file, or try `recall --file`."
            )
        names = list({path, *(line.path for line in found)})
        trace = Trace(db, scope, names, found[0].text if number else "")
        traced = _of_line(trace, top, found[0]) if number else _of_file(trace, top, found)
        absent = team.absent(db, scope, access.team_notes(db, top))
        reasons = _rules(db, scope, path, absent) + _each_once(traced)
        short_ids = {r.session: browsing.short_id(db, r.session) for r in reasons if r.session}
    return Why(path, number or None, reasons, _unknown(traced, bool(number)), short_ids)


def _located(checkout: Checkout, place: str) -> tuple[str, str, int]:
    """The top of the file's work tree, its path from there, and the line or 0."""
    if not place.isprintable():
        raise HithertoError("That is not a file's name. Give FILE or FILE:LINE.")
    numbered = re.fullmatch(r"(.+?):(\d{1,9})(?:[:-]\d+)?", place)
    name = os.path.expanduser(numbered[1] if numbered else place)
    choices = [paths.real(os.path.join(at, name)) for at in (checkout.folder, checkout.top)]
    if not (full := next(filter(os.path.isfile, choices), "")):
        if any(map(os.path.isdir, choices)):
            raise HithertoError(f"{name} is a folder. Name a file, or try `sessions --file`.")
        raise HithertoError(
            f"There is no file {name[:200]}. For one that is gone, try `recall --file`."
        )
    if not (owner := Checkout(os.path.dirname(full))).in_git:
        raise HithertoError(f"{name} is not in a git repository. Try `recall --file`.")
    if numbered:
        with open(full, "rb") as file:
            length = sum(1 for _ in file)
        if not 0 < int(numbered[2]) <= length:
            raise HithertoError(f"{name} has lines 1 to {length}. Name one of those.")
    return owner.top, paths.between(owner.top, full), int(numbered[2]) if numbered else 0


def _of_line(trace: Trace, top: str, line: blame.Line) -> list[Reason]:
    if not line.sha:
        return trace.of_uncommitted(since=clock.shift(clock.now(), days=-UNCOMMITTED_DAYS))
    return [reason for commit in blame.behind(top, line) for reason in trace.of_commit(commit)]


def _of_file(trace: Trace, top: str, found: list[blame.Line]) -> list[Reason]:
    """The reasons for uncommitted changes, and for the commits whose lines are still there."""
    commits = blame.surviving(top, found, COMMITS)
    is_changed = not all(line.sha for line in found)
    since = max((commit.time for commit in commits), default="")
    uncommitted = trace.of_uncommitted(since) if is_changed else []
    return uncommitted + [reason for commit in commits for reason in trace.of_commit(commit)]


def _rules(db: Store, project: int, path: str, absent: set[str]) -> list[Reason]:
    """The memories about a file, except the team's notes that are ``absent`` from its work tree."""
    refs = (ref for glob, ref in notable.about_files(db, project) if globs.covers(glob, path))
    found = (memories.require(db, ref) for ref in dict.fromkeys(refs) if ref not in absent)
    return [Reason("memory", m.ref, m.valid_from, m.author, m.marked_text) for m in found]


def _each_once(reasons: list[Reason]) -> list[Reason]:
    """The reasons without repeats, since one task may be behind several commits."""
    firsts: dict[tuple[str | None, str], Reason] = {}
    for reason in reasons:
        firsts.setdefault(
            (reason.commit if reason.kind == "commit" else reason.ref, reason.text), reason
        )
    return list(firsts.values())


def _unknown(traced: list[Reason], is_line: bool) -> str:
    """A sentence saying that no session is known to have written it, or nothing if one is."""
    latest = [reason for reason in traced if not is_line or reason.commit == traced[0].commit]
    if any(reason.session for reason in latest):
        return ""
    what = "this line" if is_line else "this file"
    return f"No recorded session wrote {what}, so the request behind it is not known."
