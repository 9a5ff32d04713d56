"""Retiring forgotten work products, and deleting episodes past the retention setting."""

from collections.abc import Iterator
from functools import partial

from hitherto import clock
from hitherto.agents.changes import Change, Snapshot
from hitherto.memories import retention
from hitherto.model import Standing
from hitherto.store import memories
from hitherto.store.db import Store
from hitherto.text import count, first_line

ARTIFACT_DAYS = 90


def artifacts(db: Store, scope: int | None) -> Iterator[Change]:
    """Those that an agent left with no time to live. The others lapse by themselves."""
    sql = f"""
        SELECT ref, text FROM shown_memories m
        WHERE project_id IS ? AND kind = 'artifact' AND state = 'active' AND expires IS NULL
            AND author != 'user' AND NOT {memories.IS_PROTECTED}
            AND NOT EXISTS (SELECT 1 FROM events WHERE ref = m.ref AND time > ?)
    """
    for ref, text in db.execute(sql, (scope, clock.shift(clock.now(), days=-ARTIFACT_DAYS))):
        said = f'Artifact untouched for {ARTIFACT_DAYS} days: "{first_line(text, 120)}"'
        yield Change("expire", said, scope, (Standing(ref, "retired", "consolidate"),))


def episodes(snapshot: Snapshot) -> Iterator[Change]:
    since, projects = snapshot.config.kept_since, snapshot.projects
    if number := len(retention.expired(snapshot.db, projects, since)):
        text = (
            f"Delete {count(number, 'episode')} from before {clock.day(since)}, as config.toml says"
        )
        yield Change(
            "prune", text, None, chore=partial(retention.prune, projects=projects, since=since)
        )
