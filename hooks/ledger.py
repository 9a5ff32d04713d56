"""What each session has been told. Hooks note that in files, since they never write to the store.

shown/ has the refs that a session has seen. sent/ has each delivery, until the worker stores it.
"""

import os
import time

from hitherto import clock
from hitherto.store.injections import Offer
from hitherto.system import paths

KEPT_DAYS = 90
TASK = "task"  # in place of a ref: the session has had its opening prompt
_COMPACTED = "compacted"  # in place of a ref: the model has lost all that came before


def seen(session: str) -> set[str]:
    """The refs that the model has been shown, and has not lost to a compaction since."""
    lost, _, kept = paths.text_of(paths.session_file("shown", session)).rpartition(_COMPACTED)
    return set(kept.split()) | ({TASK} if TASK in lost else set())


def note_seen(session: str, refs: list[str]) -> None:
    if refs:
        _append(paths.session_file("shown", session), "".join(f"{ref}\n" for ref in refs))


def note_compacted(session: str) -> None:
    note_seen(session, [_COMPACTED])


def note_sent(delivery: dict[str, str], offers: list[Offer]) -> None:
    noted = (delivery | {"time": clock.now()}, [(o.ref, o.text, o.reason) for o in offers])
    _append(paths.home("sent", f"{time.time_ns()}-{os.getpid()}"), repr(noted))


def prune() -> None:
    for entry in paths.listed(paths.home("shown")):
        if (
            entry.name.endswith(".session")
            and time.time() - entry.stat().st_mtime > KEPT_DAYS * 86_400
        ):
            os.unlink(entry.path)


def _append(path: str, text: str) -> None:
    try:
        paths.make_folder(os.path.dirname(path))
        with open(path, "a", encoding="utf-8", opener=paths.owner_only) as file:
            file.write(text)
    except OSError:
        pass  # which must not cost the session its greeting or its hint
