"""Making a memory what a replica says, and settling it with those that the sender never saw.

This is a part of `write`, and nothing else calls it.
"""

from hitherto.english import statement
from hitherto.memories import conflicts, timeline
from hitherto.memories.replicas import merging
from hitherto.memories.replicas.replica import Arrival, Replica, conflicts_of, read
from hitherto.search import index
from hitherto.store import (
    Store,
    events,
    format1,
    injections,
    links,
    memories,
    projects,
    state,
    tombstones,
    versions,
)
from hitherto.store.memories import Memory


def place(db: Store, arrival: Arrival) -> list[str]:
    """Store an arriving replica, and return the other memories that this touches."""
    replica, before = arrival.replica, read(db, arrival.replica.ref)
    former_rivals = links.either_way(db, replica.ref, "contradicts")
    kept = merging.shared_versions(before, replica) if before else 0
    if before and before.project != replica.project:
        projects.mark_stale(db, before.project)  # which it leaves
    memory_id = _describe(db, replica)
    _put_links(db, replica)
    _put_versions(db, memory_id, replica, kept)
    written = (version.recorded for version in replica.versions)
    memories.note_write(db, replica.ref, max(replica.reached, replica.standing_since, *written))
    if before and kept < len(before.versions):  # perhaps because something was erased from them
        state.put(db, "has_traces", "1")
        injections.erase(db, [replica.ref])
    events.add(db, replica.project, f"memory.{arrival.event}", arrival.author, replica.ref)
    timeline.settle(db, [replica.ref], arrival.author, logged=replica.ref)
    touched = _claim_key(db, replica, arrival.author)
    index.refresh_memory(db, memory_id)
    memory = memories.require(db, replica.ref)
    if memory.is_current and memory.version > kept and not arrival.says_nothing_new:
        ruled = conflicts_of(db, replica.ref)
        spared = arrival.seen.union(ruled) if ruled else arrival.seen  # which is slow to copy
        touched += _fold_twin(db, memory, spared) or _confront(db, memory, spared, arrival.is_dated)
    return former_rivals + touched


def _describe(db: Store, replica: Replica) -> int:
    known, origin = memories.by_ref(db, replica.ref), replica.origin
    if not origin or (origin == "overheard") != (replica.confidence < 1):  # format 1 has changed it
        author = replica.versions[0].author
        origin = format1.origin(replica.kind, replica.key, replica.tags, replica.confidence, author)
    memory_id = known.id if known else memories.create(db, replica.ref, origin)
    same = ("kind", "tags", "confidence", "pinned", "expires", "standing", "standing_since")
    memories.update(db, replica.ref, **{name: getattr(replica, name) for name in same})
    importance = round(replica.importance + (known.adjustment if known else 0), 6)
    memories.update(db, replica.ref, project_id=replica.project, key=None, origin=origin)
    memories.update(db, replica.ref, importance=importance, decided_by=replica.decided_by)
    version = min(known.version, len(replica.versions)) if known else 1
    memories.update(db, replica.ref, version=version)
    return memory_id


def _put_links(db: Store, replica: Replica) -> None:
    links.remove_from(db, replica.ref)
    for relation, target in replica.links:
        if target != replica.ref and not tombstones.has(db, target):
            links.add(db, replica.ref, relation, target)


def _put_versions(db: Store, memory_id: int, replica: Replica, kept: int) -> None:
    ids = versions.delete_after(db, memory_id, kept)
    for version in replica.versions[kept:]:
        ids.append(versions.add(db, memory_id, version.text, version.author, version.recorded).id)
    for span in replica.spans:
        versions.add_span(
            db, ids[span.version - 1], span.valid_from, span.valid_until, span.ended_by
        )


def _claim_key(db: Store, replica: Replica, author: str) -> list[str]:
    """Give the replica its key. If another memory has it, the later keeps it, under dispute."""
    holder = memories.by_key(db, replica.project, replica.key)
    claimants = [memories.require(db, replica.ref), *filter(None, [holder])]
    winner = max(claimants, key=lambda row: (row.is_current, row.valid_from, row.ref))
    if holder and winner is not holder:
        memories.update(db, holder.ref, key=None)
        events.add(db, replica.project, "memory.revised", author, holder.ref)
    memories.update(db, winner.ref, key=replica.key)
    texts = {versions.fingerprint(row.text) for row in claimants if row.is_current}
    if holder and len(texts) > 1:
        links.add(db, replica.ref, "contradicts", holder.ref)
    return [holder.ref] if holder else []


def _fold_twin(db: Store, memory: Memory, spared: frozenset[str]) -> list[str]:
    """Merge a statement that was made on two machines. Both machines pick the same keeper."""
    same = (
        twin
        for twin, version in versions.twins(db, memory.project_id, memory.text)
        if twin.is_current and twin.version == version.version and twin.ref != memory.ref
        if (twin.kind == "artifact") == (memory.kind == "artifact")
        and not (twin.key and memory.key)
    )
    twin = next(same, None)
    if not twin or twin.ref in spared:
        return []
    keeper, other = sorted(
        (memory, twin), key=lambda one: (not one.key, not one.pinned, one.recorded, one.ref)
    )
    links.add(db, other.ref, "repeats", keeper.ref)
    links.add(db, keeper.ref, "supersedes", other.ref)
    timeline.end_now(db, other, by=keeper.ref)
    return [twin.ref]


def _confront(db: Store, memory: Memory, spared: frozenset[str], may_end: bool) -> list[str]:
    if not statement.read(memory.text).claims:
        return []  # as for most of a large import, which is then spared the search for rivals
    last = [span for span in versions.spans(db, memory.id) if span.version == memory.version][-1]
    stated = conflicts.Stated(memory, memory.text, last.id, last.valid_from, True, may_end=may_end)
    return conflicts.confront(db, stated, spared).superseded
