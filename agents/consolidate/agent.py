from collections.abc import Iterator

from hitherto.agents.changes import Change, Snapshot
from hitherto.agents.consolidate import duplicates, expiry, proposals, reading


def propose(snapshot: Snapshot) -> Iterator[Change]:
    db, since = snapshot.db, snapshot.config.kept_since
    read = reading.ask(snapshot)
    for project in snapshot.projects:
        if project in snapshot.changed or read.rules.get(project):
            yield from proposals.propose(db, project, read.rules.get(project, []), since)
    for scope in snapshot.scopes:
        yield from duplicates.merge(db, scope) if scope in snapshot.changed else ()
        yield from expiry.old_artifacts(db, scope)
    yield from read.changes  # after the proposals, so that a killed run reads those sessions again
    yield from expiry.old_episodes(snapshot)
