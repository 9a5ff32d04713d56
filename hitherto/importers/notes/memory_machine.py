"""Claude Memory Machine: notes for all projects, kept in the home folder's auto memory."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hitherto import clients, clock
from hitherto.errors import HithertoError
from hitherto.importers import documents
from hitherto.importers.documents import Document
from hitherto.importers.item import Entries, Item
from hitherto.importers.notes import auto_memory
from hitherto.system import programs
from hitherto.system.paths import printable

NAME = "memory-machine"
_LOGS = ("episodic_sessions.md", "episodic_last_session.md")
_GENERATED = ("digital_twin.md", auto_memory.INDEX)
# A line with nothing of the user's in it: a heading, a label, or a prompt to fill it in.
_BLANK = re.compile(
    r"\W*+$|#|<!--|[^:]{0,60}+:\W*+$|(?:[^:]{0,60}+:)?[^\w(\[<]*+[(\[<][^)\]>]*+[)\]>]\W*+$"
    r"|(?i:.{0,200}\b(?:fill (?:this |it )?in|will be (?:filled|updated|populated)|edit this file))"
)
# How the lines begin that its installer writes into the log and the profile.
_BOILERPLATE = re.compile(
    r"^(?:Each entry is a single-line|This is the Tier 2|Claude appends to this log|<!-- Sessions"
    r"|Claude will automatically learn|User: \S++\nSetup date: [\d-]++\nMemory system: ).*\n?",
    re.M,
)
_DAY = r"\d{4}-[01]\d-[0-3]\d"
_DATED = re.compile(rf"^(?=[^\w\n]{{0,8}}{_DAY})", re.M)
_UNINDENTED = re.compile(r"^(?=\S)", re.M)


def find(projects: list[Path]) -> list[Path]:
    return [folder for folder in auto_memory.find(projects) if keeps(folder)]


def recognises(path: Path) -> bool:
    return documents.is_markdown(path) and keeps(path.parent)


def keeps(folder: Path) -> bool:
    return any((folder / log).exists() for log in _LOGS)


def read(files: list[Path]) -> Entries:
    return documents.each([path for path in files if path.name not in _GENERATED], _items)


def still_running() -> list[str]:
    """A warning for each thing that Memory Machine goes on doing, with the way to stop it."""
    home = Path(clients.get("claude").home())
    has_jobs = (home / "memory-agents").exists() and programs.find("crontab")
    rules, settings, left = home / "CLAUDE.md", home / "settings.json", []
    if has_jobs and "/memory-agents" in programs.run("crontab", "-l", seconds=10).output:
        left.append("cron jobs. Run `crontab -e`, and delete the lines with memory-agents.")
    if _holds(rules, b"# Claude Memory Machine"):
        left.append(f"start-up protocol. Delete that from {printable(rules)}.")
    if _holds(settings, b"mem0_hook.sh"):
        left.append(f"hook that sends to Mem0. Delete mem0_hook.sh from {printable(settings)}.")
    return [f"Claude Memory Machine still runs its {what}" for what in left]


def _holds(file: Path, mark: bytes) -> bool:
    with suppress(OSError):
        return mark in file.read_bytes()
    return False


def _items(note: Document) -> Iterator[Item]:
    body = _BOILERPLATE.sub("", note.body).strip()
    if note.path.name not in _LOGS:
        if _says_something(body):
            yield from auto_memory.items(replace(note, body=body), "")
        return
    for entry in filter(_says_something, _entries(body, note.path.name == _LOGS[0])):
        text = entry.strip().removesuffix("---").strip()
        name = f"{note.path.name} {' '.join(text.split())[:200]}"
        yield Item(name, text, _time(entry) or note.modified, "reference")


def _entries(log: str, may_be_lines: bool) -> Iterator[str]:
    """A log's sections. The rolling log may instead have a line for each session."""
    for section in re.split(r"(?m)^(?=## )", log):
        is_of_one = section.startswith("## ") and (_time(section) or not _DATED.search(section))
        if may_be_lines and not is_of_one:
            starts = _DATED if _DATED.search(section) else _UNINDENTED
            yield from (entry.removeprefix("- ") for entry in starts.split(section))
        elif "(no sessions yet)" not in section.partition("\n")[0]:
            yield section


def _time(entry: str) -> str:
    day = re.search(_DAY, entry.partition("\n")[0][:80])
    with suppress(HithertoError):
        return clock.parse(day[0]) if day else ""
    return ""


def _says_something(text: str) -> bool:
    return not all(_BLANK.match(line.strip()) for line in text.split("\n"))
