"""What each page shows. A function's name is its template's too."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, get_args

from hitherto import clock, config, log, status
from hitherto.api import access, briefing, read, recall, stats
from hitherto.api.review import open_questions
from hitherto.dashboard import charts
from hitherto.errors import HithertoError
from hitherto.model import AGENTS, KINDS, STATES, EpisodeKind
from hitherto.privacy.policy import Policy
from hitherto.store import Store, episodes, events, injections, runs, state
from hitherto.store import memories as stored_memories
from hitherto.store import sessions as stored
from hitherto.store.injections import Injection
from hitherto.store.memories import Memory
from hitherto.store.projects import Project
from hitherto.system import paths
from hitherto.views import greeting, pages

DAYS = 42
QUESTIONS, SESSIONS, EPISODES, EVENTS, FINDINGS = 30, 30, 100, 50, 20
# These start programs or read the whole store, and are left to `hitherto status`.
_SLOW_CHECKS = ("runtime", "schedule", "store", "backlog", "mem0", "semantic", "agents")

Values = dict[str, object]


@dataclass(frozen=True)
class Visit:
    db: Store
    projects: list[Project]  # to choose from
    project: Project | None
    asked: dict[str, Any]  # the address's query, and the parts of its path
    is_demo: bool

    @property
    def project_id(self) -> int:
        return self.project.id if self.project else access.NO_PROJECT

    @property
    def page(self) -> int:
        return int(page[:6]) if (page := self.asked.get("page", "")).isdecimal() else 0

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self.asked[name] for name in names if self.asked.get(name)}


def overview(visit: Visit) -> Values:
    db, project = visit.db, visit.project_id
    is_greeted = visit.project and config.load().greeting and Policy(db).allows_project(project)
    return {
        "stats": stats.count_all(db),
        "troubles": [] if visit.is_demo else _troubles(),
        "captured": state.get(db, "captured"),
        "greeting": briefing.briefing(project) if is_greeted else "",
        "is_silenced": visit.project and not is_greeted,
        "activity": charts.bars(_activity(db, project)),
        "runs": {agent: runs.last(db, agent) for agent in AGENTS},
        "latest": read.list_memories(limit=5, project=visit.project_id).memories,
    }


def _activity(db: Store, project: int) -> dict[date, int]:
    """Sessions on each day, up to today or, after a long break, up to the last one."""
    last, now = stored.last_activity(db, project, stored.TALK), clock.now()
    end = last if "" < last < clock.shift(now, days=-DAYS / 2) else now
    found = stored.find(db, project, at_least=stored.TALK, since=clock.shift(end, days=-DAYS))
    counts, last_day = Counter(clock.local(s.ended).date() for s in found), clock.local(end).date()
    return {day: counts[day] for day in (last_day - timedelta(n) for n in reversed(range(DAYS)))}


def _troubles() -> list[str]:
    if not os.path.exists(paths.launcher()):
        return [
            "No session is being captured, since Hitherto is not installed. Run `hitherto install`."
        ]
    found = [check.detail for check in status.check_all(_SLOW_CHECKS) if check.state != "ok"]
    return list(filter(None, [log.failure(), *found]))


def search(visit: Visit) -> Values:
    query, filters = visit.asked.get("q", ""), visit.given("kind", "tag", "file", "since", "as_of")
    options = filters | visit.given("cursor")
    options["all_projects"] = "all" in visit.asked
    hits, problem = recall.Hits(), ""
    try:
        if query or filters:
            hits = recall.recall(query, explain=True, project=visit.project_id, **options)
    except HithertoError as error:
        problem = str(error)
    kinds = {"Memories": ("memory", *KINDS), "Episodes": ("episode", *get_args(EpisodeKind))}
    return {"query": query, "filters": filters, "hits": hits, "problem": problem, "kinds": kinds}


def sessions(visit: Visit) -> Values:
    found = stored.page(visit.db, visit.project_id, SESSIONS + 1, visit.page * SESSIONS)
    listed = [(session, greeting.told(visit.db, session)) for session in found[:SESSIONS]]
    return {"sessions": listed, "has_more": len(found) > SESSIONS}


def session(visit: Visit) -> Values:
    if not (row := stored.get(visit.db, min(visit.asked["number"], 1 << 62))):
        raise HithertoError("There is no such session. It may have been purged.")
    found = episodes.page(visit.db, row.id, EPISODES + 1, visit.page * EPISODES)
    told = greeting.told(visit.db, row) if row.digest else None
    return {
        "session": row,
        "entry": told,
        "episodes": found[:EPISODES],
        "has_more": found[EPISODES:],
    }


def memories(visit: Visit) -> Values:
    filters = visit.given("state", "kind", "tag")
    listing = read.list_memories(project=visit.project_id, **filters, **visit.given("cursor"))
    return {"listing": listing, "filters": filters, "kinds": KINDS, "states": STATES}


def memory(visit: Visit) -> Values:
    ref = visit.asked["ref"]
    found = read.read(ref, history=True, depth=1, project=visit.project_id, is_use=False)
    if not isinstance(found.record, read.MemoryRecord):
        raise HithertoError(f"{ref} is an episode, not a memory.")
    return {
        "memory": found.record,
        "periods": charts.periods(found.history),
        "star": charts.star(found.record.ref, found.links),
        "evidence": episodes.cited_by(visit.db, found.record.ref)[::-1][:FINDINGS],
        "kinds": KINDS,
    }


def review(visit: Visit) -> Values:
    return {"questions": open_questions(visit.db, visit.project_id, QUESTIONS)}


def insights(visit: Visit) -> Values:
    db, project = visit.db, visit.project_id

    def found(*tags: str) -> list[Memory]:
        wanted: dict[str, Any] = {"states": ["active"], "kinds": ["insight"], "tags": tags}
        return stored_memories.find(db, project, **wanted, order="best", limit=FINDINGS)

    tallies = pages.tallies(db)
    return {
        "pitfalls": found("pitfall", "blocker"),
        "threads": found("thread"),
        "chains": found("warning", "outcome"),
        "habits": found("request", "habit", "trait", "together"),
        "tallies": tallies,
        "hours": charts.bars(dict(enumerate(tallies.hours))),
    }


def audit(visit: Visit) -> Values:
    db, told = visit.db, defaultdict[str, list[Injection]](list)
    found = events.page(db, visit.project_id, EVENTS + 1, visit.page * EVENTS)
    for injection in injections.of_latest_sessions(db, 10):
        told[injection.session] += [injection] if injection.ref else []
    return {
        "events": [(event, stored_memories.by_ref(db, event.ref)) for event in found[:EVENTS]],
        "has_more": found[EVENTS:],
        "showings": [
            (name, stored.find(db, name=name), told[name]) for name in reversed(told) if told[name]
        ],
    }
