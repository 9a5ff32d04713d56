"""Listing and searching sessions, and reading one as a conversation."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice

from hitherto import clock, config, templates
from hitherto.api import access, options
from hitherto.api.access import Folder
from hitherto.api.options import When
from hitherto.errors import HithertoError
from hitherto.reports import dialogue, entries
from hitherto.reports.entries import Entry
from hitherto.reports.unfinished import Unfinished
from hitherto.search import candidates, excerpt, rank, semantic
from hitherto.search.query import Query
from hitherto.search.rarity import Rarity
from hitherto.store import Store, browsing
from hitherto.store.browsing import Filter
from hitherto.store.sessions import Session
from hitherto.text import encodable
from hitherto.views import digest

MATCH = 160  # characters of the passage that is shown
ROWS = 400  # the best matches, whose sessions are listed
SHORTEST_ID = 4


@dataclass(frozen=True)
class Listing:
    sessions: list[Entry]
    next_cursor: str | None


@dataclass(frozen=True)
class Conversation:
    session: Entry
    text: str

    def flat(self) -> dict[str, object]:
        return asdict(self.session) | {"type": "session", "text": self.text}


def list_sessions(
    query: str = "",
    *,
    project: Folder = None,
    since: When = None,
    until: When = None,
    branch: str | None = None,
    file: str | os.PathLike[str] | None = None,
    only_open: bool = False,
    all_projects: bool = False,
    limit: int = options.PAGE,
    cursor: str | None = None,
) -> Listing:
    """The project's sessions, newest first or, with a query, best first."""
    start, period = options.page(limit, cursor), options.period(since, until)
    with access.opened() as db:
        path = access.relative(db, os.fspath(file), project) if file else ""
        branch = encodable(branch or "")
        scope = access.project_ids(db, project, all_projects)
        wanted = Filter(scope, *period, branch, path, only_open)
        hidden = access.policy_of(db).excluded_sessions() if all_projects else set()
        unfinished = Unfinished(db)
        found = (
            (session, left, match)
            for session, match in _found(db, query, wanted)
            if session.id not in hidden
            if (left := unfinished.of(session, digest.load(session))) or not only_open
        )
        page = list(islice(found, start, start + limit + 1))
        shown = [entries.of(db, *one) for one in page[:limit]]
    return Listing(shown, str(start + limit) if len(page) > limit else None)


def _found(db: Store, text: str, wanted: Filter) -> Iterator[tuple[Session, str]]:
    """The sessions that fit the query and the filter, each with its best passage."""
    query = Query(
        text,
        wanted.projects[0] if len(wanted.projects) == 1 else 0,
        since=wanted.since,
        as_of=wanted.until if wanted.until != clock.NEVER else "",
        keeps_to_dates=True,
    )
    if query.text and not query.is_only_a_date:
        errands = []  # they come last
        for session, match in _best(db, query, wanted):
            if entries.is_listed(session):
                yield session, match
            else:
                errands.append((session, match))
        yield from errands
        return
    ids = [c.session_id for c in candidates.openings(db, query)] if query.text else None
    for session in browsing.matching(db, wanted, ids):
        if entries.is_listed(session):
            yield session, ""


def _best(db: Store, query: Query, wanted: Filter) -> Iterator[tuple[Session, str]]:
    """The sessions whose titles hold all the words, and then the others by their best episodes."""
    seen: set[int] = set()

    def new(ids: list[int]) -> list[Session]:
        found = list(browsing.matching(db, wanted, [n for n in ids if n not in seen]))
        seen.update(ids)
        return found

    if not query.periods:
        titled = browsing.titled(db, query.words or [query.text])
        yield from ((session, "") for session in new(titled))
    semantic.measure(db, config.load(), query)
    for best in rank.search(db, query, Rarity(db, query), ROWS):
        if best.session_id in seen:
            continue
        for session in new([best.session_id]):
            text = candidates.text_of(db, best.id)
            yield session, excerpt.around(text, query.words or [query.text], MATCH)


def conversation(db: Store, start: str, project: Folder) -> Conversation | None:
    """The session whose id is, or begins with, that text. An excluded one is read only at home."""
    start = encodable(start).strip().strip("[]").removeprefix("session:")
    here = access.project_id(db, project)
    policy = access.policy_of(db)
    hidden, excluded = policy.excluded_projects(), policy.excluded_sessions()
    found = browsing.beginning_with(db, start) or browsing.beginning_with(db, start.lower())
    found = [s for s in found if s.project_id == here or s.project_id not in hidden]
    found = [s for s in found if s.project_id == here or s.id not in excluded]
    exact = [session for session in found if session.name == start]
    if exact or len(start) < SHORTEST_ID:
        found = exact
    if len({session.name for session in found}) == 1:  # a plain file's names recur
        found = [s for s in found if s.project_id == here] or found
    if len(found) > 1:
        ids = ", ".join(dict.fromkeys(browsing.short_id(db, s.name) for s in found[:5]))
        raise HithertoError(
            f"{len(found)} sessions have an id that begins with {start!r}, such as {ids}. "
            "Give more of it, in its project's folder."
        )
    if not found:
        return None
    entry = entries.of(db, found[0], Unfinished(db).of(found[0], digest.load(found[0])))
    heading = templates.macros("sessions").entry(entry, with_project=True, with_resume=True)
    return Conversation(entry, f"{heading}\n{dialogue.text(db, found[0])}")
