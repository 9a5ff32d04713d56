"""Searching, and reading one thing whole."""

import re
from dataclasses import dataclass

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.model import Episode
from hitherto.search import excerpt, rank, terms
from hitherto.store import episodes, projects

PAGE, PAGE_LIMIT = 20, 100


@dataclass(frozen=True)
class Hit:
    ref: str
    type: str
    kind: str
    text: str
    time: str
    score: float
    record_id: str


@dataclass(frozen=True)
class Page:
    hits: list[Hit]
    next_cursor: str | None


@dataclass(frozen=True)
class Record:
    ref: str
    type: str
    kind: str
    text: str
    state: str
    version: int
    time: str
    session: str
    record_id: str


def recall(
    query: str,
    *,
    project: Folder = None,
    limit: int = PAGE,
    cursor: str | None = None,
    all_projects: bool = False,
) -> Page:
    access.refuse_if_off()
    if not 1 <= limit <= PAGE_LIMIT:
        raise HithertoError(f"A page holds 1 to {PAGE_LIMIT} hits. Use the cursor to get more.")
    if not re.fullmatch(r"[0-9]{0,9}", cursor or ""):
        raise HithertoError(f"{cursor!r} is not a cursor. Pass on the last page's next_cursor.")
    query = query.encode(errors="replace").decode()
    start, words = int(cursor or 0), terms.query_words(query)
    with access.opened() as db:
        scope = 0 if all_projects else projects.identify(db, access.checkout(db, project))
        is_void = not query.strip() or not (scope or all_projects)
        found = [] if is_void else rank.search(db, query, scope, start, limit + 1)
        hits = []
        for number, score in found[:limit]:
            e = episodes.by_ref(db, db.column("SELECT ref FROM episodes WHERE id = ?", number)[0])
            assert e
            text = excerpt.around(_whole(e), words)
            hits.append(Hit(e.ref, "episode", e.kind, text, e.time, round(score, 4), e.record_id))
    return Page(hits, str(start + limit) if len(found) > limit else None)


def read(ref: str) -> Record:
    access.refuse_if_off()
    with access.opened() as db:
        e = episodes.by_ref(db, ref.strip("[] ").lower())
    if not e:
        raise HithertoError(f"Nothing has the ref {ref!r}. `hitherto recall` shows refs.")
    return Record(e.ref, "episode", e.kind, _whole(e), "active", 1, e.time, e.session, e.record_id)


def _whole(episode: Episode) -> str:
    if episode.kind != "call":
        return episode.text
    outcome = "" if episode.outcome in ("ok", "unknown") else f" ({episode.outcome})"
    heading = f"{episode.via} {episode.path}".strip() + outcome + ":"
    return "\n".join(filter(None, [heading, episode.text, episode.output]))
