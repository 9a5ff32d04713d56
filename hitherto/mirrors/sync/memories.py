"""Which side of a sync has the later state of a memory.

Each change gets a random id, and a memory's history is the set of them. A history that holds
another is the later state. If neither holds the other, the two changed apart and are merged.
Clocks and the names of machines play no part, so a copied or restored store does no harm.
"""

import secrets
from collections.abc import Iterator
from dataclasses import asdict, replace

from hitherto.memories.replicas import copies, receiving
from hitherto.memories.replicas import replica as replicas
from hitherto.memories.replicas.replica import Arrival, Replica
from hitherto.memories.write import write
from hitherto.mirrors import wire
from hitherto.model import checksum_of_fields
from hitherto.store import Store, memories, origins, sent, tombstones
from hitherto.store.memories import Memory

AUTHOR = "sync"
ByRef = dict[str, list[wire.MemoryLine]]


def receive(db: Store, remote: ByRef, hidden: set[str]) -> int:
    """Take in the remote's memories, and return how many changed."""

    def order(ref: str) -> tuple[bool, str]:
        """By time, but a memory that takes a key comes after the memory that gives it up."""
        latest = max(remote[ref], key=lambda line: len(line.history)).memory
        ours = memories.by_ref(db, ref)
        return latest.key not in (None, ours and ours.key), latest.spans[-1].valid_from

    located, changed = wire.Locator(db), dict[str, list[str]]()
    seen = frozenset(remote.keys() - {line.memory.ref for line in unsent(db, remote, hidden)})
    was_empty = not memories.count(db)
    for ref in sorted(remote, key=order):
        for line in sorted(remote[ref], key=lambda line: -len(line.history)):
            if _history(db, ref).issuperset(line.history):
                continue
            replica = located.replica(line)
            with db.writing():
                is_all_seen = was_empty and memories.count(db) == len(changed)  # so it has no rival
                arrival = Arrival(replica, AUTHOR, seen, says_nothing_new=is_all_seen)
                said = copies.said(db, ref)
                if _take(db, arrival, set(line.history), remote[ref], located):
                    changed.setdefault(ref, said)
                    copies.note_arrival(db, ref, said)
    with db.writing():
        for ref, said in changed.items():  # what a merge split off may have come after it
            copies.find_split(db, ref, said)
    return len(changed)


def unsent(db: Store, remote: ByRef, hidden: set[str]) -> Iterator[wire.MemoryLine]:
    """The memories of which the remote lacks a change, except those with the ``hidden`` refs."""
    origin, before = origins.of_all(db), sent.all_synced(db)
    for ref in [m.ref for m in memories.find(db) if m.ref in before or _travels(m)]:
        with db.writing():
            replica, history = _noting_changes(db, ref)
        is_there = any(history.issubset(line.history) for line in remote.get(ref, ()))
        if replica and not is_there and ref not in hidden:
            yield wire.MemoryLine(origin.get(replica.project or 0), replica, tuple(sorted(history)))


def _travels(memory: Memory) -> bool:
    """Whether a memory is synced. Findings and candidates are not: their episodes stay here."""
    return memory.origin != "finding" and not (memory.origin == "overheard" and memory.standing)


def _take(
    db: Store,
    arrival: Arrival,
    their_history: set[str],
    earlier: list[wire.MemoryLine],
    located: wire.Locator,
) -> bool:
    """Take or merge one line of a memory's. Returns whether the store changed."""
    theirs = receiving.without_erased(db, arrival.replica)
    ours, history = _noting_changes(db, theirs.ref)
    if receiving.is_purged(db, theirs):
        if receiving.only_repeats_a_purge(db, theirs):
            tombstones.add(db, [theirs.ref])  # so that the purge travels on
        return False
    is_stranger = ours and history.isdisjoint(their_history)
    gives_way = is_stranger and copies.may_have_returned(db, theirs.ref)
    if not ours or history <= their_history or gives_way:
        if theirs != ours:
            write(db, replace(arrival, replica=theirs))
        # Noted as it arrived, so that whatever placing it changed counts as a change made here.
        _note(db, arrival.replica, their_history)
        return theirs != ours
    common = [line for line in earlier if (history & their_history).issuperset(line.history)]
    base = max(common, key=lambda line: len(line.history), default=None)
    is_changed = receiving.merge_in(
        db, Arrival(theirs, AUTHOR), located.replica(base) if base else None
    )
    _note(db, replicas.read(db, theirs.ref) or ours, {*history, *their_history, _new_id()})
    return is_changed


def _noting_changes(db: Store, ref: str) -> tuple[Replica | None, set[str]]:
    """A memory and its history, which gets a new id if the memory has changed since last seen."""
    replica, history = replicas.read(db, ref), _history(db, ref)
    if replica and not ((noted := sent.synced(db, ref)) and noted.checksum == _checksum(replica)):
        history.add(_new_id())
        _note(db, replica, history)
    return replica, history


def _history(db: Store, ref: str) -> set[str]:
    return set(noted.history.split()) if (noted := sent.synced(db, ref)) else set()


def _note(db: Store, replica: Replica, history: set[str]) -> None:
    sent.note_synced(db, replica.ref, _checksum(replica), " ".join(sorted(history)))


def _checksum(replica: Replica) -> str:
    return checksum_of_fields(asdict(replace(replica, reached="", origin=None)))


def _new_id() -> str:
    return secrets.token_hex(5)
