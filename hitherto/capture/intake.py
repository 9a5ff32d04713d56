"""The one door through which episodes enter the store."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from hitherto import clock, paths
from hitherto.capture import off, pauses, touches
from hitherto.capture.reader import Reader
from hitherto.config import Config
from hitherto.model import Episode, Session
from hitherto.redact import redact
from hitherto.search import index
from hitherto.store import episodes, meta, projects, tombstones
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store
from hitherto.text import head_and_tail

TEXT_LIMIT = 64 * 1024
LABEL_LIMIT = 1000


class Place(NamedTuple):
    project: int
    top: str  # of the session's work tree


@dataclass
class Intake:
    """Takes what readers have read: keeps sessions out, redacts, deduplicates and indexes."""

    db: Store
    settings: Config
    live: bool = False  # whether the episodes are happening now, rather than being imported
    project: str | None = None  # the folder whose project gets everything
    added: int = 0
    skipped: int = 0
    postponed: bool = False  # whether something was left for after a pause
    problems: list[str] = field(default_factory=list)
    _places: dict[str, Place] = field(default_factory=dict)

    @contextmanager
    def noting_problems(self, path: Path) -> Iterator[None]:
        """A file or folder that cannot be read must not hold up the others."""
        try:
            yield
        except OSError as error:
            self.problems.append(f"{path}: {error.strerror}")

    def take(self, reader: Reader) -> None:
        by_session = defaultdict(list)
        for episode in reader.episodes.values():
            by_session[episode.session].append(episode)
        with self.db.writing():
            for session in reader.sessions.values():
                self.take_session(session, by_session[session.id])
            meta.put(self.db, "captured", clock.now())
        reader.episodes.clear()
        reader.sessions.clear()

    def take_session(
        self, session: Session, read: list[Episode], home: Place | None = None
    ) -> None:
        """``home`` is for what comes from another store, where its project was settled."""
        kept_since = self.settings.kept_since
        new, ended = episodes.news(self.db, [e for e in read if e.time >= kept_since])
        place, added_before = self._stored_place(session), self.added
        has_news = new or (place and (ended or self.live))
        admission = self._admission(session, new) if has_news else None
        if admission == "now":
            self._store(session, place or home or self._place(session), new, ended)
        elif admission == "never":
            tombstones.add(self.db, [episode.ref for episode in new])  # a fork would copy them
            if self.live:
                off.mark(session.id)  # for whatever it adds later
        self.postponed = self.postponed or admission == "later"
        self.skipped += len(read) - (self.added - added_before)

    def _admission(self, session: Session, new: list[Episode]) -> Literal["now", "later", "never"]:
        """History from before a pause that is still running can be imported after it."""
        excluded = self.settings.excluded_folders
        visited = [Checkout(folder) for folder in session.folders or [self._default_folder()]]
        touched = touches.of(session, new, visited[0].folder) if excluded else []
        if off.is_marked(session.id) or any(
            off.is_excluded(checkout, excluded) for checkout in visited + touched
        ):
            return "never"
        spans = [
            span
            for checkout in visited + [Checkout(f) for f in [self.project] if f]
            for span in pauses.spans(
                checkout, projects.key(self.db, projects.find(self.db, checkout))
            )
        ]
        is_paused = any(until == clock.NEVER for _, until in spans)
        during = any(since <= episode.time < until for since, until in spans for episode in new)
        if during or (is_paused and self.live and new):
            return "never"
        return "later" if is_paused else "now"

    def _store(
        self, session: Session, place: Place, new: list[Episode], ended: list[Episode]
    ) -> None:
        purged = tombstones.PurgedStatements(self.db)
        new = [_cleaned(episode, place.top) for episode in new]
        new = [e for e in new if not purged.held_by(f"{e.text} {e.output}", e.time)]
        if not new and not episodes.find_session(self.db, session, place.project):
            return
        row = episodes.open_session(self.db, session, place.project, place.top)
        changed = [episodes.end_call(self.db, _cleaned(call, place.top)) for call in ended]
        changed += episodes.add(self.db, place.project, row, new)[:1]
        self.added += len(new)
        if changed:
            index.refresh(self.db, row, min(changed))
        for label in ("title", "custom_title", "pull_request"):
            text = _label(getattr(session, label))
            setattr(session, label, "" if purged.held_by(text, "") else text)
        episodes.update_session(self.db, row, session, new)

    def _stored_place(self, session: Session) -> Place | None:
        """A client's session stays in the project where it began, wherever it goes later."""
        if session.client == "plain":  # its names are unique only within a project
            return None
        sql = "SELECT project_id, folder FROM sessions WHERE name = ? AND client = ?"
        row = self.db.execute(sql, (session.id, session.client)).fetchone()
        return Place(*row) if row else None

    def _place(self, session: Session) -> Place:
        began = session.folders[0] if session.folders else self._default_folder()
        if began not in self._places:
            checkout = Checkout(began)
            owner = Checkout(self.project) if self.project else checkout
            self._places[began] = Place(projects.register(self.db, owner), checkout.top)
        return self._places[began]

    def _default_folder(self) -> str:
        return self.project or os.getcwd()


def _cleaned(episode: Episode, top: str) -> Episode:
    return episode._replace(
        text=head_and_tail(redact(episode.text), TEXT_LIMIT),
        output=head_and_tail(redact(episode.output), TEXT_LIMIT),
        path=_relative(episode.path, top)[:LABEL_LIMIT],
        actor=_label(episode.actor),
        branch=_label(episode.branch),
    )


def _relative(path: str, top: str) -> str:
    if path.startswith("/") and not paths.is_inside(path, top):
        real = os.path.realpath(path)  # it may have come through a symlink
        path = real if paths.is_inside(real, top) else path
    return path.removeprefix(top + "/")


@lru_cache(maxsize=1024)
def _label(text: str) -> str:
    return redact(text)[:LABEL_LIMIT]
