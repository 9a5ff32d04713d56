"""Reading transcript files into the store, a batch to a transaction."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from hitherto import clock
from hitherto.capture import lines
from hitherto.capture.claude import ClaudeReader
from hitherto.capture.codex import CodexReader
from hitherto.capture.intake import Intake
from hitherto.capture.plain import PlainReader
from hitherto.capture.reader import Reader
from hitherto.errors import HithertoError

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
        for line in islice(lines.read(file), 200):
            for name, reader in READERS.items():
                if any(map(reader.recognises, line.records)):
                    return name
    return None


def read_whole(intake: Intake, path: Path, source: str) -> None:
    reader = READERS[source]()
    with path.open("rb", BUFFER) as file:
        for _ in _batches(intake, reader, file, growing=False):
            intake.take(reader)


def read_news(intake: Intake, path: str) -> None:
    """Read a client's transcript from where the last read stopped."""
    db, intake.postponed = intake.db, False
    with open(path, "rb", BUFFER) as file:
        reader = _reader_for(file)
        _seek_line(file, db.number("SELECT position FROM transcripts WHERE path = ?", path))
        for position in _batches(intake, reader, file, growing=True):
            with db.writing():
                intake.take(reader)
                if intake.live or not intake.postponed:
                    sql = "REPLACE INTO transcripts VALUES (?, ?, ?, ?)"
                    db.execute(sql, (path, position, file.tell(), clock.now()))


def _reader_for(file: BinaryIO) -> Reader:
    first = [record for line in islice(lines.read(file), 1) for record in line.records]
    if not any(map(CodexReader.recognises, first)):
        return ClaudeReader()
    reader = CodexReader()
    _feed(reader, first[0])
    return reader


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
