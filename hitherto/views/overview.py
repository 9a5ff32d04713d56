"""The morning's overview across projects."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from sqlite3 import Row

from hitherto import clock
from hitherto.privacy.policy import Policy
from hitherto.store import memories
from hitherto.store.db import Store
from hitherto.store.greetings import WORK

LIVE_DAYS = 14
MOST = 30


@dataclass(frozen=True)
class Overview:
    today: str
    yesterday: list[Row]  # sessions
    threads: list[Row]
    blockers: list[Row]
    changes: list[Row]  # since yesterday began


def gather(db: Store) -> Overview:
    midnight = datetime.combine(clock.local(clock.now()).date(), time())
    start, end = clock.stamp(midnight - timedelta(days=1)), clock.stamp(midnight)
    sessions = f"""
        SELECT s.*, p.name AS project FROM projects p JOIN sessions s ON p.id = project_id
        WHERE ended >= ? AND started < ? AND substance = {WORK} AND digest IS NOT NULL
        ORDER BY project, ended
    """
    changes = """
        SELECT DISTINCT agent, action, m.ref, substr(text, 1, 400) AS text, project_id,
            ifnull(p.name, '') AS project
        FROM runs JOIN changes c ON runs.id = run_id JOIN shown_memories m ON m.ref = c.ref
        LEFT JOIN projects p ON p.id = project_id
        WHERE time >= ? AND NOT undone AND action NOT IN ('propose', 'expire')
            AND (state IN ('active', 'disputed') OR m.decided_by = agent OR action = 'merge')
        ORDER BY c.id
    """
    return Overview(
        today=end,
        yesterday=_shown(db, sessions, start, end),
        threads=findings(db, "thread", clock.shift(end, days=-LIVE_DAYS)),
        blockers=findings(db, "blocker", ""),
        changes=_shown(db, changes, start),
    )


def findings(db: Store, tag: str, since: str) -> list[Row]:
    """Those whose sessions went on until that time or later."""
    sql = f"""
        SELECT ref, text, project_id, name AS project
        FROM shown_memories m JOIN projects p ON p.id = project_id
        WHERE state = 'active' AND kind = 'insight' AND {memories.has_tag(tag)} AND EXISTS (
            SELECT 1 FROM links JOIN episodes e ON e.ref = target
            JOIN sessions s ON s.id = session_id WHERE source = m.ref AND ended >= ?
        ) ORDER BY importance DESC, m.id DESC
    """
    return _shown(db, sql, since)


def _shown(db: Store, sql: str, *values: str) -> list[Row]:
    rows = db.execute(sql, values).fetchall()
    hidden = {
        p for p in {row["project_id"] for row in rows} if p and not Policy(db).allows_project(p)
    }
    return [row for row in rows if row["project_id"] not in hidden][:MOST]
