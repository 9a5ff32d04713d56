"""Deleting old episodes. Intake refuses what is as old, so a rescan brings none of them back."""

import json

from hitherto.memories import purge, traces
from hitherto.search import index
from hitherto.store import episodes, memories
from hitherto.store.db import Store


def expired(db: Store, projects: list[int], since: str) -> list[str]:
    """What a living memory rests on stays. Findings adapt, unless they are the user's by now."""
    sql = f"""
        SELECT e.ref FROM sessions s JOIN episodes e ON s.id = session_id
        WHERE s.project_id IN (SELECT value FROM json_each(?1)) AND started < ?2 AND time < ?2
            AND NOT EXISTS (
                SELECT 1 FROM links JOIN memories m ON m.ref = source WHERE target = e.ref
                AND state IN ('active', 'disputed', 'candidate')
                AND (NOT ifnull({memories.IS_FINDING}, 0) OR {memories.IS_PROTECTED})
            )
    """
    return db.column(sql, json.dumps(projects), since)


def prune(db: Store, projects: list[int], since: str) -> None:
    with db.writing():
        going = expired(db, projects, since)
        db.executemany("DELETE FROM links WHERE target = ?", [(ref,) for ref in going])
        purge.erase_derived(db, _spent(db, projects), None, "consolidate")
        sql = "DELETE FROM episodes WHERE ref = ? RETURNING session_id"
        for session in {db.number(sql, ref) for ref in going}:
            index.refresh(db, session)
            episodes.mark_changed(db, session)
            if not db.number("SELECT 1 FROM episodes WHERE session_id = ?", session):
                db.execute("DELETE FROM sessions WHERE id = ?", (session,))
    traces.compact(db)


def _spent(db: Store, projects: list[int]) -> list[str]:
    """What an agent made, once it has ended and the last of its evidence is gone."""
    sql = f"""
        SELECT ref FROM shown_memories m
        WHERE project_id IN (SELECT value FROM json_each(?)) AND {memories.IS_DERIVED}
            AND state IN ('stale', 'retired', 'superseded')
            AND NOT {memories.IS_PROTECTED} AND NOT {memories.IS_REFUSED}
            AND NOT EXISTS (SELECT 1 FROM links WHERE source = m.ref AND relation = 'cites')
    """
    return db.column(sql, json.dumps(projects))
