"""Making a memory what a replica says, and settling it with those that the sender never saw.

This is a part of `write`, and nothing else calls it.
"""

import json
from sqlite3 import Row

from hitherto.english import claims
from hitherto.memories import drafts, rivals, timeline
from hitherto.memories.replicas import merging
from hitherto.memories.replicas.replica import Arrival, Replica, read
from hitherto.model import CURRENT
from hitherto.search import index
from hitherto.store import events, links, memories, meta, tombstones
from hitherto.store.db import Store


def place(db: Store, arrival: Arrival) -> list[str]:
    """Returns the other memories that it touches."""
    replica, before = arrival.replica, read(db, arrival.replica.ref)
    former_rivals = links.either_way(db, replica.ref, "contradicts")
    kept = merging.shared_versions(before, replica) if before else 0
    memory_id = _describe(db, replica)
    _put_links(db, replica)
    _put_versions(db, memory_id, replica, kept)
    written = (version.recorded for version in replica.versions)
    timeline.note_write(db, replica.ref, max(replica.reached, replica.standing_since, *written))
    if before and kept < len(before.versions):  # perhaps because something was erased from them
        meta.put(db, meta.HAS_TRACES, "1")
    events.add(db, replica.project, "memory.received", arrival.author, replica.ref)
    timeline.settle(db, [replica.ref], arrival.author)
    touched = _claim_key(db, replica, arrival.author)
    for (version_id,) in db.execute("SELECT id FROM versions WHERE memory_id = ?", (memory_id,)):
        index.refresh_version(db, version_id)
    memory = memories.require(db, replica.ref)
    if memory["state"] in CURRENT and memory["version"] > kept and not arrival.says_nothing_new:
        spared = arrival.seen.union(_ruled_on(db, replica.ref))
        touched += _fold_twin(db, memory, spared) or _confront(db, memory, spared, arrival.is_dated)
    return former_rivals + touched


def _describe(db: Store, replica: Replica) -> int:
    sql = "INSERT OR IGNORE INTO memories (ref, kind) VALUES (?, ?)"
    db.execute(sql, (replica.ref, replica.kind))
    sql = """
        UPDATE memories SET project_id = :project, key = NULL, kind = :kind, tags = :tags,
            importance = round(:importance + adjustment, 6), confidence = :confidence,
            pinned = :pinned, expires = :expires, standing = :standing,
            standing_since = :standing_since, decided_by = :decided_by
        WHERE ref = :ref RETURNING id
    """
    tags = json.dumps(replica.tags, ensure_ascii=False)
    return int(db.execute(sql, vars(replica) | {"tags": tags}).fetchall()[0][0])


def _put_links(db: Store, replica: Replica) -> None:
    db.execute("DELETE FROM links WHERE source = ?", (replica.ref,))
    for relation, target in replica.links:
        if target != replica.ref and not tombstones.has(db, target):
            links.add(db, replica.ref, relation, target)


def _put_versions(db: Store, memory_id: int, replica: Replica, kept: int) -> None:
    sql = "SELECT id FROM versions WHERE memory_id = ? ORDER BY version"
    stored = db.column(sql, memory_id)
    db.executemany("DELETE FROM spans WHERE version_id = ?", [(one,) for one in stored])
    db.executemany("DELETE FROM versions WHERE id = ?", [(one,) for one in stored[kept:]])
    for number, version in enumerate(replica.versions[kept:], kept + 1):
        values = (version.author, version.recorded, drafts.fingerprint(version.text), version.text)
        db.execute(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?)", (memory_id, number, *values)
        )
    ids = db.column(sql, memory_id)
    rows = [(ids[s.version - 1], s.valid_from, s.valid_until, s.ended_by) for s in replica.spans]
    db.executemany("INSERT INTO spans VALUES (NULL, ?, ?, ?, ?)", rows)


def _claim_key(db: Store, replica: Replica, author: str) -> list[str]:
    """Two machines may each have begun one key. The later statement keeps it, under dispute."""
    holder = memories.by_key(db, replica.project, replica.key) if replica.key else None
    claimants = [memories.require(db, replica.ref), *filter(None, [holder])]
    winner = max(
        claimants, key=lambda row: (row["state"] in CURRENT, row["valid_from"], row["ref"])
    )
    if holder and winner is not holder:
        db.execute("UPDATE memories SET key = NULL WHERE id = ?", (holder["id"],))
        events.add(db, replica.project, "memory.revised", author, holder["ref"])
    db.execute("UPDATE memories SET key = ? WHERE id = ?", (replica.key, winner["id"]))
    texts = {drafts.fingerprint(row["text"]) for row in claimants if row["state"] in CURRENT}
    if holder and len(texts) > 1:
        links.add(db, replica.ref, "contradicts", holder["ref"])
    return [holder["ref"]] if holder else []


def _fold_twin(db: Store, memory: Row, spared: frozenset[str]) -> list[str]:
    """The same statement, made on two machines. Each picks the same one to stay."""
    sql = f"""
        SELECT m.* FROM versions v CROSS JOIN shown_memories m ON m.id = memory_id
        WHERE fingerprint = ? AND version_id = v.id AND project_id IS ? AND ref != ?
            AND {memories.IS_CURRENT} AND (kind = 'artifact') = ? AND (key IS NULL OR ?)
    """
    values = (memory["project_id"], memory["ref"], memory["kind"] == "artifact", not memory["key"])
    twin = db.row(sql, drafts.fingerprint(memory["text"]), *values)
    if not twin or twin["ref"] in spared:
        return []
    keeper, other = sorted(
        (memory, twin),
        key=lambda row: (not row["key"], not row["pinned"], row["recorded"], row["ref"]),
    )
    links.add(db, other["ref"], "repeats", keeper["ref"])
    links.add(db, keeper["ref"], "supersedes", other["ref"])
    timeline.end_now(db, other, by=keeper["ref"])
    return [twin["ref"]]


def _confront(db: Store, memory: Row, spared: frozenset[str], may_end: bool) -> list[str]:
    if not claims.read(memory["text"]).claims:
        return []  # as for most of a large import, which is then spared the search for rivals
    sql = "SELECT id, valid_from FROM spans WHERE version_id = ? ORDER BY valid_from DESC"
    span, time = db.execute(sql, (memory["version_id"],)).fetchone()
    stated = rivals.Stated(memory, memory["text"], span, time, is_dated=True, may_end=may_end)
    return rivals.confront(db, stated, spared).superseded


def _ruled_on(db: Store, ref: str) -> list[str]:
    """A dispute that arrives is for a person to settle, and a replacement is settled already."""
    relations = ("contradicts", "supersedes", rivals.COEXISTS)
    return [other for relation in relations for other in links.either_way(db, ref, relation)]
