"""The agents' runs, and the changes that each made."""

from collections.abc import Collection

from hitherto.model import AGENTS, Standing
from hitherto.store import events
from hitherto.store.db import IN_LIST, Record, Store
from hitherto.store.memories import Memory


class Run(Record):
    TABLE = "runs"

    id: int
    agent: str
    time: str
    error: str


class Made(Record):
    """A change, as of when it was made."""

    TABLE = "(SELECT c.*, time, project_id FROM changes c JOIN events e ON e.id = event_id)"

    action: str
    ref: str
    time: str
    undone: bool


class Applied(Record):
    """A change, with what its memory was before."""

    TABLE = "(SELECT changes.*, agent, time FROM changes JOIN runs ON runs.id = run_id)"

    id: int
    agent: str
    time: str
    action: str
    ref: str
    version: int
    standing: Standing
    adjustment: float
    event_id: int


def begin(db: Store, agent: str, time: str) -> int:
    """Record a run. It counts as failed until it ends, in case it is killed."""
    return db.insert("runs", agent=agent, time=time, error="it did not finish").lastrowid or 0


def end(db: Store, run: int, error: str = "") -> None:
    db.update("runs", "id = ?", run, error=error)


def last(db: Store, agent: str) -> Run | None:
    return db.first(Run, "agent = ? ORDER BY id DESC", agent)


def page(db: Store, size: int, offset: int) -> list[Run]:
    """The agents' runs, the latest first."""
    return db.select(Run, f"agent {IN_LIST} ORDER BY id DESC LIMIT ?, ?", AGENTS, offset, size)


def made_by(db: Store, run: Run, project: int) -> list[Made]:
    """A run's changes to the project's memories and the global ones."""
    where = "run_id = ? AND ifnull(project_id, 0) IN (?, 0) ORDER BY id"
    return db.select(Made, where, run.id, project)


def delete_failed(db: Store, agent: str) -> None:
    db.run("DELETE FROM runs WHERE error != '' AND agent = ?", agent)


def delete_before(db: Store, time: str) -> None:
    """Delete older runs, except each agent's last one and those that were undone."""
    sql = """
        DELETE FROM runs WHERE time < ? AND id NOT IN (SELECT max(id) FROM runs GROUP BY agent)
            AND id NOT IN (SELECT run_id FROM changes WHERE undone)
    """
    db.run(sql, time)


def note_change(
    db: Store, run: int, action: str, ref: str, fingerprint: str, before: Memory | None
) -> None:
    sql = """
        INSERT INTO changes
            (run_id, action, ref, fingerprint, event_id, version, standing, adjustment)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)
    """
    was = (before.version, before.standing, before.adjustment) if before else (0, "", 0)
    db.run(sql, run, action, ref, fingerprint, events.last_id(db), *was)


def changes(db: Store, agents: Collection[str], since: str = "") -> list[Applied]:
    """The agents' changes that were not undone, in order."""
    return db.select(
        Applied, f"NOT undone AND agent {IN_LIST} AND time >= ? ORDER BY id", agents, since
    )


def mark_undone(db: Store, change: Applied) -> None:
    db.update("changes", "id = ?", change.id, undone=True)


def was_undone(db: Store, ref: str, fingerprint: str) -> bool:
    return bool(db.first(Applied, "ref = ? AND fingerprint = ? AND undone", ref, fingerprint))
