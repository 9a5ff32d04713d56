"""The pattern detector. It counts distinct sessions, never calls."""

from collections.abc import Iterator

from hitherto.agents import findings, history
from hitherto.agents.changes import Change, Snapshot
from hitherto.agents.patterns import failures, misses, pairs, threads


def propose(snapshot: Snapshot) -> Iterator[Change]:
    db = snapshot.db
    for project in snapshot.changed_projects:

        def recent(project: int = project) -> Iterator[history.Past]:
            return history.read(db, project, history.RECENT_DAYS)

        found = [
            *failures.find(recent),
            *misses.find(recent()),
            *threads.find(recent()),
            *pairs.find(recent()),
        ]
        yield from findings.reconcile(db, "patterns", project, found)
