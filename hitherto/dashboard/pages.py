"""The pages that look over a whole project: the overview, its health, search and insights."""

from collections import Counter
from datetime import date, timedelta
from typing import Any, get_args

from hitherto import clock, config, status
from hitherto.agents import timetable
from hitherto.api import read, recall
from hitherto.api.options import PAGE
from hitherto.dashboard import charts
from hitherto.dashboard.sessions import days
from hitherto.dashboard.visit import Values, Visit
from hitherto.errors import HithertoError
from hitherto.model import AGENTS, KINDS, EpisodeKind
from hitherto.store import Store, episodes, inspecting, memories, runs, sessions
from hitherto.store.memories import Memory
from hitherto.views import tallies

DAYS, FINDINGS = 42, 20


def overview(visit: Visit) -> Values:
    db, project = visit.db, visit.project_id
    return {
        "figures": {
            "Sessions": sessions.count(db, project),
            "Episodes": inspecting.count_episodes(db, project),
            "Memories": memories.count_current(db, project, KINDS),
        },
        "activity": charts.bars(_activity(db, project)),
        "runs": {agent: runs.last(db, agent) for agent in AGENTS},
        "missed": timetable.missed(db, config.load()),
        "latest": read.list_memories(limit=5, project=project).memories,
    }


def _activity(db: Store, project: int) -> dict[date, int]:
    """How many sessions each day had, up to today or, after a long break, up to the last one."""
    last, now = sessions.last_activity(db, project, sessions.TALK), clock.now()
    end = last if "" < last < clock.shift(now, days=-DAYS / 2) else now
    found = sessions.find(db, project, at_least=sessions.TALK, since=clock.shift(end, days=-DAYS))
    counts, last_day = Counter(d for s in found for d in days(db, s)), clock.local(end).date()
    return {day: counts[day] for day in (last_day - timedelta(n) for n in reversed(range(DAYS)))}


def health(visit: Visit) -> Values:
    """The health checks. They start programs, so the overview fetches them later."""
    return {"checks": [] if visit.is_demo else status.check_all()}


def search(visit: Visit) -> Values:
    query, filters = visit.asked.get("q", ""), visit.given("kind", "tag", "file", "since", "as_of")
    options: dict[str, Any] = filters | {
        "all_projects": "all" in visit.asked,
        "cursor": str(visit.page * PAGE),
    }
    hits, problem = recall.Hits(), ""
    try:
        if query or filters:
            hits = recall.recall(query, explain=True, project=visit.project_id, **options)
    except HithertoError as error:
        problem = str(error)
    return {
        "query": query,
        "filters": filters,
        "hits": hits,
        "owners": {hit.ref: _owner(visit.db, hit.ref) for hit in hits if "all" in visit.asked},
        "problem": problem,
        "kinds": {"Memories": ("memory", *KINDS), "Episodes": ("episode", *get_args(EpisodeKind))},
    }


def _owner(db: Store, ref: str) -> int | None:
    return (episodes.by_ref(db, ref) or memories.require(db, ref)).project_id


def insights(visit: Visit) -> Values:
    db, project = visit.db, visit.project_id

    def found(*tags: str) -> list[Memory]:
        wanted: dict[str, Any] = {"states": ["active"], "kinds": ["insight"], "tags": tags}
        return memories.find(db, project, **wanted, order="best", limit=FINDINGS)

    counted = tallies.load(db)
    return {
        "pitfalls": found("pitfall", "blocker"),
        "threads": found("thread"),
        "chains": found("warning", "outcome"),
        "habits": found("request", "habit", "trait", "together"),
        "tallies": counted,
        "hours": charts.bars(dict(enumerate(counted.hours))),
    }
