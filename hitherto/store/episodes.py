"""Rows of sessions and episodes."""

import json
from operator import attrgetter

from hitherto.model import Episode, Session
from hitherto.store import projects, tombstones
from hitherto.store.db import Store

_COLUMNS = [name for name in Episode._fields if name != "session"]
_values = attrgetter(*_COLUMNS)
_SELECT = f"""
    SELECT s.name AS session, {", ".join(f"e.{column}" for column in _COLUMNS)}
    FROM episodes e JOIN sessions s ON s.id = e.session_id
"""
_INSERT = f"""
    INSERT INTO episodes (id, session_id, words, {", ".join(_COLUMNS)})
    VALUES (?, ?, ?, {", ".join("?" for _ in _COLUMNS)})
"""


def of_session(db: Store, session_id: int, with_retired: bool = False) -> list[Episode]:
    sql = f"{_SELECT} WHERE session_id = ? AND (? OR NOT retired) ORDER BY time, e.id"
    return [Episode(**row) for row in db.execute(sql, (session_id, with_retired))]


def by_ref(db: Store, ref: str) -> Episode | None:
    row = db.execute(f"{_SELECT} WHERE ref = ?", (ref,)).fetchone()
    return Episode(**row) if row else None


def news(db: Store, read: list[Episode]) -> tuple[list[Episode], list[Episode]]:
    """Those that are neither stored nor purged, and the results of stored calls that had none."""
    sql = "SELECT ref, outcome FROM episodes WHERE ref IN (SELECT value FROM json_each(?))"
    stored = dict(db.execute(sql, (json.dumps([episode.ref for episode in read]),)).fetchall())
    has_tombstones = db.number("SELECT 1 FROM tombstones")
    unknown = [episode for episode in read if episode.ref not in stored]
    new = [e for e in unknown if not (has_tombstones and tombstones.has(db, e.ref))]
    return new, [e for e in read if stored.get(e.ref) == "open" and e.outcome != "open"]


def times_elsewhere(db: Store, refs: list[str], project: int) -> dict[str, str]:
    """The times of those that another project has, by ref."""
    sql = """
        SELECT ref, time FROM episodes
        WHERE ref IN (SELECT value FROM json_each(?)) AND id >> 32 != ?
    """
    return dict(db.execute(sql, (json.dumps(refs), project)).fetchall())


def is_retired(db: Store, ref: str) -> bool:
    return bool(db.number("SELECT retired FROM episodes WHERE ref = ?", ref))


def add(db: Store, project: int, session_id: int, episodes: list[Episode]) -> range:
    """Append episodes to a session, and return their ids."""
    ids = _next_ids(db, project, len(episodes))
    rows = (
        (number, session_id, len(e.text.split(None, 100)), *_values(e))
        for number, e in zip(ids, episodes, strict=True)
    )
    db.executemany(_INSERT, rows)
    return ids


def _next_ids(db: Store, project: int, count: int) -> range:
    sql = "SELECT id FROM episodes WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1"
    last = db.number(sql, project << 32, ((project + 1) << 32) - 1) or project << 32
    return range(last + 1, last + 1 + count)


def rewrite(db: Store, episode: Episode) -> None:
    """Store an episode's texts anew, after something was taken out of them."""
    sql = """
        UPDATE episodes SET text = :text, output = :output, path = :path, branch = :branch,
            actor = :actor WHERE ref = :ref RETURNING id
    """
    number = db.execute(sql, episode._asdict()).fetchall()[0][0]
    db.execute("DELETE FROM vectors WHERE id = ?", (number,))


def move_session(db: Store, session_id: int, project: int) -> None:
    """Its episodes get ids of that project. One whose name is taken there stays where it is."""
    sql = "UPDATE OR IGNORE sessions SET project_id = ? WHERE id = ?"
    if not db.execute(sql, (project, session_id)).rowcount:
        return
    old = db.column("SELECT id FROM episodes WHERE session_id = ? ORDER BY id", session_id)
    pairs = list(zip(_next_ids(db, project, len(old)), old, strict=True))
    for table in ("episodes", "vectors", "search"):
        db.executemany(f"UPDATE {table} SET rowid = ? WHERE rowid = ?", pairs)


def delete_after(db: Store, session_id: int, time: str) -> list[str]:
    """Delete what a session has stored from a time on, and return the refs."""
    sql = "DELETE FROM episodes WHERE session_id = ? AND time >= ? RETURNING ref"
    if refs := db.column(sql, session_id, time):
        mark_changed(db, session_id)
    return refs


def delete_session(db: Store, session_id: int) -> None:
    mark_changed(db, session_id)
    db.execute("DELETE FROM episodes WHERE session_id = ?", (session_id,))
    db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))


def end_call(db: Store, call: Episode) -> int:
    """Give a call its outcome, and return its id."""
    sql = "UPDATE episodes SET outcome = ?, output = ? WHERE ref = ? RETURNING id"
    return db.number(sql, call.outcome, call.output, call.ref)


def open_session(db: Store, session: Session, project: int, folder: str) -> int:
    sql = "INSERT OR IGNORE INTO sessions (name, client, project_id, folder) VALUES (?, ?, ?, ?)"
    db.execute(sql, (session.id, session.client, project, folder))
    return find_session(db, session, project)


def find_session(db: Store, session: Session, project: int) -> int:
    sql = "SELECT id FROM sessions WHERE name = ? AND client = ? AND project_id = ?"
    return db.number(sql, session.id, session.client, project)


def update_session(db: Store, session_id: int, session: Session, episodes: list[Episode]) -> None:
    """Record what a part of a transcript adds to its session."""
    times = [episode.time for episode in episodes]
    branches = [e.branch for e in episodes if e.branch and e.actor != "subagent"]
    sql = """
        UPDATE sessions SET
            started = iif(started = '' OR :started BETWEEN '0' AND started, :started, started),
            ended = max(ended, :ended),
            branch = iif(:branch = '', branch, :branch),
            scripted = iif(started = '', :scripted, scripted),
            title = iif(:title = '', title, :title),
            custom_title = iif(:custom_title = '', custom_title, :custom_title),
            pull_request = iif(:pull_request = '', pull_request, :pull_request),
            interrupted = max(interrupted, :interrupted),
            machine = iif(started = '' OR machine != '', :machine, '')
        WHERE id = :row
    """
    news = {"started": min(times, default=""), "ended": max(times, default="")}
    news["branch"] = branches[-1] if branches else ""
    db.execute(sql, {**vars(session), **news, "row": session_id})
    mark_changed(db, session_id, keep_summary=not episodes)


def mark_changed(db: Store, session_id: int, keep_summary: bool = False) -> None:
    """Have a session digested again, and its project's views rendered."""
    sql = """
        UPDATE sessions SET digest = NULL, summary = iif(?, summary, NULL) WHERE id = ?
        RETURNING project_id
    """
    projects.mark_changed(db, db.number(sql, keep_summary, session_id))
