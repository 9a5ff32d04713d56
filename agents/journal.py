"""The record of the agents' runs and changes, from which a run can be undone."""

from sqlite3 import Row

from hitherto.agents.changes import Change
from hitherto.memories.write import write
from hitherto.model import AGENTS, Draft, Link, Linking, Standing, Weighing, Write, checksum
from hitherto.store import links, memories
from hitherto.store.db import Store

UNFINISHED = "it did not finish"
_IS_SOMEBODY_ELSE = f"author NOT IN {(*AGENTS, 'time', 'capture', 'undo')}"


def begin(db: Store, agent: str, time: str) -> int:
    """A run counts as failed until it ends, so a killed one is not taken for a good one."""
    sql = "INSERT INTO runs (agent, time, error) VALUES (?, ?, ?) RETURNING id"
    return db.number(sql, agent, time, UNFINISHED)


def end(db: Store, run: int, error: str = "") -> None:
    db.execute("UPDATE runs SET error = ? WHERE id = ?", (error, run))


def last_run(db: Store, agent: str) -> Row | None:
    return db.row("SELECT * FROM runs WHERE agent = ? ORDER BY id DESC LIMIT 1", agent)


def last_event(db: Store) -> int:
    return db.number("SELECT max(id) FROM events")


def apply(db: Store, run: int, change: Change, seen_event: int) -> str:
    """Make a change's writes and return its memory's ref, unless it has been overtaken."""
    ref, fingerprint = _subject(change.writes[0]), _fingerprint(change)
    with db.writing():
        sql = "SELECT 1 FROM changes WHERE ref = ? AND fingerprint = ? AND undone"
        if db.number(sql, ref, fingerprint) or _is_overtaken(db, change, seen_event):
            return ""
        row = memories.by_ref(db, ref)
        before = (row["version"], row["standing"], row["adjustment"]) if row else (0, "", 0)
        for one in change.writes:
            write(db, one)
        sql = "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0)"
        db.execute(sql, (run, change.action, ref, *before, last_event(db), fingerprint))
    return ref


def undoable(db: Store, agents: list[str], project: int | None) -> list[Row]:
    """The changes of the latest run that left any, the last first."""
    sql = f"""
        SELECT c.*, agent, time, project_id, EXISTS (
            SELECT 1 FROM events WHERE ref = c.ref AND id > event_id AND {_IS_SOMEBODY_ELSE}
        ) AS is_taken_over
        FROM changes c JOIN runs ON runs.id = run_id JOIN memories m ON m.ref = c.ref
        WHERE NOT undone AND agent IN ({",".join("?" * len(agents))})
            AND project_id IS ifnull(?, project_id)
        ORDER BY c.id DESC
    """
    rows = db.execute(sql, (*agents, project)).fetchall()
    return [row for row in rows if row["time"] == rows[0]["time"]]


def undo(db: Store, change: Row) -> None:
    with db.writing():
        for one in [] if change["is_taken_over"] else _inverse(db, change):
            write(db, one)
        db.execute("UPDATE changes SET undone = 1 WHERE id = ?", (change["id"],))


def _inverse(db: Store, change: Row) -> list[Write]:
    ref = change["ref"]
    if change["action"] == "weigh":
        return [Weighing(ref, change["adjustment"], "undo")]
    if change["action"] == "merge":
        kept = links.targets(db, ref, "repeats")
        parted = [Link(k, "supersedes", ref) for k in kept] + [
            Link(ref, "repeats", k) for k in kept
        ]
        return [Linking(link, "undo", remove=True) for link in parted]
    memory = memories.require(db, ref)
    sql = "SELECT text FROM versions WHERE memory_id = ? AND version = ?"
    text = db.text(sql, memory["id"], change["version"])
    is_revised = text and text != memory["text"]
    ended = links.targets(db, ref, "supersedes") if change["action"] == "promote" else []
    return [
        *([Draft(text, memory["project_id"], memory["author"], ref)] if is_revised else []),
        Standing(ref, change["standing"] if change["version"] else "retired", "undo"),
        *(Linking(Link(ref, "supersedes", old), "undo", remove=True) for old in ended),
    ]


def _subject(one: Write) -> str:
    return one.link.source if isinstance(one, Linking) else one.ref or ""


def _fingerprint(change: Change) -> str:
    """A promotion is the same one, however often the rule has been said since."""
    detail = "" if change.action == "promote" else change.text
    return checksum(f"{change.action} {detail}")[:16]


def _is_overtaken(db: Store, change: Change, seen_event: int) -> bool:
    """Whether somebody changed its memories, or forgot its evidence, after the agent looked."""
    if change.action == "merge" and not _can_merge(db, change.writes[0]):
        return True
    named = {_subject(one) for one in change.writes}
    for one in change.writes:
        named.update(one.cites if isinstance(one, Draft) else ())
        named.update([one.link.target] if isinstance(one, Linking) and not one.remove else ())
    changed = f"SELECT 1 FROM events WHERE ref = ? AND id > ? AND {_IS_SOMEBODY_ELSE}"
    stands = "SELECT 1 FROM episodes WHERE ref = ? AND NOT retired"
    return any(
        not db.number(stands, ref) if ref.startswith("e") else db.number(changed, ref, seen_event)
        for ref in named
    )


def _can_merge(db: Store, one: Write) -> bool:
    """An earlier change of the same run may have ended either of the two."""
    refs = (one.link.source, one.link.target) if isinstance(one, Linking) else ()
    sql = "SELECT 1 FROM memories WHERE ref = ? AND state = 'active'"
    return all(db.number(sql, ref) for ref in refs)
