"""Episodes, and the commits and touched files that triggers keep for them."""

import json
from collections.abc import Iterable, Iterator
from operator import attrgetter

from hitherto.model import NO_DETAIL, Detail, Episode
from hitherto.store import injections, projects, sessions, state, tombstones
from hitherto.store.db import IN_LIST, Record, Store

_WRITTEN = [name for name in Episode._fields[:-5] if name != "session"]
_values = attrgetter(*_WRITTEN)
_SELECT = f"""
    SELECT {", ".join("s.name" if name == "session" else f"e.{name}" for name in Episode._fields)}
    FROM episodes e CROSS JOIN sessions s ON s.id = e.session_id
"""
_INSERT = f"""
    INSERT INTO episodes (id, session_id, words, detail, {", ".join(_WRITTEN)})
    VALUES (?, ?, ?, ?, {", ".join("?" for _ in _WRITTEN)})
"""


class Head(Record):
    """An episode without its texts."""

    TABLE = "episodes"

    ref: str
    time: str
    kind: str
    actor: str
    retired: bool


def by_ref(db: Store, ref: str) -> Episode | None:
    return next(_select(db, "ref = ?", ref), None)


def stands(db: Store, ref: str) -> bool:
    """Whether the episode is stored, and not forgotten."""
    return bool(db.number("SELECT NOT retired FROM episodes WHERE ref = ?", ref))


def of_session(db: Store, session_id: int, with_retired: bool = False) -> list[Episode]:
    where = "session_id = ? AND (? OR NOT retired) ORDER BY time, e.id"
    return list(_select(db, where, session_id, with_retired))


def of_project(db: Store, project: int | None) -> Iterator[Episode]:
    """A project's episodes or, with None, all."""
    return _select(db, "e.id BETWEEN ? AND ?", *projects.id_range(project or 0))


def prompts_after(db: Store, project: int, ref: str) -> list[Episode]:
    """The project's prompts that were stored after that episode, or all if it is not there."""
    last = "SELECT id FROM episodes WHERE ref = ?3 AND id BETWEEN ?1 AND ?2"
    where = f"e.id > ifnull(({last}), ?1) AND e.id <= ?2 AND kind = 'prompt' ORDER BY e.id"
    return list(_select(db, where, *projects.id_range(project), ref))


def page(db: Store, session_id: int, size: int = -1, offset: int = 0) -> list[Episode]:
    """A session's episodes in the order of storing, with the forgotten ones."""
    return list(_select(db, "session_id = ? ORDER BY e.id LIMIT ?, ?", session_id, offset, size))


def heads(db: Store, session_id: int) -> list[Head]:
    """A session's episodes without their texts, in the order of storing."""
    return db.select(Head, "session_id = ? ORDER BY id", session_id)


def forgotten_until(db: Store, session_id: int) -> str:
    """The time up to which all of a session's own episodes are forgotten."""
    sql = """
        SELECT max(time) FROM episodes WHERE session_id = ?1 AND retired AND time < (
            SELECT ifnull(min(time), 'z') FROM episodes
            WHERE session_id = ?1 AND NOT retired AND actor != 'subagent'
        )
    """
    return db.text(sql, session_id)


def position(db: Store, episode: Episode) -> int:
    sql = "SELECT count(*) FROM episodes WHERE id < ? AND session_id = ?"
    return db.number(sql, episode.id, episode.session_id)


def turns_beside(db: Store, episode: Episode, reach: int, until: str) -> list[Episode]:
    """The turns after an episode or, with a negative reach, before it; the nearest first."""
    side = "> ? ORDER BY e.id" if reach > 0 else "< ? ORDER BY e.id DESC"
    where = f"session_id = ? AND is_turn AND time <= ? AND e.id {side} LIMIT ?"
    return list(_select(db, where, episode.session_id, until, episode.id, abs(reach)))


def cited_by(db: Store, memory: str) -> list[Episode]:
    """A memory's evidence that is not forgotten, oldest first."""
    where = "ref IN (SELECT target FROM links WHERE source = ? AND relation = 'cites')"
    return list(_select(db, f"{where} AND NOT retired ORDER BY time, e.id", memory))


def last_request(db: Store, session: str, until: str) -> list[str]:
    """The ref of the prompt or the approved plan that a session was working on, if there is one."""
    where = """session_id IN (SELECT id FROM sessions WHERE name = ?) AND time <= ?
        AND (kind = 'prompt' OR kind = 'plan' AND outcome IN ('', 'ok')) AND NOT undone
        ORDER BY time DESC, e.id DESC"""
    return [episode.ref for episode in _select(db, f"{where} LIMIT 1", session, until)]


def new_memory_writes(db: Store) -> list[Episode]:
    """The `remember` calls of the sessions that have news."""
    where = "session_id IN (SELECT id FROM sessions WHERE digest IS NULL) AND action = 'remember'"
    return list(_select(db, where))


def with_commits(db: Store, project: int) -> list[Episode]:
    """The project's commit messages, and its calls that made commits."""
    where = "e.id IN (SELECT episode_id FROM commits WHERE episode_id BETWEEN ? AND ?)"
    return list(_select(db, where, *projects.id_range(project)))


def expired(db: Store, project_ids: list[int], since: str) -> list[str]:
    """The refs of older episodes on which no living memory rests. Findings can do without them."""
    sql = f"""
        SELECT e.ref FROM sessions s JOIN episodes e ON s.id = session_id
        WHERE started < ?1 AND time < ?1 AND s.project_id {IN_LIST} AND NOT EXISTS (
            SELECT 1 FROM links JOIN memories_with_text m ON m.ref = source WHERE target = e.ref
            AND state IN ('active', 'disputed', 'candidate')
            AND (origin != 'finding' OR is_protected)
        )
    """
    return db.column(sql, since, project_ids)


def count(db: Store) -> int:
    """How many episodes there are, without the summaries and extracts from other machines."""
    sql = "SELECT count(*) FROM episodes"
    carried = "session_id IN (SELECT id FROM sessions WHERE machine != '')"
    return db.number(sql) - db.number(f"{sql} WHERE {carried}")


def outcomes(db: Store, refs: list[str]) -> dict[str, str]:
    """The outcomes of the stored episodes among these refs."""
    return dict(db.run(f"SELECT ref, outcome FROM episodes WHERE ref {IN_LIST}", refs).fetchall())


def news(db: Store, read: list[Episode]) -> tuple[list[Episode], list[Episode]]:
    """The episodes that are neither stored nor purged, and the calls that have ended since."""
    stored = outcomes(db, [episode.ref for episode in read])
    has_tombstones = db.number("SELECT 1 FROM tombstones")
    unknown = [episode for episode in read if episode.ref not in stored]
    new = [e for e in unknown if not (has_tombstones and tombstones.has(db, e.ref))]
    return new, [e for e in read if stored.get(e.ref) == "open" and e.outcome != "open"]


def times_elsewhere(db: Store, refs: list[str], project: int) -> dict[str, str]:
    """By ref, the times of the episodes that are stored in another project."""
    sql = f"SELECT ref, time FROM episodes WHERE ref {IN_LIST} AND project_id != ?"
    return dict(db.run(sql, refs, project).fetchall())


def add(db: Store, project: int, session_id: int, episodes: list[Episode]) -> range:
    """Append episodes to a session, and return their ids."""
    ids = projects.next_ids(db, "episodes", project, len(episodes))
    rows = (
        (number, session_id, _words(e), e.detail.as_json(), *_values(e))
        for number, e in zip(ids, episodes, strict=True)
    )
    db.executemany(_INSERT, rows)
    return ids


def rewrite(db: Store, episode: Episode) -> int:
    """Store an episode anew, after it got its outcome or lost some text. Returns its id."""
    fields = dict(zip(_WRITTEN, _values(episode), strict=True))
    fields.update(detail=episode.detail.as_json(), words=_words(episode))
    db.update("episodes", "ref = ?", episode.ref, **fields)
    number = db.number("SELECT id FROM episodes WHERE ref = ?", episode.ref)
    db.run("DELETE FROM vectors WHERE id = ?", number)
    return number


def replace(db: Store, read: list[Episode]) -> list[str]:
    """Rewrite the episodes that are stored otherwise, and return their refs.

    No call is opened again.
    """
    changed = []
    for new in read:
        old = by_ref(db, new.ref)
        is_behind = old and new.outcome == "open" and old.outcome != "open"
        if old and not is_behind and (_values(old), old.detail) != (_values(new), new.detail):
            rewrite(db, new)
            changed.append(new.ref)
    return changed


def reorder(db: Store, session_id: int, order: list[str]) -> bool:
    """Give a session's episodes ids in the order of these refs. Returns whether any moved."""
    sql = "SELECT ref, id FROM episodes WHERE session_id = ?"
    by_ref = dict(db.run(sql, session_id).fetchall())
    ids = [by_ref[ref] for ref in order]
    if is_mixed := ids != sorted(ids):
        _renumber(db, ids[0] // projects.FIRST_EPISODE, ids)
    return is_mixed


def set_retired(db: Store, refs: list[str], retired: bool) -> set[int]:
    """Forget episodes, or bring them back. Returns the ids of their sessions."""
    if refs:
        state.put(db, "safekeeping_due", "1")
    sql = f"UPDATE episodes SET retired = ? WHERE ref {IN_LIST} RETURNING session_id"
    return _changed(db, db.numbers(sql, retired, refs))


def delete(db: Store, refs: list[str]) -> set[int]:
    """Delete episodes, and their copies in the log of injections. Returns their sessions' ids."""
    injections.erase(db, refs)
    return _changed(
        db, db.numbers(f"DELETE FROM episodes WHERE ref {IN_LIST} RETURNING session_id", refs)
    )


def delete_session(db: Store, session_id: int) -> None:
    delete(db, [episode.ref for episode in page(db, session_id)])
    sessions.delete_if_empty(db, [session_id])


def move(db: Store, session_id: int, project: int) -> None:
    """Move a session and give its episodes ids of that project, unless its name is taken there."""
    if db.run(
        "UPDATE OR IGNORE sessions SET project_id = ? WHERE id = ?", project, session_id
    ).rowcount:
        old = db.numbers("SELECT id FROM episodes WHERE session_id = ? ORDER BY id", session_id)
        _renumber(db, project, old)


def _renumber(db: Store, project: int, ids: list[int]) -> None:
    pairs = list(zip(projects.next_ids(db, "episodes", project, len(ids)), ids, strict=True))
    for table in ("episodes", "vectors", "search"):
        db.executemany(f"UPDATE {table} SET rowid = ? WHERE rowid = ?", pairs)


def _words(episode: Episode) -> int:
    return len(episode.described.split(None, 100))


def _changed(db: Store, session_ids: Iterable[int]) -> set[int]:
    for session_id in (changed := set(session_ids)):
        sessions.mark_changed(db, session_id)
    return changed


def _select(db: Store, where: str, *values: object) -> Iterator[Episode]:
    for *plain, detail, number, session, project, retired in db.run(
        f"{_SELECT} WHERE {where}", *values
    ):
        loaded = Detail(**json.loads(detail)) if detail else NO_DETAIL
        yield Episode._make((*plain, loaded, number, session, project, bool(retired)))


def touched(db: Store) -> list[tuple[int, str]]:
    """Each file that a session read or changed: the session's id, and the path."""
    sql = "SELECT DISTINCT session_id, t.path FROM touches t JOIN episodes e ON e.id = episode_id"
    return db.run(sql).fetchall()
