"""Searching memories and episodes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, get_args

from hitherto import clock, config
from hitherto.api import access, options
from hitherto.api.access import Folder
from hitherto.api.options import When
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.model import Episode, EpisodeKind
from hitherto.search import candidates, excerpt, rank, semantic
from hitherto.search.query import Candidate, Query
from hitherto.search.rarity import Rarity
from hitherto.store import Store, browsing, episodes, memories, projects, reverts, sessions, team
from hitherto.store.sessions import Session
from hitherto.text import one_line
from hitherto.views import digest

if TYPE_CHECKING:
    from hitherto.reports.entries import Entry
    from hitherto.search.answer import Answer

CONTEXT_LIMIT = 5
OTHER_KINDS = ("memory", "episode", *get_args(EpisodeKind))  # besides those of memories


@dataclass(frozen=True)
class Turn:
    ref: str
    actor: str
    time: str
    text: str
    offset: int  # -1 is the turn just before the hit


@dataclass(frozen=True)
class Hit:
    ref: str
    type: str  # "memory" or "episode"
    kind: str
    state: str  # "active" or "reverted"; a memory may be "disputed", and an episode "outdated"
    text: str
    time: str
    score: float
    record_id: str | None
    project: str  # its name; empty for what is global
    session: str | None = None  # the id of the one that it was said or written in
    explain: dict[str, float] | None = None  # the terms whose sum is the score
    context: list[Turn] | None = None  # the turns before and after it
    reverted: bool = False  # whether its work was taken back
    team: bool = False  # whether it is a note from the repository, and so other people's text


class Hits(list[Hit]):
    """A page of hits, best first."""

    next_cursor: str | None = None
    answer: "Answer | None" = None
    sessions: Sequence["Entry"] = ()  # of the hits, if the query asks for a period as a whole
    short_ids: Mapping[str, str] = {}  # of the hits' sessions, by their ids
    titles: Mapping[str, str] = {}


def recall(
    query: str = "",
    *,
    project: Folder = None,
    limit: int = options.PAGE,
    cursor: str | None = None,
    kind: str | None = None,
    tag: str | None = None,
    file: str | os.PathLike[str] | None = None,
    since: When = None,
    as_of: When = None,
    all_projects: bool = False,
    explain: bool = False,
    answer: bool = False,
    context: int = 0,
) -> Hits:
    """Search the project's current memories, the global ones, and its episodes."""
    if not 0 <= context <= CONTEXT_LIMIT:
        raise HithertoError(f"A hit has at most {CONTEXT_LIMIT} turns on each side. Ask for fewer.")
    start = options.page(limit, cursor)
    with access.opened() as db:
        policy, shared = access.policy_of(db), access.team_notes(db, project)
        asked = Query(
            query,
            0 if all_projects else access.project_id(db, project),
            kind=_kind(kind or ""),
            tag=drafts.tag(tag) if tag else "",
            file=access.relative(db, os.fspath(file), project) if file else "",
            since=options.start_of(since),
            as_of=options.end_of(as_of),
            without=",".join(map(str, policy.excluded_projects())) if all_projects else "",
            without_sessions=",".join(map(str, policy.excluded_sessions())) if all_projects else "",
            without_memories=" ".join(policy.excluded_memories()) if all_projects else "",
            team=" ".join(shared),
            keeps_to_dates=True,
        )
        settings = config.load()
        semantic.measure(db, settings, asked)
        if settings.mem0.backend and policy.allows(access.checkout(db, project)):
            from hitherto.mirrors.mem0 import asking

            asking.propose(db, settings, asked)
        rarity = Rarity(db, asked)
        found = rank.search(db, asked, rarity, start + limit + 1)
        hits = Hits(_hit(db, asked, c, explain, context) for c in found[start : start + limit])
        _add_sessions(db, asked, hits)
        if answer:
            from hitherto.search.answer import best

            hits.answer = best(db, rarity, found)
        if hits.answer and hits.answer.ref in shared:
            hits.answer = replace(hits.answer, text=f"From {team.MARK}: {hits.answer.text}")
    hits.next_cursor = str(start + limit) if len(found) > start + limit else None
    return hits


def _kind(name: str) -> str:
    return name.lower() if name.lower() in ("", *OTHER_KINDS) else drafts.kind(name)


def _add_sessions(db: Store, query: Query, hits: Hits) -> None:
    """Add the ids and titles of the hits' sessions and, for a bare period, their entries."""
    found = {hit.session: hit.ref for hit in hits}
    named = [one for ref in found.values() if (one := _session_of(db, ref)) and one.digest]
    hits.short_ids = {one.name: browsing.short_id(db, one.name) for one in named}
    hits.titles = {one.name: digest.title(db, digest.load(one)) for one in named}
    if query.is_only_a_date:
        from hitherto.reports import entries
        from hitherto.reports.unfinished import Unfinished

        worked, unfinished = {hit.session for hit in hits if hit.type == "episode"}, Unfinished(db)
        hits.sessions = [
            entries.of(db, session, unfinished.of(session, digest.load(session)))
            for session in named
            if session.name in worked
        ]


def _session_of(db: Store, ref: str) -> Session | None:
    """An episode's session, or the last one that a memory cites. A commit's message has none."""
    episode = episodes.by_ref(db, ref)
    found = [sessions.get(db, episode.session_id)] if episode else sessions.cited_by(db, ref)
    return next((one for one in reversed(found) if one and one.client != sessions.LOG), None)


def _hit(db: Store, query: Query, found: Candidate, explain: bool, context: int) -> Hit:
    episode, memory = episodes.by_ref(db, found.ref), memories.by_ref(db, found.ref)
    is_reverted = bool(reverts.among(db, [found.ref]))
    state = found.state or ("outdated" if found.is_outdated else "active")
    return Hit(
        ref=found.ref,
        type="memory" if memory else "episode",
        kind=found.kind,
        state="reverted" if is_reverted else state,
        reverted=is_reverted,
        team=bool(memory and memory.origin == "team"),
        text=excerpt.around(
            candidates.text_of(db, found.id), query.words or [query.file or query.text]
        ),
        time=found.time,
        score=round(found.score, 4),
        record_id=episode and episode.record_id,
        project=memory.project if memory else projects.get(db, episode and episode.project_id).name,
        session=session.name if (session := _session_of(db, found.ref)) else None,
        explain={term: round(v, 4) for term, v in found.terms.items() if v} if explain else None,
        context=_around(db, episode, context, query.as_of) if context and episode else None,
    )


def _around(db: Store, hit: Episode, reach: int, as_of: str) -> list[Turn]:
    """The turns within ``reach`` of an episode, in order."""
    turns = [
        Turn(e.ref, e.actor, e.time, one_line(e.text, excerpt.LENGTH), sign * distance)
        for sign in (-1, 1)
        for distance, e in enumerate(
            episodes.turns_beside(db, hit, sign * reach, as_of or clock.NEVER), 1
        )
    ]
    return sorted(turns, key=lambda turn: turn.offset)
