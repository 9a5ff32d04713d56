"""The one door through which episodes enter the store."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hitherto import clock
from hitherto.config import Config
from hitherto.model import ROLES, Episode, SessionNews, episode_ref
from hitherto.privacy import policy, rewriting
from hitherto.privacy.policy import Policy
from hitherto.redact import Found, redact
from hitherto.search import index
from hitherto.store import (
    Store,
    episodes,
    hidden_values,
    identity,
    sessions,
    state,
    tombstones,
    undoing,
)
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.purged_statements import PurgedStatements
from hitherto.store.team import FOLDER
from hitherto.system import paths
from hitherto.system.checkout import Checkout
from hitherto.text import head_and_tail, is_page

if TYPE_CHECKING:  # every command makes an intake, and few read anything
    from hitherto.clients.reader import Reader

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
    admissions: set[str | None] = field(default_factory=set)  # that its sessions have met with
    problems: list[str] = field(default_factory=list)
    _places: dict[tuple[str, str], Place] = field(default_factory=dict)
    _ahead: dict[str, tuple[Episode, Found]] = field(default_factory=dict)  # by ref

    @cached_property
    def policy(self) -> Policy:
        return Policy(self.db, self.settings.excluded_folders)

    @contextmanager
    def noting_problems(self, path: Path) -> Iterator[None]:
        """A file or folder that cannot be read must not hold up the others."""
        try:
            yield
        except OSError as error:
            self.problems.append(f"{path}: {error.strerror}")

    def take(self, reader: "Reader") -> None:
        """Take a batch, in the caller's transaction. A savepoint would copy each changed page."""
        for session, read in by_session(reader):
            self.take_session(session, read)
        state.put(self.db, "captured", clock.now())
        self.finish(reader)

    def redact_ahead(self, reader: "Reader") -> None:
        """Do the slowest part of taking what it has read, before any lock is held."""
        self._ahead = {ref: _with_secrets(episode) for ref, episode in reader.episodes.items()}

    def finish(self, reader: "Reader") -> None:
        """Empty the reader for its next batch."""
        self.problems += reader.problems
        self.skipped += len(reader.problems)
        self._ahead.clear()
        reader.problems.clear()
        reader.episodes.clear()
        for session in reader.sessions.values():
            session.undone.clear()
        reader.sessions.clear()

    def take_session(
        self, session: SessionNews, read: list[Episode], home: Place | None = None
    ) -> dict[str, Episode] | None:
        """Returns what was read, redacted and by ref, if the session may be stored now.

        ``home`` is for what comes from another store, where its project was settled.
        """
        kept_since, added_before, redacted = self.settings.kept_since, self.added, None
        wanted = self._with_own_refs(session, [e for e in read if e.time >= kept_since], home)
        new, ended = episodes.news(self.db, wanted)
        place = self._stored_place(session)
        admission = self._admission(session, new) if wanted or place else None
        if admission == policy.NOW:
            redacted = self._redacted(session, place, wanted)
            if new or (place and (ended or session.undone or self.live)):
                new, ended = ([redacted[e.ref] for e in some] for some in (new, ended))
                self._store(session, place or home or self.place(session), new, ended, bool(home))
        elif admission == policy.NEVER and (new or ended or self.live):
            self._keep_out(session, place, new + ended)
        self.admissions.add(admission)
        self.skipped += len(read) - (self.added - added_before)
        return redacted

    def _with_own_refs(
        self, session: SessionNews, read: list[Episode], home: Place | None
    ) -> list[Episode]:
        """A plain file's ids and names recur. A row of another time and project is another row."""
        if session.client != "plain" or home:
            return read
        project = identity.identify(self.db, Checkout(self._default_folder()))
        taken = episodes.times_elsewhere(self.db, [episode.ref for episode in read], project)
        return [
            e if taken.get(e.ref, e.time) == e.time else e._replace(ref=episode_ref(e.ref, e.time))
            for e in read
        ]

    def _is_kept_out(self, session: SessionNews) -> bool:
        return policy.is_kept_out(session.id) or tombstones.has(self.db, _name(session))

    def _admission(self, session: SessionNews, new: list[Episode]) -> str:
        if self._is_kept_out(session):
            return policy.NEVER
        folders = [*(session.folders or [self._default_folder()]), *filter(None, [self.project])]
        visited = [Checkout(folders[0], session.remote), *map(Checkout, folders[1:])]
        touched = []
        if self.policy.excluded:
            from hitherto.privacy import mentions

            touched = mentions.of(session, new, visited[0].folder, self.policy.excluded)
        admission = self.policy.admission(visited, touched, [e.time for e in new], self.live)
        if admission == policy.NEVER and new:
            self.policy.note_refusal(session.id, visited + touched)
        return admission

    def _keep_out(self, session: SessionNews, place: Place | None, read: list[Episode]) -> None:
        """A subagent's transcript is read last, so what was said of its findings is taken back."""
        refs = [episode.ref for episode in read]
        since = min((episode.time for episode in read if episode.actor == "subagent"), default="")
        if place and since and not self._is_kept_out(session):
            row = sessions.id_of(self.db, session, place.project)
            if later := [e.ref for e in episodes.page(self.db, row) if e.time >= since]:
                refs += later
                index.refresh(self.db, *episodes.delete(self.db, later))
                state.put(self.db, "has_traces", "1")
        tombstones.add(self.db, refs)  # a fork would copy them
        if session.client != "plain":  # for whatever it adds later
            tombstones.add(self.db, [_name(session)])
        if self.live:
            policy.keep_out(session.id)

    def _redacted(
        self, session: SessionNews, place: Place | None, read: list[Episode]
    ) -> dict[str, Episode]:
        """By ref. The secrets that they hold are noted, and taken out of what is stored already."""
        row = sessions.id_of(self.db, session, place.project) if place else 0
        found, redacted = session.secrets, dict[str, Episode]()
        for episode in read:
            clean, own = self._ahead.get(episode.ref) or _with_secrets(episode)
            if any(map(_is_a_word, own)):
                earlier = [*episodes.of_session(self.db, row), *redacted.values()]
                said = " ".join(
                    [clean.text, *(e.text for e in earlier if e.time < clean.time)]
                ).lower()
                own = {
                    v: mark for v, mark in own.items() if not (_is_a_word(v) and v.lower() in said)
                }
            found |= own
            redacted[episode.ref] = clean
        if unknown := hidden_values.add_secrets(self.db, session.id, found):
            rewriting.of_session(self.db, row, HiddenValues(unknown).hide)
            state.put(self.db, "revealed", "1", of=session.id)
        return redacted

    def _store(
        self,
        session: SessionNews,
        place: Place,
        new: list[Episode],
        ended: list[Episode],
        has_home: bool,
    ) -> None:
        db = self.db
        new, ended = (self.fitted(session, place, some) for some in (new, ended))
        row = sessions.id_of(db, session, place.project)
        if not (new or row):
            return
        is_placed = has_home or bool(self.project)
        row = row or sessions.create(db, session, place.project, place.top, is_placed)
        changed = [episodes.rewrite(db, call) for call in ended]
        changed += episodes.add(db, place.project, row, new)[:1]
        changed += undoing.mark(db, row, session.undone)
        self.added += len(new)
        if found := [episode for episode in new if episode.actor == "subagent"]:
            forgotten = episodes.forgotten_until(db, row)
            episodes.set_retired(db, [e.ref for e in found if e.time <= forgotten], True)
        if changed:
            index.refresh(db, row, since=min(changed))
        self.extend(session, place, row, new)

    def fitted(self, session: SessionNews, place: Place, read: list[Episode]) -> list[Episode]:
        """Redacted episodes as they are stored: cut to size, less what was erased or purged."""
        if not read:
            return []
        purged = PurgedStatements(self.db, place.project)
        hide = HiddenValues.of(self.db, place.project, session.id).hide
        fitted = (_fitted(e, place, hide) for e in read if not self._is_purged_commit(e, place))
        return [e for e in fitted if not purged.held_by(e.all_text, e.time)]

    def _is_purged_commit(self, episode: Episode, place: Place) -> bool:
        """Whether it is git's record of a commit that a purged session made."""
        return episode.kind == "commit" and any(
            tombstones.has_commit(self.db, place.project, sha, subject, episode.time)
            for sha, subject in episode.detail.commits
        )

    def extend(self, session: SessionNews, place: Place, row: int, new: list[Episode]) -> None:
        """Store a session's labels, and the times of its new episodes."""
        purged = PurgedStatements(self.db, place.project)
        hide = HiddenValues.of(self.db, place.project, session.id).hide
        for label in ("title", "custom_title", "pull_request"):
            text = hide(_label(getattr(session, label)))
            setattr(session, label, "" if purged.held_by(text, "") else text)
        sessions.extend(self.db, row, session, new)

    def _stored_place(self, session: SessionNews) -> Place | None:
        """A client's session stays in the project where it began, wherever it goes later."""
        if session.client == "plain":  # its names are unique only within a project
            return None
        found = sessions.find(self.db, name=session.id, client=session.client)
        return Place(found[0].project_id, found[0].folder) if found else None

    def place(self, session: SessionNews) -> Place:
        began = session.folders[0] if session.folders else self._default_folder()
        key = began, session.remote
        if key not in self._places:
            checkout = Checkout(began, session.remote)
            owner = Checkout(self.project) if self.project else checkout
            self._places[key] = Place(identity.register(self.db, owner), checkout.top)
        return self._places[key]

    def _default_folder(self) -> str:
        return self.project or os.getcwd()


def by_session(reader: "Reader") -> list[tuple[SessionNews, list[Episode]]]:
    found = defaultdict(list)
    for episode in reader.episodes.values():
        found[episode.session].append(episode)
    return [(session, found[session.id]) for session in reader.sessions.values()]


def _name(session: SessionNews) -> str:
    return sessions.full_name(session.client, session.id)


def _with_secrets(episode: Episode) -> tuple[Episode, Found]:
    """The episode redacted, and what was taken out."""
    found: Found = {}
    text, output = redact(episode.text, found), redact(episode.output, found)
    detail = rewriting.edited_detail(episode.detail, partial(redact, found=found))
    return episode._replace(text=text, output=output, detail=detail), found


def _is_a_word(value: str) -> bool:
    """Such a value is no secret if the session has used it openly before."""
    return value.isalpha() and value[1:].islower()


def _fitted(episode: Episode, place: Place, hide: Callable[[str], str]) -> Episode:
    detail = episode.detail
    if detail.files:
        detail = replace(detail, files=[paths.relative(path, place.top) for path in detail.files])
    path = paths.relative(episode.path, place.top)
    is_ours = is_page(episode.output) or (path.startswith(f"{FOLDER}/") and episode.outcome == "ok")
    return episode._replace(
        text=head_and_tail(hide(episode.text), TEXT_LIMIT),
        output="" if is_ours else head_and_tail(hide(episode.output), TEXT_LIMIT),
        path=hide(path)[:LABEL_LIMIT],
        actor=hide(_label(episode.actor)) if episode.actor not in ROLES else episode.actor,
        branch=hide(_label(episode.branch)),
        detail=rewriting.edited_detail(detail, lambda text: hide(text)[:LABEL_LIMIT]),
    )


@lru_cache(maxsize=1024)
def _label(text: str) -> str:
    return redact(text)[:LABEL_LIMIT]
