"""The one function that changes memories, whichever surface or agent asks."""

from hitherto import clock
from hitherto.errors import HithertoError
from hitherto.memories import conflicts, drafts, statements, timeline
from hitherto.memories.replicas import placing
from hitherto.memories.replicas.replica import Arrival
from hitherto.store import Store, events, links, memories, team, versions
from hitherto.store.memories import Memory
from hitherto.writes import Draft, Link, Linking, Ruling, Weighing, Write, Written


def write(db: Store, change: Write | Arrival) -> Written:
    """Apply a change whole or not at all, log it, and settle every state that it touches."""
    if isinstance(change, Draft):
        change = drafts.cleaned(change)
    with db.writing():
        effects, version = conflicts.Effects(), 0
        if isinstance(change, Draft):
            ref, version, effects = statements.record(db, change)
            touched = list(dict.fromkeys(effects.superseded + effects.released))
        elif isinstance(change, Arrival):
            if not memories.by_ref(db, change.replica.ref):
                team.mark_unread(db)  # git may have brought its note first
            ref, touched = change.replica.ref, placing.place(db, change)
        elif isinstance(change, Ruling):
            ref, touched = _set_standing(db, change), []
        elif isinstance(change, Weighing):
            ref, touched = _weigh(db, change), []
        else:
            ref, touched = change.link.source, _link(db, change)
        were_current = [r for r in touched if memories.require(db, r).is_current]
        timeline.settle(db, [ref, *touched], change.author, logged=ref if version else "")
        memory = memories.require(db, ref)
        ended = [r for r in were_current if memories.require(db, r).state == "superseded"]
        state = _state_of(db, memory, version or memory.version)
    disputed = effects.disputed if state == "disputed" else []
    return Written(ref, version or memory.version, state, ended, disputed, effects.similar)


def _state_of(db: Store, memory: Memory, version: int) -> str:
    """A version's state, which is not its memory's if it is dated before or after the current."""
    if version == memory.version:
        return memory.state
    written = next(v for v in timeline.history(db, memory) if v.version == version)
    return "candidate" if written.valid_from > timeline.now_for(memory) else "superseded"


def _set_standing(db: Store, change: Ruling) -> str:
    memory = memories.require(db, change.ref)
    has_expired, now = (memory.expires or clock.NEVER) <= clock.now(), timeline.now_for(memory)
    memories.note_write(db, change.ref, now)
    is_renewed = has_expired and not change.standing and memory.origin != "team"  # its file decides
    expires = None if is_renewed else memory.expires
    memories.update(
        db,
        change.ref,
        standing=change.standing,
        standing_since=now,
        decided_by=change.author,
        expires=expires,
    )
    return change.ref


def _weigh(db: Store, change: Weighing) -> str:
    memory = memories.require(db, change.ref)
    importance = round(memory.given_importance + change.adjustment, 6)
    memories.update(db, change.ref, importance=importance, adjustment=change.adjustment)
    events.add(db, memory.project_id, "memory.weighed", change.author, change.ref)
    return change.ref


def _link(db: Store, change: Linking) -> list[str]:
    """Add or remove a link, and return the other memories that this touches."""
    link = change.link
    source, target = memories.require(db, link.source), memories.by_ref(db, link.target)
    touched = [link.target] if target else []
    apply = links.remove if change.remove else links.add
    if apply(db, link.source, link.relation, link.target):
        action = "memory.unlinked" if change.remove else "memory.linked"
        events.add(db, source.project_id, action, change.author, link.source)
    if link.relation == conflicts.COEXISTS and not change.remove:
        links.remove(db, link.source, "contradicts", link.target)
        links.remove(db, link.target, "contradicts", link.source)
    if link.relation not in ("supersedes", "contradicts"):
        return touched
    if not target:
        raise HithertoError(f"`{link.relation}` joins two memories, and {link.target} is none.")
    if change.remove:
        return touched + _part(db, link, target)
    if link.relation == "supersedes":
        if source.state == "superseded":
            raise HithertoError(f"{link.source} is superseded itself. Remember it again first.")
        timeline.end_now(db, target, by=link.source)
    return touched


def _part(db: Store, link: Link, target: Memory) -> list[str]:
    """Rule that two memories both hold. Returns the refs that a reopened one then supersedes."""
    links.add(db, link.source, conflicts.COEXISTS, link.target)
    ended = []
    for span in versions.spans(db, target.id) if link.relation == "supersedes" else ():
        if span.ended_by == link.source:
            versions.end_span(db, span, None, None)
            stated = conflicts.Stated(target, target.text, span.id, span.valid_from, is_dated=False)
            ended += conflicts.confront(db, stated).superseded
    return ended
