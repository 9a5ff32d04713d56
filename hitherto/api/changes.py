"""Running several verbs as one change, which can be looked at before it lands, and taken back."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from hitherto.api import access
from hitherto.errors import HithertoError
from hitherto.memories import timeline
from hitherto.memories.replicas import replica as replicas
from hitherto.memories.replicas.replica import Arrival, Period, Replica, Wording
from hitherto.memories.write import write
from hitherto.store import Store, events, links, memories, mutes, tombstones
from hitherto.store.memories import Memory
from hitherto.writes import Ruling


class Snapshot(NamedTuple):
    memory: Memory
    replica: Replica


class Effect(NamedTuple):
    ref: str
    before: Snapshot | None  # None if the change made the memory
    after: Snapshot


@dataclass(frozen=True)
class Change:
    effects: list[Effect]
    muted: dict[str, bool]  # whether each is muted now, for the refs of which that changed
    erasures: int  # stands for all that had been erased by then


class _Unwanted(Exception):
    """Rolls a change back."""


def attempt(verbs: Callable[[], object], is_wanted: Callable[[Change], bool]) -> Change:
    """Call the verbs in one transaction, and keep what they did only if it is wanted."""
    # Until the transaction ends, a second connection sees the store as it was.
    with access.changing() as db, access.connected() as former, suppress(_Unwanted), db.writing():
        with access.sharing(db):
            verbs()
        was, now = set(mutes.listed(former)), set(mutes.listed(db))
        muted = {ref: ref in now for ref in was ^ now}
        change = Change(_effects(former, db), muted, _erasures(db))
        if not is_wanted(change):
            raise _Unwanted
    return change


def may_quote_erased(change: Change) -> bool:
    """Whether anything was erased since a change, whose snapshots would still hold it."""
    with access.connected() as db:
        is_purged = any(tombstones.has(db, effect.ref) for effect in change.effects)
        return is_purged or change.erasures != _erasures(db)


def _erasures(db: Store) -> int:
    """A number that changes whenever a statement is purged or a string is erased."""
    return hash(frozenset(stone for stone in tombstones.lasting(db) if stone.time))


def undo(change: Change) -> None:
    """Make every memory that a change touched what it was, unless one has changed again.

    Words that come back dispute whatever was said against them meanwhile.
    """
    with access.changing() as db, db.writing():
        if may_quote_erased(change):
            raise HithertoError("Something has been erased since, so nothing was undone.")
        for ref, _, after in change.effects:
            if replicas.read(db, ref) != after.replica:
                raise HithertoError(f"{ref} has changed again since, so nothing was undone.")
        author, together = access.caller().author, frozenset(e.ref for e in change.effects)
        for ref, before, after in change.effects:
            if before:
                former = _as_before(before, after)
                write(db, Arrival(former, author, together, is_dated=False, event="restored"))
            else:
                write(db, Ruling(ref, "retired", author))
        for ref, is_muted in change.muted.items():
            mutes.set_muted(db, ref, not is_muted)


def _effects(former: Store, db: Store) -> list[Effect]:
    """The memories that differ between the two views of the store, before and after.

    A memory that only lost a link to a changed one has no event of its own.
    """
    logged = [event.ref for event in events.find(db, after=events.last_id(former))]
    linking = [link.source for ref in logged for link in links.touching(former, ref)]
    found = []
    for ref in dict.fromkeys(logged + linking):
        before, after = _snapshot(former, ref), _snapshot(db, ref)
        if after and (ref in logged or (before and before.replica != after.replica)):
            found.append(Effect(ref, before, after))
    return found


def _snapshot(db: Store, ref: str) -> Snapshot | None:
    replica = replicas.read(db, ref)
    return Snapshot(memories.require(db, ref), replica) if replica else None


def _as_before(before: Snapshot, after: Snapshot) -> Replica:
    """The former memory as a later write. Its history only grows, since sync may have sent it."""
    was, now = before.memory, timeline.now_for(after.memory)
    former = replace(before.replica, reached=now)
    if was.standing != after.memory.standing:
        former = replace(former, standing_since=now)
    if len(former.spans) == len(after.replica.spans):
        return former
    versions, version = after.replica.versions, was.version
    if was.version != after.memory.version:
        versions, version = (*versions, Wording(was.text, was.author, now)), len(versions) + 1
    ended = [
        replace(span, valid_until=now, ended_by=was.ref)
        if span.valid_from <= now <= (span.valid_until or now)
        else span
        for span in after.replica.spans
    ]
    again = Period(version, now, was.valid_until and max(was.valid_until, now))
    return replace(former, versions=versions, spans=replicas.in_order([*ended, again]))
