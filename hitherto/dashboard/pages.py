"""What each page shows. A function's name is its template's too."""

import os
from dataclasses import dataclass
from functools import partial
from sqlite3 import Row
from typing import Any, get_args

from hitherto import config, log
from hitherto.agents import journal
from hitherto.agents.causal import agent as causal
from hitherto.api import access, browsing, reading, recalling, reviewing
from hitherto.api import overview as totals
from hitherto.dashboard import charts
from hitherto.errors import HithertoError
from hitherto.installer import status
from hitherto.model import AGENTS, KINDS, STATES, EpisodeKind
from hitherto.privacy.policy import Policy
from hitherto.store import greetings, meta
from hitherto.store.db import Store
from hitherto.system import paths
from hitherto.views import greeting, twin

DAYS = 42
QUESTIONS = 30
# These start programs or read the whole store, and are left to `hitherto status`.
_SLOW_CHECKS = ("runtime", "schedule", "store", "backlog", "mem0", "semantic", "agents")

Values = dict[str, object]


@dataclass(frozen=True)
class Visit:
    db: Store
    projects: list[Row]  # to choose from
    project: Row | None
    asked: dict[str, Any]  # the address's query, and the parts of its path
    is_demo: bool

    @property
    def project_id(self) -> int:
        return self.project["id"] if self.project else access.NO_PROJECT

    @property
    def page(self) -> int:
        return int(page[:6]) if (page := self.asked.get("page", "")).isdecimal() else 0

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self.asked[name] for name in names if self.asked.get(name)}


def overview(visit: Visit) -> Values:
    db, project = visit.db, visit.project_id
    is_greeted = visit.project and config.load().greeting and Policy(db).allows_project(project)
    lead = greetings.lead(db, project, access.checkout(db, project).branch)
    return {
        "stats": totals.count_all(db),
        "troubles": [] if visit.is_demo else _troubles(),
        "captured": meta.get(db, "captured"),
        "greeting": greeting.render(db, project, lead).text if is_greeted else "",
        "is_silenced": visit.project and not is_greeted,
        "activity": charts.bars(browsing.activity(db, project, DAYS)),
        "runs": {agent: journal.last_run(db, agent) for agent in AGENTS},
        "latest": reading.list_memories(limit=5, project=visit.project_id).memories,
    }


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
    hits, problem = recalling.Hits(), ""
    try:
        if query or filters:
            hits = recalling.recall(query, explain=True, project=visit.project_id, **options)
    except HithertoError as error:
        problem = str(error)
    kinds = {"Memories": ("memory", *KINDS), "Episodes": ("episode", *get_args(EpisodeKind))}
    return {"query": query, "filters": filters, "hits": hits, "problem": problem, "kinds": kinds}


def sessions(visit: Visit) -> Values:
    found = browsing.sessions(visit.db, visit.project_id, visit.page)
    return {"sessions": found[: browsing.SESSIONS], "has_more": len(found) > browsing.SESSIONS}


def session(visit: Visit) -> Values:
    row, entry = browsing.session(visit.db, min(visit.asked["number"], 1 << 62))
    found = browsing.episodes(visit.db, row["id"], visit.page)
    shown = found[: browsing.EPISODES]
    return {"session": row, "entry": entry, "episodes": shown, "has_more": found != shown}


def memories(visit: Visit) -> Values:
    filters = visit.given("state", "kind", "tag")
    listing = reading.list_memories(project=visit.project_id, **filters, **visit.given("cursor"))
    return {"listing": listing, "filters": filters, "kinds": KINDS, "states": STATES}


def memory(visit: Visit) -> Values:
    ref = visit.asked["ref"]
    found = reading.read(ref, history=True, depth=1, project=visit.project_id, is_use=False)
    if not isinstance(found.record, reading.Memory):
        raise HithertoError(f"{ref} is an episode, not a memory.")
    return {
        "memory": found.record,
        "periods": charts.periods(found.history),
        "star": charts.star(found.record.ref, found.links),
        "evidence": browsing.evidence(visit.db, found.record.ref),
        "kinds": KINDS,
    }


def review(visit: Visit) -> Values:
    return {"questions": reviewing.open_questions(visit.db, visit.project_id, QUESTIONS)}


def insights(visit: Visit) -> Values:
    found = partial(browsing.findings, visit.db, visit.project_id)
    tallies = twin.tallies(visit.db)
    return {
        "pitfalls": found("pitfall", "blocker"),
        "threads": found("thread"),
        "chains": [(row, causal.chain(row["text"])) for row in found("warning", "outcome")],
        "habits": found("habit", "trait", "together", "group"),
        "tallies": tallies,
        "hours": charts.bars(dict(enumerate(tallies.hours))),
    }


def audit(visit: Visit) -> Values:
    found = browsing.events(visit.db, visit.project_id, visit.page)
    return {
        "events": found[: browsing.EVENTS],
        "has_more": len(found) > browsing.EVENTS,
        "showings": browsing.showings(visit.db),
    }
