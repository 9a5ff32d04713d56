"""Running agents. An agent only reads and proposes, so a dry run needs no code of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from hitherto import clock, log
from hitherto.agents import briefing
from hitherto.agents.changes import Change
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.store import projects
from hitherto.store.db import Store
from hitherto.views import refresh

AGENTS: dict[str, Callable[[Store], list[Change]]] = {"briefing": briefing.propose}


@dataclass(frozen=True)
class Improvement:
    agent: str
    action: str
    text: str


def run(
    db: Store, config: Config, agent: str, dry_run: bool, only: int | None
) -> list[Improvement]:
    if agent != "all" and agent not in AGENTS:
        raise HithertoError(f"There is no agent {agent!r}. Choose {', '.join(AGENTS)} or all.")
    names = [name for name in AGENTS if agent in (name, "all") and config.agents.get(name, True)]
    return [
        Improvement(name, change.action, change.text)
        for name in names
        for change in (_propose(db, name, only) if dry_run else _apply(db, config, name, only))
    ]


def _propose(db: Store, name: str, only: int | None) -> list[Change]:
    return [change for change in AGENTS[name](db) if only in (None, change.project)]


def _apply(db: Store, config: Config, name: str, only: int | None) -> list[Change]:
    try:
        changes = _propose(db, name, only)
        for change in changes:
            projects.mark_stale(db, change.project)
        refresh.stale_projects(db, config)
    except Exception as error:
        log.error(f"the {name} agent failed", error)
        _record(db, name, 0, type(error).__name__)
        raise
    _record(db, name, len(changes), "")
    return changes


def _record(db: Store, name: str, changes: int, error: str) -> None:
    sql = "INSERT INTO runs (agent, time, changes, error) VALUES (?, ?, ?, ?)"
    db.execute(sql, (name, clock.now(), changes, error))
