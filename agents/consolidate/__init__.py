"""The consolidator: proposes, promotes, merges and expires memories."""

from collections.abc import Iterator
from functools import partial

from hitherto import clock
from hitherto.agents.changes import Change, Snapshot
from hitherto.agents.consolidate import asking, duplicates, proposals
from hitherto.memories import purge
from hitherto.store import Store, episodes, events, memories
from hitherto.text import count, first_line
from hitherto.writes import Ruling

ARTIFACT_DAYS = 90


def propose(snapshot: Snapshot) -> Iterator[Change]:
    db, since = snapshot.db, snapshot.config.kept_since
    read = asking.ask(snapshot)
    for project in snapshot.projects:
        if project in snapshot.changed or read.rules.get(project):
            yield from proposals.propose(db, project, read.rules.get(project, []), since)
    for scope in snapshot.scopes:
        if scope in snapshot.changed:
            yield from duplicates.merge(db, scope)
        yield from _old_artifacts(db, scope)
    yield from read.changes  # after the proposals, so that a killed run reads those sessions again
    yield from _old_episodes(snapshot)


def _old_artifacts(db: Store, scope: int | None) -> Iterator[Change]:
    """Expire the artifacts that an agent left with no time to live. Others lapse by themselves."""
    since = clock.shift(clock.now(), days=-ARTIFACT_DAYS)
    for memory in memories.find(db, scope, states=["active"], kinds=["artifact"]):
        is_kept = memory.expires or memory.author == "user" or memory.is_protected
        if not is_kept and events.last_time(db, memory.ref) <= since:
            said = f'Artifact untouched for {ARTIFACT_DAYS} days: "{first_line(memory.text, 120)}"'
            yield Change("expire", said, scope, (Ruling(memory.ref, "retired", "consolidate"),))


def _old_episodes(snapshot: Snapshot) -> Iterator[Change]:
    since, projects = snapshot.config.kept_since, snapshot.projects
    if number := len(episodes.expired(snapshot.db, projects, since)):
        old = f"{count(number, 'episode')} from before {clock.day(since)}"
        chore = partial(purge.prune, project_ids=projects, since=since)
        yield Change("prune", f"Delete {old}, as config.toml says", None, chore=chore)
