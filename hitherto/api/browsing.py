"""Looking through the store a page at a time. None of this costs more as episodes pile up."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from sqlite3 import Row

from hitherto import clock
from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.capture import shown
from hitherto.errors import HithertoError
from hitherto.store import memories
from hitherto.store.db import Store
from hitherto.text import one_line
from hitherto.views import greeting
from hitherto.views.greeting import Entry

SESSIONS, EPISODES, EVENTS, FINDINGS = 30, 100, 50, 20


@dataclass(frozen=True)
class Showing:
    """What one session was shown: the time, the hook, the ref and its first words."""

    session: str
    session_id: int
    items: list[tuple[str, str, str, str]]


def projects(db: Store) -> list[Row]:
    """Those that hold anything, the most recently active first."""
    sql = """
        SELECT *, (SELECT max(ended) FROM sessions WHERE project_id = p.id) AS ended FROM projects p
        WHERE ended IS NOT NULL OR EXISTS (SELECT 1 FROM memories WHERE project_id = p.id)
        ORDER BY ended DESC, name
    """
    return db.execute(sql).fetchall()


def choose_project(db: Store, known: list[Row], key: str | None, folder: Folder) -> Row | None:
    """The one with that key, else the folder's, else the latest."""
    here = 0 if key else access.project_id(db, folder)
    return next(
        (p for p in known if p["key"] == key or p["id"] == here), known[0] if known else None
    )


def activity(db: Store, project: int, days: int) -> dict[date, int]:
    """Sessions on each day, up to today or, after a long break, up to the last one."""
    where = "FROM sessions WHERE project_id = ? AND substance > 0"
    last, now = db.text(f"SELECT ended {where} ORDER BY ended DESC", project), clock.now()
    end = last if "" < last < clock.shift(now, days=-days / 2) else now
    times = db.column(f"SELECT ended {where} AND ended > ?", project, clock.shift(end, days=-days))
    counts, last_day = Counter(clock.local(time).date() for time in times), clock.local(end).date()
    return {day: counts[day] for day in (last_day - timedelta(n) for n in reversed(range(days)))}


def sessions(db: Store, project: int, page: int) -> list[tuple[Row, Entry]]:
    """One more than a page, if there is more."""
    sql = """
        SELECT * FROM sessions WHERE project_id = ? AND client != 'git' AND digest IS NOT NULL
            AND EXISTS (SELECT 1 FROM episodes WHERE session_id = sessions.id AND NOT retired)
        ORDER BY ended DESC LIMIT ? OFFSET ?
    """
    rows = db.execute(sql, (project, SESSIONS + 1, page * SESSIONS))
    return [(row, greeting.as_entry(row)) for row in rows]


def session(db: Store, number: int) -> tuple[Row, Entry | None]:
    if not (row := db.row("SELECT * FROM sessions WHERE id = ?", number)):
        raise HithertoError("There is no such session. It may have been purged.")
    return row, greeting.as_entry(row) if row["digest"] else None


def episodes(db: Store, session_id: int, page: int) -> list[Row]:
    sql = "SELECT * FROM episodes WHERE session_id = ? ORDER BY id LIMIT ? OFFSET ?"
    return db.execute(sql, (session_id, EPISODES + 1, page * EPISODES)).fetchall()


def place_of(db: Store, ref: str) -> tuple[int, int]:
    """An episode's session, and its page there."""
    if not (row := db.row("SELECT id, session_id FROM episodes WHERE ref = ?", ref)):
        raise HithertoError("That episode is not here. It was purged, or is on another machine.")
    sql = "SELECT count(*) FROM episodes WHERE id < ? AND session_id = ?"
    return row["session_id"], db.number(sql, *row) // EPISODES


def evidence(db: Store, ref: str) -> list[Row]:
    sql = """
        SELECT e.* FROM links JOIN episodes e ON e.ref = target
        WHERE source = ? AND relation = 'cites' AND NOT retired ORDER BY time DESC LIMIT ?
    """
    return db.execute(sql, (ref, FINDINGS)).fetchall()


def findings(db: Store, project: int, *tags: str) -> list[Row]:
    sql = f"""
        SELECT * FROM shown_memories WHERE project_id = ? AND state = 'active' AND kind = 'insight'
            AND ({" OR ".join(map(memories.has_tag, tags))})
        ORDER BY importance DESC, id DESC LIMIT ?
    """
    return db.execute(sql, (project, FINDINGS)).fetchall()


def events(db: Store, project: int, page: int) -> list[Row]:
    """Newest first, each with what its memory says now."""
    sql = """
        SELECT e.*, (SELECT substr(text, 1, 300) FROM shown_memories WHERE ref = e.ref) AS subject
        FROM events e WHERE project_id = ? OR project_id IS NULL ORDER BY id DESC LIMIT ? OFFSET ?
    """
    return db.execute(sql, (project, EVENTS + 1, page * EVENTS)).fetchall()


def showings(db: Store) -> list[Showing]:
    sql = """
        SELECT text FROM shown_memories WHERE ref = ?1 AND state != 'retired'
        UNION ALL SELECT path || ' ' || text FROM episodes WHERE ref = ?1 AND NOT retired
    """
    return [
        Showing(
            name,
            db.number("SELECT id FROM sessions WHERE name = ?", name),
            [
                (time, hook, ref, one_line(db.text(sql, ref), 140))
                for time, hook, ref in lines[-30:]
            ],
        )
        for name, lines in shown.latest(10).items()
    ]
