"""Carrying sessions' extracts: a file for each session, in a folder that format 1 does not read.

A file is opened only if it has changed, or its session has, or something was purged here.
"""

from dataclasses import replace
from pathlib import Path

from hitherto import clock
from hitherto.capture.intake import Intake, Place
from hitherto.errors import HithertoError
from hitherto.memories import forgetting, purge, reach
from hitherto.memories.forgetting import Selection
from hitherto.mirrors import wire
from hitherto.mirrors.sync import summaries
from hitherto.mirrors.sync.memories import AUTHOR
from hitherto.mirrors.wire import ExtractsLine, SummaryLine
from hitherto.model import checksum
from hitherto.privacy import policy
from hitherto.search import index
from hitherto.store import cures, episodes, sent, sessions, state, tombstones
from hitherto.store.extracts import counterpart
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.purged_statements import PurgedStatements
from hitherto.store.sessions import Session
from hitherto.system import files
from hitherto.views import extracts

FOLDER = "extracts"


class Carrier:
    """One sync's work on the folder. A session is named as its summary's item."""

    def __init__(self, intake: Intake, clone: Path) -> None:
        self.intake, self.db = intake, intake.db
        self.folder, self.located = clone / FOLDER, wire.Locator(self.db)
        self.hidden, self.silenced = intake.policy.kept_out_sessions(), cures.silenced(self.db)
        self.consent, self.purges = state.get(self.db, "consent"), tombstones.stamp(self.db)
        self.opened: dict[str, ExtractsLine | None] = {}
        self.unreadable: dict[str, str] = {}  # with the cause
        self.done: dict[str, tuple[str, str]] = {}  # what to note once the remote has it
        self.is_changed = False

    def receive(self, remote: summaries.BySession) -> set[str]:
        """Returns the sessions that changed here."""
        changed, rows = set(), summaries.stored(self.db)
        for name, summary in remote.items():
            if summary.digest and not self._is_settled(name, row := rows.get(name)):
                line = self._open(name) or ExtractsLine([])
                with self.db.writing():
                    if row and self._purge(row, line.purged):
                        changed.add(name)
                    tombstones.add(self.db, list(map(counterpart, line.purged)))
                    is_readable = name not in self.unreadable
                    if row and row.machine and is_readable and self._store(row, summary, line):
                        changed.add(name)
        return changed

    def send(self, remote: summaries.BySession, news: set[str]) -> set[str]:
        """Write our own files and clean the others. Returns the sessions of ours that changed.

        ``remote`` is as it will be, with the ``news`` of this sync.
        """
        written, rows = set(), summaries.stored(self.db)
        wanted = {name: summary for name, summary in remote.items() if summary.digest}
        for path in set(self.folder.glob("*.json")) - set(map(self._path, wanted)):
            self._write(path, None)
        for name, summary in wanted.items():
            row = rows.get(name)
            if name not in self.opened and name not in news and self._is_settled(name, row):
                continue
            noted, line = sent.synced(self.db, _item(name)), self._open(name)
            is_due = name in news or not line or (noted and noted.history != self._basis(row))
            sent.begin_sending(self.db, _item(name))
            line = line and self._cleaned(line, summary, row)
            if row and not row.machine and row.ended >= summary.ended and is_due:
                before, line = line, self._own(row, summary, line)
                if line and line != before:
                    written.add(name)
            elif name in self.unreadable:
                continue
            if line != self.opened[name] or name in self.unreadable:
                self._write(self._path(name), line)
            self.done[name] = self._seen(name, row), self._basis(row)
        return written

    def note_sent(self) -> None:
        with self.db.writing():
            for name, (seen, basis) in self.done.items():
                sent.finish_sending(self.db, _item(name), seen, basis)

    def _purge(self, row: Session, refs: list[str]) -> bool:
        """Purge these episodes or their extracts, with what repeats them in their session."""
        db, own = self.db, {head.ref for head in episodes.heads(self.db, row.id)}
        named = own.intersection([*refs, *map(counterpart, refs)])
        for ref in (ref for ref in sorted(named) if episodes.by_ref(db, ref)):
            going = own.intersection(reach.widen(db, forgetting.of_ref(db, ref)).episodes)
            selection = Selection(episodes=sorted(going), project=row.project_id)
            purge.erase(db, selection, AUTHOR, clock.now())
        return bool(named)

    def _store(self, row: Session, summary: SummaryLine, line: ExtractsLine) -> bool:
        """Make a session's stored extracts those of its file. Returns whether any changed."""
        db, news, place = self.db, summaries.news(summary, row), Place(row.project_id, row.folder)
        read = [extracts.as_episode(one, row.name) for one in line.extracts]
        stored = {e.ref for e in episodes.page(db, row.id) if not e.detail.digest}
        gone = sorted(stored - {episode.ref for episode in read})
        episodes.delete(db, gone)
        added = self.intake.added
        redacted = self.intake.take_session(news, read, place) or {}
        known = [episode for episode in redacted.values() if episode.ref in stored]
        if (revised := episodes.replace(db, self.intake.fitted(news, place, known))) or gone:
            sessions.mark_changed(db, row.id)
            index.refresh(db, row.id)
        return bool(gone or revised) or self.intake.added > added

    def _own(
        self, row: Session, summary: SummaryLine, line: ExtractsLine | None
    ) -> ExtractsLine | None:
        """Our own session's file. Without consent, or if that is kept out, it can only shrink."""
        may_grow = self.consent == "yes" and row.id not in self.hidden
        if self.consent == "no" or not (line or may_grow):
            return None
        line = line or ExtractsLine([])
        made = extracts.of_session(self.db, row, self.silenced.get(row.id, ()))
        made = [one for one in made if may_grow or one in line.extracts]
        line = self._cleaned(replace(line, extracts=made), summary, row)
        return line if line.extracts or line.purged else None

    def _cleaned(
        self, line: ExtractsLine, summary: SummaryLine, row: Session | None
    ) -> ExtractsLine:
        """Less what was purged or erased here, or is now known for a secret."""
        db, project = self.db, self.located.of(summary.project)
        statements, purged = PurgedStatements(db, project), set(line.purged)
        is_own, name = row and not row.machine, summaries.item(summary)
        # Another machine's session that is kept out here has tombstones too, which are no purge.
        goes_by_ref = is_own or not (policy.is_kept_out(summary.name) or tombstones.has(db, name))
        for one in line.extracts:
            is_named = tombstones.has(db, one.ref if is_own else counterpart(one.ref))
            words = extracts.as_episode(one, summary.name).all_text
            if (is_named and goes_by_ref) or statements.held_by(words, one.time):
                purged.add(one.ref)
        left = ExtractsLine([one for one in line.extracts if one.ref not in purged], sorted(purged))
        return wire.reworded(left, HiddenValues.of(db, project).clean)

    def _is_settled(self, name: str, row: Session | None) -> bool:
        """Whether the file and its session are as the last sync left them."""
        noted = sent.synced(self.db, _item(name))
        now = self._seen(name, row), self._basis(row)
        return noted is not None and (noted.checksum, noted.history) == now

    def _seen(self, name: str, row: Session | None) -> str:
        """A checksum of the file, and of what decides how much of it may be here and there."""
        return checksum(f"{self.purges} {bool(row)} {files.read(self._path(name))!r}")

    def _basis(self, row: Session | None) -> str:
        """What a session's own file depends on beside its episodes, whose change is noted."""
        about = row and (row.id in self.hidden, sorted(self.silenced.get(row.id, ())))
        return checksum(f"{self.consent} {about}")[:8]

    def _open(self, name: str) -> ExtractsLine | None:
        if name not in self.opened:
            self.opened[name], path = None, self._path(name)
            try:
                line = wire.load(data) if (data := files.read(path)) else None
                self.opened[name] = line if isinstance(line, ExtractsLine) else None
            except HithertoError as error:
                self.unreadable[name] = f"{FOLDER}/{path.name}: {error}"
        return self.opened[name]

    def _write(self, path: Path, line: ExtractsLine | None) -> None:
        self.is_changed = True
        if line:
            self.folder.mkdir(exist_ok=True)
            path.write_bytes(wire.dump(line))
        else:
            path.unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self.folder / f"{checksum(name)[:20]}.json"


def _item(name: str) -> str:
    return f"extracts:{name}"
