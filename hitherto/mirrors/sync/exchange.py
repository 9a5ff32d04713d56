"""One sync: read every machine's file, take in the news, and append ours to our own file."""

import re
import secrets
import socket
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from hitherto import clock
from hitherto.capture.intake import Intake
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.memories import erasing
from hitherto.mirrors import wire
from hitherto.mirrors.sync import (
    erasures,
    extracts,
    memories,
    mutes,
    pacing,
    purges,
    remote,
    summaries,
)
from hitherto.mirrors.vault import publishing
from hitherto.store import Store, state, tombstones
from hitherto.store.memories import by_ref

TRIES = 5
FOLDERS = ("machines", erasures.FOLDER, mutes.FOLDER)  # each with a file for each machine
Parsed = list[tuple[bytes, wire.Line | None]]  # a file's lines; None if one is not understood
Files = dict[Path, Parsed]


@dataclass
class Exchanged:
    received: int = 0
    sent: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass
class Contents:
    """What the remote holds."""

    by_ref: memories.ByRef = field(default_factory=lambda: defaultdict(list))
    by_session: summaries.BySession = field(default_factory=dict)
    purged: dict[str, str] = field(default_factory=dict)  # when, by ref
    purged_sessions: set[wire.SessionPurgeLine] = field(default_factory=set)
    erased: list[wire.ErasureLine] = field(default_factory=list)
    muted: list[wire.MutingLine] = field(default_factory=list)


def run(db: Store, config: Config, url: str, tip: str) -> Exchanged:
    done, before = Exchanged(), tombstones.count_lasting(db)
    for tries_left in reversed(range(TRIES)):
        try:
            with remote.cloned(url, tip) as folder:
                _exchange(db, config, url, folder, done)
            break
        except remote.Overtaken:
            if not tries_left:
                raise
            tip = remote.tip(url)
    if tombstones.count_lasting(db) != before:  # a purge meanwhile left the clone to us
        erasing.delete_sync_clone()
    return done


def _exchange(db: Store, config: Config, url: str, folder: Path, done: Exchanged) -> None:
    done.problems, intake = [], Intake(db, config)
    listed = [path for inner in FOLDERS for path in folder.glob(f"{inner}/*.jsonl")]
    files = {path: _read(path, done.problems) for path in sorted(listed)}
    found, name = _contents(files), _file_name(db)
    hidden = intake.policy.kept_out_projects()
    mutes.settle(db, found.muted, hidden)  # before a muted summary is replaced
    erasures.receive(db, found.erased)
    done.received += purges.receive(db, found.purged)
    done.received += purges.receive_sessions(db, found.purged_sessions)
    done.received += memories.receive(db, found.by_ref, intake.policy.kept_out_memories())
    arrived = summaries.receive(intake, found.by_session)
    carrier = extracts.Carrier(intake, folder)
    done.received += len(arrived | carrier.receive(found.by_session))
    publishing.publish(db, config)  # a purge that arrived may have changed our own digests
    muted = mutes.settle(db, found.muted, hidden)

    own = pacing.stamp(db, config, url)  # first, so that what is written meanwhile is news
    briefs = summaries.unsent(intake, found.by_session, host=name.rpartition("-")[0])
    written = carrier.send(found.by_session | briefs, set(briefs))
    news: list[wire.Line] = [*purges.unsent(db, found.by_ref, found.purged)]
    news += memories.unsent(db, found.by_ref, intake.policy.kept_out_memories())
    news += briefs.values()
    erased = list(erasures.unsent(db, found.erased, hidden))
    erased += purges.unsent_sessions(db, found.by_session.values(), found.purged_sessions)
    files, before = _cleaned(db, files, briefs), files
    if files != before or news or erased or muted or carrier.is_changed:
        for path, kept in files.items():
            path.write_bytes(b"".join(data + b"\n" for data, _ in kept))
        added: list[Sequence[wire.Line]] = [news, erased, muted]
        for inner, lines in zip(FOLDERS, added, strict=True):
            _append(folder / inner / f"{name}.jsonl", lines)
        remote.push(folder, url, f"Sync {name}")
        summaries.note_sent(db, list(briefs.values()))
    carrier.note_sent()
    done.sent = len(news) + len(written - set(briefs)) + len(muted)
    done.problems += carrier.unreadable.values()
    if not done.problems:
        pacing.note_in_step(db, own, remote.head(folder))
        if _holds_all(db, found.by_ref, found.by_session | briefs):
            remote.keep(folder)


def _holds_all(db: Store, refs: Iterable[str], sessions: summaries.BySession) -> bool:
    """Whether the store has all that the remote has. What it refuses, no clone may keep either."""
    told = {name for name, line in sessions.items() if line.digest}
    lacking = (ref for ref in refs if not (by_ref(db, ref) or tombstones.has(db, ref)))
    return told <= summaries.stored(db).keys() and not any(lacking)


def _read(path: Path, problems: list[str]) -> Parsed:
    lines: Parsed = []
    for number, data in enumerate(path.read_bytes().split(b"\n"), 1):
        try:
            lines += [(data, wire.load(data))] if data.strip() else []
        except wire.NewerFormat as error:
            raise HithertoError(f"The remote's {path.name} {error}") from None
        except HithertoError as error:
            problems.append(f"{path.name}, line {number}: {error}")
            lines.append((data, None))
    return lines


def _contents(files: Files) -> Contents:
    found = Contents()
    for _, line in (pair for lines in files.values() for pair in lines):
        if isinstance(line, wire.MemoryLine):
            found.by_ref[line.memory.ref].append(line)
        elif isinstance(line, wire.SummaryLine):
            found.by_session[summaries.item(line)] = line
        elif isinstance(line, wire.PurgeLine):
            found.purged[line.ref] = line.time or clock.now()
        elif isinstance(line, wire.SessionPurgeLine):
            found.purged_sessions.add(line)
        elif isinstance(line, wire.ErasureLine):
            found.erased.append(line)
        elif isinstance(line, wire.MutingLine):
            found.muted.append(line)
    return found


def _cleaned(db: Store, files: Files, replaced: Container[str]) -> Files:
    """Less what is purged, erased or secret, and the replaced summaries, in any machine's file."""

    def goes(line: wire.Line | None) -> bool:
        if isinstance(line, wire.MemoryLine):
            return tombstones.has(db, line.memory.ref) or purges.is_of_a_purged_split(db, line)
        return isinstance(line, wire.SummaryLine) and summaries.item(line) in replaced

    clean = partial(erasures.cleaned, db, located=wire.Locator(db))
    return {
        path: [(clean(data, line), line) for data, line in lines if not goes(line)]
        for path, lines in files.items()
    }


def _append(path: Path, lines: Sequence[wire.Line]) -> None:
    if not lines:
        return
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        header = [] if file.tell() else [wire.Header(wire.SYNC_FORMAT)]
        file.writelines(map(wire.dump, [*header, *lines]))


def _file_name(db: Store) -> str:
    host = re.sub(r"[^A-Za-z0-9-]", "", socket.gethostname().partition(".")[0])[:40] or "machine"
    state.setdefault(db, "machine", secrets.token_hex(4))
    return f"{host}-{state.get(db, 'machine')}"
