"""What each session has been shown, so that nothing is shown twice.

A file for each session, because a hook must never wait for the store's write lock. A line holds a
time, the hook and a ref.
"""

import os
import time

from hitherto import clock
from hitherto.system import paths

KEPT_DAYS = 90
BRIEFLY = "~"  # before a ref of which only a line was shown, so that a hint may still give it
TASK = "task"  # in place of a ref: the session has had its opening prompt
_COMPACTED = "compacted"  # in place of a ref: the model has lost all that came before


def read(session: str) -> set[str]:
    """The refs that the model has been shown, and has not lost to a compaction since."""
    try:
        with open(paths.session_file("shown", session), encoding="utf-8") as file:
            lost, _, kept = file.read().rpartition(f" {_COMPACTED}\n")
    except OSError:
        return set()
    refs = {line.split()[-1] for line in kept.splitlines() if line.strip()}
    return refs | {TASK} if f" {TASK}\n" in lost else refs


def start_over(session: str) -> None:
    add(session, "greeting", [_COMPACTED])


def add(session: str, hook: str, refs: list[str]) -> None:
    """Failing to note it must not cost the session its greeting or its hint."""
    if not refs:
        return
    try:
        paths.make_folder(paths.home("shown"))
        path = paths.session_file("shown", session)
        with open(path, "a", encoding="utf-8", opener=paths.owner_only) as file:
            file.writelines(f"{clock.now()} {hook} {ref}\n" for ref in refs)
    except OSError:
        pass


def latest(most: int) -> dict[str, list[list[str]]]:
    """For the sessions that were last shown anything, each time, hook and ref."""
    found = {}
    listed = os.scandir(paths.make_folder(paths.home("shown")))
    entries = [entry for entry in listed if entry.name.endswith(".session")]
    for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime)[:most]:
        session = bytes.fromhex(entry.name.removesuffix(".session")).decode(errors="replace")
        with open(entry, encoding="utf-8") as file:
            lines = [line.replace(BRIEFLY, "").split() for line in file]
        found[session] = [x for x in lines if len(x) == 3 and x[2] not in (TASK, _COMPACTED)]
    return {session: lines for session, lines in found.items() if lines}


def prune() -> None:
    for entry in os.scandir(paths.make_folder(paths.home("shown"))):
        is_old = time.time() - entry.stat().st_mtime > KEPT_DAYS * 86_400
        if is_old and entry.name.endswith(".session"):
            os.unlink(entry.path)
