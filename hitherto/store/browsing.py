"""Finding sessions by their ids, times, branches and files."""

from collections.abc import Iterator
from typing import NamedTuple

from hitherto import clock
from hitherto.store import projects, tombstones
from hitherto.store.db import IN_LIST, Store
from hitherto.store.sessions import LOG, Session

SHORT_ID = 8  # characters
LOOKAHEAD = 3000  # episodes in which a failed command is looked for again

_OWN = "FROM episodes e WHERE session_id = sessions.id AND NOT retired"
_OPEN_FIELDS = "'$.edited', '$.failing', '$.todos', '$.proposal', '$.question', '$.mid_turn'"
_BEGINS_WITH = "name >= ?1 AND name < ?1 || char(1114111)"  # unlike GLOB, it takes any text
_STANDS = f"client != '{LOG}' AND digest IS NOT NULL AND EXISTS (SELECT 1 {_OWN})"


class Filter(NamedTuple):
    """Which sessions are wanted. A field that is left empty rules none out."""

    projects: list[int]
    since: str = ""
    until: str = clock.NEVER
    branch: str = ""
    file: str = ""  # or a folder, that the session changed
    may_be_open: bool = False  # its digest has something that may still be undone


def matching(db: Store, wanted: Filter, ids: list[int] | None = None) -> Iterator[Session]:
    """The sessions of which anything is left, newest first. Each is read only when it is needed."""
    tests = [f"project_id {IN_LIST} AND started <= ? AND ended >= ?"]
    values: list[object] = [wanted.projects, wanted.until, wanted.since]
    if ids is not None:
        tests.append(f"id {IN_LIST}")
        values.append(ids)
    if wanted.may_be_open:
        tests.append(f'json_extract(digest, {_OPEN_FIELDS}) != \'[[],[],[],"","",false]\'')
    if wanted.file:
        tests.append("""id IN (
            SELECT session_id FROM touches t CROSS JOIN episodes e ON e.id = episode_id
            WHERE instr('/' || t.path || '/', ?) AND action IN ('edit', 'write', 'run')
                AND outcome != 'refused' AND NOT retired
        )""")
        values.append(f"/{wanted.file.strip('/')}/")
    sql = f"SELECT id FROM sessions WHERE {' AND '.join(tests)} ORDER BY ended DESC, id DESC"
    own = f"SELECT 1 {_OWN} AND time BETWEEN ?2 AND ?3 AND ?4 IN ('', e.branch)"
    where = f"id = ?1 AND {_STANDS} AND EXISTS ({own})"
    for number in db.numbers(sql, *values):
        yield from db.select(Session, where, number, wanted.since, wanted.until, wanted.branch)


def beginning_with(db: Store, start: str) -> list[Session]:
    """The sessions whose ids begin with a text, newest first."""
    where = f"{_BEGINS_WITH} AND {_STANDS} ORDER BY ended DESC"
    return db.select(Session, where, start)


def short_id(db: Store, name: str) -> str:
    """The beginning of a session's id, or more of it where ids begin with the time."""
    sql = f"SELECT 1 FROM sessions WHERE {_BEGINS_WITH} AND name != ?2"
    starts = (name[:length] for length in (SHORT_ID, 13, 18) if len(name) > 18)
    return next((start for start in starts if not db.number(sql, start, name)), name)


def whole_id(db: Store, start: str) -> str:
    """The id that a list shortens to this text, also of a forgotten session; or else the text."""
    sql = f"SELECT DISTINCT name FROM sessions WHERE {_BEGINS_WITH}"
    return next((name for name in db.column(sql, start) if short_id(db, name) == start), start)


def has_forgotten_prompt(db: Store, session: Session) -> bool:
    sql = "SELECT 1 FROM episodes WHERE session_id = ? AND kind = 'prompt' AND retired"
    return bool(db.number(sql, session.id))


def transcripts(db: Store, ending: str) -> list[str]:
    """The paths named after a session from which anything was read. Compression may add to one."""
    return db.column("SELECT path FROM transcripts WHERE instr(path, ?)", ending)


def later(db: Store, session: Session, most: int) -> list[Session]:
    """The project's sessions that began after this one and outlasted it, the nearest first."""
    where = "project_id = ? AND ended > ? AND started > ? AND client != ? AND digest IS NOT NULL"
    values = (session.project_id, session.ended, session.started, LOG, most)
    return db.select(Session, f"{where} ORDER BY ended LIMIT ?", *values)


def passed_since(db: Store, failure: str, word: str) -> Iterator[str]:
    """The commands with that word that ran well, in any session, soon after an episode."""
    sql = """
        SELECT e.text FROM episodes f JOIN episodes e ON e.id BETWEEN f.id AND f.id + ?
        WHERE f.ref = ? AND e.time > f.time AND e.action = 'run' AND e.outcome = 'ok'
            AND instr(e.text, ?) AND NOT e.retired
    """
    return (row[0] for row in db.run(sql, LOOKAHEAD, failure, word))


def last_edit(db: Store, folder: str, path: str) -> str:
    """When a session last changed the file in that work tree."""
    sql = """
        SELECT max(time) FROM touches t CROSS JOIN episodes e ON e.id = episode_id
        CROSS JOIN sessions s ON s.id = session_id
        WHERE t.path = ? AND s.folder = ? AND action IN ('edit', 'write', 'run')
    """
    return db.text(sql, path, folder)


def titled(db: Store, words: list[str]) -> list[int]:
    """The ids of the sessions whose titles hold all the words."""
    sql = """
        SELECT id FROM sessions WHERE title || custom_title != '' AND NOT EXISTS (
            SELECT 1 FROM json_each(?) WHERE NOT instr(
                lower(' ' || custom_title || ' ' || title), ' ' || value
            )
        ) AND json_extract(digest, '$.title') != ''
    """
    return db.numbers(sql, words)


def session_that_made(db: Store, time: str, subject: str) -> int:
    """The session with a call near that time that made commits, and holds this subject."""
    sql = """
        SELECT session_id FROM sessions s CROSS JOIN episodes e ON s.id = session_id
        WHERE started <= ?2 AND ended >= ?1 AND e.id IN (SELECT episode_id FROM commits)
            AND kind = 'call' AND time BETWEEN ?1 AND ?2 AND instr(text, ?3)
    """
    return db.number(sql, *(clock.shift(time, days=days) for days in (-0.01, 0.01)), subject)


def forgotten_commits(db: Store, project: int) -> set[str]:
    """The project's forgotten commits, as `tombstones.commit_names` names them."""
    sql = """
        SELECT sha, subject, time FROM commits JOIN episodes e ON e.id = episode_id
        WHERE episode_id BETWEEN ? AND ? AND retired
    """
    rows = db.run(sql, *projects.id_range(project))
    return {name for row in rows for name in tombstones.commit_names(*row)}
