"""Edits that keep missing the text that they were to replace."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hitherto import clock
from hitherto.agents import findings
from hitherto.agents.findings import Finding, importance_of
from hitherto.agents.history import Past
from hitherto.model import EDITS, Episode
from hitherto.quoting import name

TABS = "tab-indented files"
# Any edit can miss. What the misses share must recur in this many sessions.
SESSIONS_FOR_FILE, SESSIONS_FOR_TABS = 2, 3
QUIET = 3  # sessions without a miss, after which it is over
_MISSED = re.compile(r"String to replace not found|Failed to find (?:expected lines|context)")
_SHOWS_WHITESPACE = re.compile(r"\b(?:cat -[a-zA-Z]*[vtAeT]|od -c|xxd|hexdump)\b")


class Miss(NamedTuple):
    ref: str
    time: str
    path: str
    error: str
    aid: str  # what came before the edit that applied


def find(sessions: Iterator[Past]) -> Iterator[Finding]:
    misses: dict[str, list[Miss]] = defaultdict(list)
    went_well: dict[str, list[bool]] = defaultdict(list)
    for past in sessions:
        calls = past.calls
        missed, edited = dict[str, Miss](), set[str]()
        for position, call in enumerate(calls):
            traits = _traits(call)
            edited.update(traits)
            if traits and (error := _MISSED.search(call.output)):
                aid = _aid(call, calls[position + 1 : position + 15])
                for trait in traits:
                    missed.setdefault(trait, Miss(call.ref, call.time, call.path, error[0], aid))
        for trait in sorted(edited):
            went_well[trait].append(trait not in missed)
            misses[trait] += [missed[trait]] if trait in missed else []
    holding = {t: m for t, m in misses.items() if _recurs(t, m, went_well[t])}
    for trait, seen in ({TABS: holding[TABS]} if TABS in holding else holding).items():
        yield _pitfall(trait, seen)


def _traits(call: Episode) -> list[str]:
    if call.action != "edit" or not call.path:
        return []
    return [call.path, TABS] if call.text.startswith("\t") or "\n\t" in call.text else [call.path]


def _aid(miss: Episode, later: list[Episode]) -> str:
    aid = ""
    for call in later:
        if call.action in EDITS and call.path == miss.path and call.outcome == "ok":
            return aid
        has_run = call.action == "run" and call.outcome == "ok"
        if has_run and (look := _SHOWS_WHITESPACE.search(call.text)):
            aid = f"`{look[0]}` showed the exact whitespace"
        elif call.action == "read" and call.path == miss.path:
            aid = aid or "the file was read again"
    return ""


def _recurs(trait: str, seen: list[Miss], went_well: list[bool]) -> bool:
    needed = SESSIONS_FOR_TABS if trait == TABS else SESSIONS_FOR_FILE
    is_common = len(seen) >= max(needed, len(went_well) / 4)
    return is_common and not findings.has_stopped(went_well, QUIET)


def _pitfall(trait: str, seen: list[Miss]) -> Finding:
    path, times = Counter(miss.path for miss in seen).most_common(1)[0]
    where = trait if trait == TABS else name(trait)
    where += f", above all {name(path)}," if trait == TABS and times > 1 else ""
    aids = Counter(miss.aid for miss in seen if miss.aid).most_common(1)
    text = (
        f"Pitfall, {len(seen)} sessions, last {clock.day(seen[-1].time)}: edits to {where} failed "
        f'with "{seen[-1].error}"' + "".join(f"; they applied after {aid}" for aid, _ in aids)
    )
    importance = importance_of(len(seen))
    return Finding(
        "pitfall", f"miss {trait}", text, tuple(m.ref for m in seen), importance=importance
    )
