"""What held when, and the state that follows from it.

Each time that something is stated, a span begins. It ends where the next statement that replaces
it begins, in whichever order the two arrived. So a late arrival takes its place in the past and
displaces nothing newer, and "what held then" is a lookup.

A clock can be wrong, so each memory keeps the latest time at which it was written, `reached`. Its
next write is placed after that, and what was written by then has happened, whatever the clock says.
"""

from sqlite3 import Row

from hitherto import clock
from hitherto.model import CURRENT
from hitherto.store import events, links, memories, projects
from hitherto.store.db import Store

_OF_MEMORY = "version_id IN (SELECT id FROM versions WHERE memory_id = :memory)"


def now_for(memory: Row) -> str:
    """The time for a write to it: now or, if its last write had a later clock, just after that."""
    now = clock.now()
    return now if memory["reached"] <= now else clock.just_after(memory["reached"])


def note_write(db: Store, ref: str, time: str) -> None:
    db.execute("UPDATE memories SET reached = max(reached, ?) WHERE ref = ?", (time, ref))


def end_now(db: Store, memory: Row, by: str) -> None:
    end_memory(db, memory["id"], now_for(memory), by)
    note_write(db, memory["ref"], now_for(memory))


def begin(db: Store, memory: Row, version_id: int, time: str) -> int:
    """Begin a span. A memory's spans never overlap: it cuts the one before and ends at the next."""
    values = {"memory": memory["id"], "version": version_id, "time": time, "ref": memory["ref"]}
    holds = "valid_from <= :time AND ifnull(valid_until > :time, 1)"
    # Said again at a time when it held, it ends when it did.
    sql = f"""
        SELECT valid_until, ended_by FROM spans WHERE version_id = :version AND {holds}
        UNION ALL SELECT valid_from, :ref FROM spans WHERE {_OF_MEMORY} AND valid_from > :time
    """
    end = min((tuple(row) for row in db.execute(sql, values) if row[0]), default=(None, None))
    sql = f"UPDATE spans SET valid_until = :time, ended_by = :ref WHERE {_OF_MEMORY} AND {holds}"
    db.execute(sql, values)
    sql = "INSERT INTO spans VALUES (NULL, ?, ?, ?, ?) RETURNING id"
    return db.number(sql, version_id, time, *end)


def end_version(db: Store, version_id: int, time: str, by: str) -> bool:
    """End what a version had begun by a time. Returns whether it still held."""
    sql = """
        UPDATE spans SET valid_until = :time, ended_by = :by
        WHERE version_id = :version AND valid_from <= :time AND ifnull(valid_until > :time, 1)
    """
    return bool(db.execute(sql, {"version": version_id, "time": time, "by": by}).rowcount)


def end_memory(db: Store, memory_id: int, time: str, by: str) -> None:
    """End all of a memory, even what was to begin later."""
    sql = f"""
        UPDATE spans SET valid_until = max(valid_from, :time), ended_by = :by
        WHERE {_OF_MEMORY} AND ifnull(valid_until > :time, 1)
    """
    db.execute(sql, {"memory": memory_id, "time": time, "by": by})


def give_way(db: Store, span: int, time: str, version_id: int, to: str) -> bool:
    """End a span that begins at a time where a version next begins, if it does."""
    sql = "SELECT min(valid_from) FROM spans WHERE version_id = ? AND valid_from > ?"
    later = db.text(sql, version_id, time)
    sql = (
        "UPDATE spans SET valid_until = ?, ended_by = ? WHERE id = ? AND ifnull(valid_until > ?, 1)"
    )
    return bool(later and db.execute(sql, (later, to, span, later)).rowcount)


def reopen(db: Store, memory_id: int, ended_by: str) -> list[Row]:
    sql = f"""
        UPDATE spans SET valid_until = NULL, ended_by = NULL WHERE {_OF_MEMORY} AND ended_by = :by
        RETURNING id, valid_from
    """
    return db.execute(sql, {"memory": memory_id, "by": ended_by}).fetchall()


def settle(db: Store, refs: list[str], author: str) -> None:
    """Work out the states of memories that changed, and of those in dispute with them."""
    rivals = [rival for ref in refs for rival in links.either_way(db, ref, "contradicts")]
    everyone = list(dict.fromkeys(refs + rivals))
    before = {ref: _settle_alone(db, ref) for ref in everyone}
    for ref in everyone:
        rivals = links.either_way(db, ref, "contradicts")
        if _is_current(db, ref) and any(_is_current(db, r) for r in rivals):
            db.execute("UPDATE memories SET state = 'disputed' WHERE ref = ?", (ref,))
    for ref, was in before.items():
        now = memories.require(db, ref)
        if was["state"] and (was["state"], was["version"]) != (now["state"], now["version"]):
            change = now["state"] if was["state"] != now["state"] else "revised"
            events.add(db, now["project_id"], f"memory.{change}", author, ref)
        projects.mark_stale(db, now["project_id"])


def lapse(db: Store) -> None:
    """Settle what has expired, begun or ceased to hold, and what only a fast clock said had."""
    sql = (
        "SELECT ref FROM memories WHERE due <= ?1 UNION SELECT ref FROM memories WHERE lapsed > ?1"
    )
    if db.text(sql, clock.now()):
        with db.writing():
            settle(db, db.column(sql, clock.now()), "time")


def _is_current(db: Store, ref: str) -> bool:
    return db.text("SELECT state FROM memories WHERE ref = ?", ref) in CURRENT


def _settle_alone(db: Store, ref: str) -> Row:
    """Update a memory as if nothing disputed it, and return its row from before."""
    memory: Row = db.execute("SELECT * FROM memories WHERE ref = ?", (ref,)).fetchone()
    now = max(clock.now(), memory["reached"])
    sql = """
        SELECT version, valid_from, valid_until FROM spans s JOIN versions v ON v.id = version_id
        WHERE memory_id = ? ORDER BY valid_from, s.id
    """
    spans = db.execute(sql, (memory["id"],)).fetchall()
    begun = [span for span in spans if span["valid_from"] <= now]
    shown = begun[-1] if begun else spans[0]
    chosen = [shown["valid_until"] or "", *(span["valid_from"] for span in spans)]
    times = [*filter(None, [memory["expires"]]), *(t for t in chosen if t > memory["reached"])]
    values = {
        "state": _state(memory, shown, now),
        "version": shown["version"],
        "valid_from": _unbroken_since(spans, shown),
        "valid_until": shown["valid_until"],
        "due": min((time for time in times if time > clock.now()), default=None),
        "lapsed": max((time for time in times if time <= clock.now()), default=None),
    }
    sql = f"UPDATE memories SET {', '.join(f'{name} = ?' for name in values)} WHERE ref = ?"
    db.execute(sql, (*values.values(), ref))
    return memory


def _state(memory: Row, shown: Row, now: str) -> str:
    if memory["standing"] == "retired" or (memory["expires"] or clock.NEVER) <= clock.now():
        return "retired"
    if (shown["valid_until"] or clock.NEVER) <= now:
        return "superseded"
    return memory["standing"] or ("candidate" if shown["valid_from"] > now else "active")


def _unbroken_since(spans: list[Row], shown: Row) -> str:
    """Saying a thing again does not make it younger."""
    since: str = shown["valid_from"]
    for span in reversed(spans):
        if span["version"] == shown["version"] and (span["valid_until"] or clock.NEVER) >= since:
            since = min(since, span["valid_from"])
    return since
