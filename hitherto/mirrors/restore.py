"""Reading an export into the store, whether that is empty or in use."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple
from itertools import groupby, islice
from pathlib import Path

from hitherto.capture.intake import Intake, Place
from hitherto.clients.lines import LINE_LIMIT
from hitherto.errors import HithertoError
from hitherto.memories import forgetting
from hitherto.memories.replicas import copies, receiving
from hitherto.memories.replicas.replica import Arrival
from hitherto.memories.write import write
from hitherto.mirrors import export, wire
from hitherto.model import Episode, SessionNews
from hitherto.privacy.policy import Policy
from hitherto.redact import redact_header
from hitherto.store import (
    Store,
    episodes,
    events,
    format1,
    memories,
    mutes,
    notes,
    projects,
    sessions,
    state,
    tombstones,
)
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.purged_statements import PurgedStatements
from hitherto.store.tombstones import Tombstone
from hitherto.system.checkout import Checkout
from hitherto.writes import Weighing

AUTHOR = "import"
BATCH = 2000


def read(intake: Intake, path: Path) -> None:
    """Import an export. The whole file is checked first, so that a damaged one changes nothing."""
    for _ in _lines(path):
        pass
    only = intake.policy.register(Checkout(intake.project)) if intake.project else None
    Restorer(intake, only).take_all(_lines(path))


def sessions_from(intake: Intake, other: Store) -> None:
    lines = export.lines(other, None, Policy(other, []))
    kinds = (wire.SessionLine, wire.EpisodeLine, wire.TombstoneLine)
    Restorer(intake, None).take_all(line for line in lines if isinstance(line, kinds))


def _lines(path: Path) -> Iterator[wire.Line]:
    count, again = 0, "Nothing was imported. Copy or export it again."
    with path.open("rb") as file:
        for number, data in enumerate(iter(lambda: file.readline(LINE_LIMIT), b""), 1):
            if not data.strip():
                continue
            try:
                line = wire.load(data)
            except wire.NewerFormat as error:
                raise HithertoError(f"{path} {error}") from None
            except HithertoError as error:
                fault = f"is damaged at line {number}: {error}"
                fault = fault if data.endswith(b"\n") else "is cut off."
                raise HithertoError(f"{path} {fault} {again}") from None
            if isinstance(line, wire.End) and line.lines != count:
                raise HithertoError(
                    f"{path} has {count} lines of the {line.lines} written. {again}"
                )
            count = 0 if isinstance(line, wire.End) else count + 1
            yield line
    if count:
        raise HithertoError(f"{path} is cut off: its closing line is missing. {again}")


class Restorer:
    def __init__(self, intake: Intake, project: int | None) -> None:
        self.intake, self.db = intake, intake.db
        self.located = wire.Locator(self.db, project)
        self.session: wire.SessionLine | None = None
        self.events = Counter[int]()  # two may be alike in every field
        self.last_event: dict[str, str] = {}  # its time, by ref
        self.with_news: set[str] = set()  # the refs with an event that this store lacked

    def take_all(self, lines: Iterator[wire.Line]) -> None:
        for _, run in groupby(lines, type):
            while batch := list(islice(run, BATCH)):
                with self.db.writing():
                    self._take(batch)

    def _take(self, batch: list[wire.Line]) -> None:
        """Store a batch of lines that are all of one type."""
        for line in batch:
            if isinstance(line, wire.SessionLine):
                self.session = line
            elif isinstance(line, wire.MemoryLine):
                is_added = self._memory(line)
                self.intake.added += is_added
                self.intake.skipped += not is_added
            elif isinstance(line, wire.EventLine):
                self._event(line)
            elif isinstance(line, wire.MuteLine):
                mutes.set_muted(self.db, line.ref, True)
        if self.session and (told := [one for one in batch if isinstance(one, wire.EpisodeLine)]):
            self._episodes(self.session, told)
        if stones := [astuple(one)[:-1] for one in batch if isinstance(one, wire.TombstoneLine)]:
            tombstones.restore(self.db, map(Tombstone._make, stones))

    def _episodes(self, of: wire.SessionLine, lines: list[wire.EpisodeLine]) -> None:
        db, project = self.db, self.located.of(of.project)
        labels = (of.title, of.custom_title, of.pull_request, of.interrupted, of.machine)
        session = SessionNews(
            of.name, of.client, [projects.get(db, project).folder], of.scripted, *labels
        )
        if of.machine and sessions.id_of(db, session, project):
            self.intake.skipped += len(lines)  # only sync knows which summary is the later
            return
        wanted = [line for line in lines if not state.get(db, "dropped", of=line.ref)]
        if of.client == sessions.LOG:
            stored = {e.record_id for e in episodes.with_commits(db, project) if e.kind == "commit"}
            wanted = [line for line in wanted if line.record_id not in stored]
        self.intake.skipped += len(lines) - len(wanted)
        lines = wanted
        read = [_as_episode(line, of.name) for line in lines]
        retired = [one.ref for one in lines if one.retired and not episodes.by_ref(db, one.ref)]
        self.intake.take_session(session, read, Place(project, of.folder))
        if retired:
            forgetting.set_retired(db, retired, True)
        # A summary may repeat an episode that has been purged since.
        if of.summary is not None and all(episodes.by_ref(db, one.ref) for one in lines):
            for row in sessions.find(db, project, name=of.name, client=of.client):
                if row.summary is None:
                    sessions.relabel(
                        db, row.id, summary=HiddenValues.of(db, project).hide(of.summary)
                    )

    def _memory(self, line: wire.MemoryLine) -> bool:
        db, replica = self.db, self.located.replica(line)
        is_new = not memories.by_ref(db, replica.ref)
        is_finding = (replica.origin or format1.origin(replica.kind, replica.key, ())) == "finding"
        if is_finding and (not is_new or memories.by_key(db, replica.project, replica.key)):
            return False  # this store's agents have found it too
        if not is_new and self._is_behind(replica.ref):
            return False
        said = copies.said(db, replica.ref)
        if not receiving.merge_in(db, Arrival(replica, AUTHOR)):
            return False
        copies.note_arrival(db, replica.ref, said)
        if is_new:
            copies.restore(db, replica.ref, line.place, line.fed)
            memories.update(db, replica.ref, uses=line.uses)
            clean = HiddenValues.of(db, replica.project).clean
            notes.set_extras(db, replica.ref, redact_header(line.front_matter, clean))
        if is_new and line.adjustment:
            write(db, Weighing(replica.ref, line.adjustment, AUTHOR))
        return True

    def _is_behind(self, ref: str) -> bool:
        """Whether the file tells only of a past from which this store has moved on."""
        latest = events.last_time(self.db, ref)
        return ref not in self.with_news and latest > self.last_event.get(ref, latest)

    def _event(self, line: wire.EventLine) -> None:
        project = self.located.scope(line.project)
        said = [line.event, line.author, line.text]
        if not line.ref:  # it was posted
            said = [HiddenValues.of(self.db, project).hide(text, line.time) for text in said]
        kind, author, text = said
        same = (project, kind, author, line.ref, line.time)
        self.events[hash(same)] += 1
        self.last_event[line.ref] = max(line.time, self.last_event.get(line.ref, ""))
        if events.count_alike(self.db, *same) < self.events[hash(same)]:
            self.with_news.add(line.ref)
            is_purged = text and PurgedStatements(self.db, project).held_by(text, line.time)
            events.add(
                self.db, project, kind, author, line.ref, "" if is_purged else text, line.time
            )


def _as_episode(line: wire.EpisodeLine, session: str) -> Episode:
    given = {
        name: value
        for name, value in vars(line).items()
        if name in Episode._fields and value is not None
    }
    episode = Episode(session=session, **given)
    return format1.with_detail(episode) if line.action is None else episode
