"""What each session has been told. Hooks note that in files, since they never write to the store.

shown/ has a session's refs and what they cost. sent/ has each delivery, until the worker stores it.
"""

import os
import time

from hitherto.system import paths

KEPT_DAYS = 90
_MAIN = "main"

Said = list[tuple[str, str, str]]  # each offer's ref, text and reason


class Ledger:
    """A session's file, as the model or one of its subagents knows it. Each line is one note."""

    def __init__(self, session: str, agent: str = "") -> None:
        self.path = paths.session_file("shown", session)
        self.listener = "".join(filter(str.isalnum, agent))[:100] or _MAIN
        self.read()

    def read(self) -> None:
        self.seen: set[str] = set()  # the refs and keys that it was shown, and has not lost since
        self.spent = 0  # characters of hints, to all of the session's listeners
        self.compacted = ""  # when it last lost its context
        self.owed = ""  # the source of a start whose greeting waits for the prompt
        self.has_task = self.is_running = self.is_headless = False
        self.asked = 0  # how often the model was asked to note a rule
        for line in paths.text_of(self.path).splitlines():
            listener, what, value = [*line.split(), "", "", ""][:3]
            self.has_task |= what == "task"
            self.is_running = value == "1" if what == "running" else self.is_running
            self.is_headless = value == "1" if what == "headless" else self.is_headless
            self.owed = value if what == "owed" else self.owed
            self.asked += what == "asked"
            self.spent += int(value) if what == "spent" and value.isdigit() else 0
            if (listener, what) == (self.listener, "seen"):
                self.seen.add(value)
            elif (listener, what) == (self.listener, "compacted"):
                self.seen, self.compacted = set(), value

    def note(self, what: str, *values: object) -> None:
        append(self.path, "".join(f"{self.listener} {what} {value}\n" for value in values))


def note_running(session: str, is_running: bool) -> None:
    if (told := Ledger(session)).is_running != is_running:
        told.note("running", int(is_running))


def note_sent(project: int, session: str, moment: str, trigger: str, now: str, said: Said) -> None:
    delivery = {"session": session, "moment": moment, "trigger": trigger, "time": now}
    noted = (delivery | {"project_id": str(project)}, said)
    append(paths.home("sent", f"{time.time_ns()}-{os.getpid()}"), repr(noted))


def prune() -> None:
    for entry in paths.listed(paths.home("shown")) + paths.listed(paths.home("waiting")):
        is_ours = entry.name.endswith((".session", ".waiting"))
        if is_ours and time.time() - entry.stat().st_mtime > KEPT_DAYS * 86_400:
            os.unlink(entry.path)


def append(path: str, text: str) -> None:
    try:
        paths.make_folder(os.path.dirname(path))
        with open(path, "a", encoding="utf-8", opener=paths.owner_only) as file:
            file.write(text)
    except OSError:
        pass  # which must not cost the session its greeting or its hint
