"""Reading transcript files into the store, a batch to a transaction."""

import os
from itertools import chain

from hitherto import clients
from hitherto.capture import backlog
from hitherto.capture.intake import Intake
from hitherto.clients import lines
from hitherto.clients.plain import PlainReader
from hitherto.clients.reader import Reader
from hitherto.privacy import policy
from hitherto.store import bookmarks
from hitherto.store.bookmarks import Bookmark

READERS = {client.name: client.reader() for client in clients.every()} | {"plain": PlainReader}


def detect(path: str) -> str | None:
    """The name of the file's format; empty if it holds nothing yet, and None if it is unknown."""
    has_content = False
    with lines.opened(path) as file:
        for record in chain([{}], lines.first(file)):
            for name, reader in READERS.items():
                if reader.recognises(path, record):
                    return name
            has_content |= bool(record) and not any(
                r.is_bookkeeping(record) for r in READERS.values()
            )
    return None if has_content else ""


def read_whole(intake: Intake, path: str, source: str) -> None:
    reader = _reader(intake, source)
    for _ in reader.read(path, "", is_growing=False):
        intake.take(reader)


def read_news(intake: Intake, path: str, from_start: bool = False) -> None:
    """Read a client's transcript from where the last read stopped."""
    db, known_problems = intake.db, len(intake.problems)
    intake.admissions.clear()
    stamp, source = backlog.stamp(os.stat(path)), detect(path)
    if source and source in clients.NAMES:
        _read_on(intake, path, source, stamp, None if from_start else bookmarks.bookmark(db, path))
    else:  # with no cursor, so that a version that knows its kind reads all of it
        problem = "" if source == "" else "is a transcript of an unknown kind"
        bookmarks.note_read(db, path, _may_name(intake, path), stamp=stamp, problem=problem)
        intake.problems += [f"{path}: {problem}"] if problem else []
    if not _may_name(intake, path):
        del intake.problems[known_problems:]


def _read_on(intake: Intake, path: str, source: str, stamp: str, last: Bookmark | None) -> None:
    """The stamp is noted last, so that a read which was cut short stays in the backlog."""

    def note(cursor: str, stamp: str) -> None:
        if intake.live or policy.LATER not in intake.admissions:
            mark = {"reader": source, "cursor": cursor, "stamp": stamp}
            bookmarks.note_read(
                intake.db, path, _may_name(intake, path), version=reader.VERSION, **mark
            )

    reader = _reader(intake, source)
    start = last.cursor if last and (last.reader, last.version) == (source, reader.VERSION) else ""
    for cursor in reader.read(path, start, is_growing=True):
        with intake.db.writing():
            intake.take(reader)
            note(cursor, "")
    note(cursor, stamp)


def _reader(intake: Intake, source: str) -> Reader:
    reader = READERS[source]()
    reader.excluded = intake.policy.excluded
    return reader


def _may_name(intake: Intake, path: str) -> bool:
    if policy.NEVER in intake.admissions:
        return False
    return policy.NOW in intake.admissions or not intake.policy.may_spell_excluded(path)
