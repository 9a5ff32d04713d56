"""Reading transcript files into the store, a batch to a transaction."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from hitherto.capture import lines
from hitherto.capture.claude import ClaudeReader
from hitherto.capture.codex import CodexReader
from hitherto.capture.intake import Intake
from hitherto.capture.plain import PlainReader
from hitherto.capture.reader import Reader
from hitherto.errors import HithertoError
from hitherto.model import CLIENTS
from hitherto.privacy import policy
from hitherto.store import transcripts as progress

READERS: dict[str, type[Reader]] = {
    "claude": ClaudeReader,
    "codex": CodexReader,
    "plain": PlainReader,
}
BUFFER = 1 << 18
BATCH_BYTES = 4_000_000
BATCH_EPISODES = 2000
# What a record of an unexpected shape raises. It costs that record and no other.
_MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, OverflowError)


def detect(path: Path) -> str | None:
    """The name of the file's format, told from its first records."""
    with path.open("rb") as file:
        return _format_of(file)[0]


def read_whole(intake: Intake, path: Path, source: str) -> None:
    reader = _reader(intake, source)
    with path.open("rb", BUFFER) as file:
        if source == "plain":  # people save these, whereas a client may be cut off in mid-letter
            lines.refuse_unless_utf8(file)
        for _ in _batches(intake, reader, file, growing=False):
            intake.take(reader)


def read_news(intake: Intake, path: str, from_start: bool = False) -> None:
    """Read a client's transcript from where the last read stopped."""
    db, known_problems = intake.db, len(intake.problems)
    intake.admissions.clear()
    with open(path, "rb", BUFFER) as file:
        source, first = _format_of(file)
        if source not in CLIENTS:
            _note_unknown(intake, path, file, is_empty=not first)
        else:
            reader = _reader(intake, source)
            if source == "codex" and first:
                _feed(reader, first)
            _seek_line(file, 0 if from_start else progress.position(db, path))
            for position in _batches(intake, reader, file, growing=True):
                with db.writing():
                    intake.take(reader)
                    if intake.live or policy.LATER not in intake.admissions:
                        progress.note_read(db, path, position, file.tell(), _may_name(intake, path))
    if not _may_name(intake, path):
        del intake.problems[known_problems:]


def _format_of(file: BinaryIO) -> tuple[str | None, lines.Record | None]:
    """The format and the record that tells it; else None, and any record that tells of content."""
    telling = None
    for line in islice(lines.read(file), 200):
        for record in line.records:
            for name, reader in READERS.items():
                if reader.recognises(record):
                    return name, record
            telling = telling if ClaudeReader.is_bookkeeping(record) else record
    return None, telling


def _reader(intake: Intake, source: str) -> Reader:
    reader = READERS[source]()
    reader.excluded = intake.policy.excluded
    return reader


def _note_unknown(intake: Intake, path: str, file: BinaryIO, is_empty: bool) -> None:
    """Its position stays at the start, so that a version that knows its kind reads all of it."""
    problem = "" if is_empty else "is a transcript of an unknown kind"
    size = file.seek(0, os.SEEK_END)
    progress.note_read(intake.db, path, 0, size, _may_name(intake, path), problem)
    intake.problems += [f"{path}: {problem}"] if problem else []


def _may_name(intake: Intake, path: str) -> bool:
    if policy.NEVER in intake.admissions:
        return False
    return policy.NOW in intake.admissions or not intake.policy.may_spell_excluded(path)


def _seek_line(file: BinaryIO, position: int) -> None:
    """Go to a position, or to the start if the file was rewritten and no line begins there."""
    file.seek(max(position - 1, 0))
    if not position or file.read(1) != b"\n":
        file.seek(0)


def _batches(intake: Intake, reader: Reader, file: BinaryIO, growing: bool) -> Iterator[int]:
    """Feed the reader, pausing after each batch with the position from which to read next time.

    That position stays before a call that awaits its result. Reading twice adds nothing, so no
    state has to be kept between reads.
    """
    start = position = batch_start = file.tell()
    for number, line in enumerate(lines.read(file), 1):
        problems = [line.problem, *(_feed(reader, record) for record in line.records)]
        if any(problems) and (line.finished or not growing):
            where = f"line {number}" + (f" after byte {start}" if start else "")
            intake.problems.append(f"{os.fsdecode(file.name)}, {where}: {max(problems)}")
            intake.skipped += 1
        reached = file.tell()
        if line.finished and reader.settled:
            position = reached
        if reached - batch_start > BATCH_BYTES or len(reader.episodes) >= BATCH_EPISODES:
            yield position
            batch_start = reached
    yield position


def _feed(reader: Reader, record: lines.Record) -> str:
    try:
        reader.feed(record)
    except HithertoError as error:
        return str(error)
    except _MISSHAPEN as error:
        return f"is a record of an unexpected shape ({type(error).__name__})"
    return ""
