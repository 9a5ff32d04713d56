"""Recording a statement as a new memory, a new version, or the same thing said again.

This is a part of `write`, and nothing else calls it.
"""

from hitherto import clock
from hitherto.english import subjects
from hitherto.errors import HithertoError, VersionConflict
from hitherto.memories import conflicts, timeline
from hitherto.model import STATEMENTS, memory_ref
from hitherto.search import index
from hitherto.store import Store, events, links, memories, projects, purged_statements, versions
from hitherto.store.memories import Changes, Memory
from hitherto.store.versions import Version
from hitherto.system.checkout import Checkout
from hitherto.writes import Draft


def record(db: Store, draft: Draft) -> tuple[str, int, conflicts.Effects]:
    """Store a draft. Returns its memory's ref, its version, and what became of its rivals."""
    # The clock is read under the write lock, so that the later write is the later statement.
    known = _known(db, draft)
    if known and known.origin == "team" and draft.origin != "team":
        raise HithertoError(
            f"{known.ref} is the team's, so only its file in .hitherto/ can change it. "
            "Edit that, or remember a statement of your own."
        )
    now = max(timeline.now_for(known) if known else clock.now(), _after_any_purge(db, draft))
    time = draft.valid_from or now
    if clock.now() <= time < now:  # a fast clock's write lies beyond it, and must not win
        time = now
    ref = known.ref if known else draft.ref or memory_ref()
    memory_id = known.id if known else _create(db, ref, draft)
    same = _same_version(db, known, draft, time) if known else None
    version = same or versions.add(db, memory_id, draft.text, draft.author, now)
    if draft.detail:
        versions.set_detail(db, version, draft.detail)
    if known and known.project_id != draft.project:
        projects.mark_stale(db, known.project_id)  # which it leaves
    _describe(db, memories.require(db, ref), draft, time)
    memories.note_write(db, ref, now)
    index.refresh_memory(db, memory_id, version.id)
    if same and known and known.is_current and draft.ref and not draft.valid_from:
        effects = conflicts.Effects()  # only its fields have changed
    else:
        is_replaced = known and not same and known.valid_from <= time <= now
        effects = _begin_to_hold(db, ref, draft, version, time, known if is_replaced else None)
    for target in draft.supersedes:
        _supersede(db, ref, target, draft.valid_from)
        effects.add_superseded(target)
    if not known and effects.superseded:
        _inherit(db, ref, draft, memories.require(db, effects.superseded[0]))
    _attach(db, ref, draft, known, time)
    events.add(db, draft.project, f"memory.{_action(known, draft, bool(same))}", draft.author, ref)
    return ref, version.version, effects


def _begin_to_hold(
    db: Store, ref: str, draft: Draft, version: Version, time: str, replaced: Memory | None
) -> conflicts.Effects:
    """Begin a version's span, end the disputes of the text that it replaces, and face the rest."""
    memory, is_dated = memories.require(db, ref), bool(draft.valid_from)
    span = timeline.begin(db, memory, version.id, time)
    released = conflicts.release(db, replaced) if replaced else []
    stated = conflicts.Stated(memory, draft.text, span, time, is_dated, is_written_now=not is_dated)
    if draft.is_candidate:
        return conflicts.Effects(released=released)
    effects = conflicts.confront(db, stated)
    effects.similar = conflicts.alike(db, stated, effects)
    effects.released = released
    return effects


def _action(known: Memory | None, draft: Draft, is_same_text: bool) -> str:
    """What a draft did, for the event log."""
    if not known:
        return "created"
    if not is_same_text:
        return "revised"
    if draft.project != known.project_id:
        return "moved"
    if draft.pinned not in (None, known.pinned):
        return "pinned" if draft.pinned else "unpinned"
    return "restated"


def _create(db: Store, ref: str, draft: Draft) -> int:
    """Add a memory, linked to its subfolder: a part of a repository may have its own tools."""
    place = Checkout(draft.folder) if draft.folder else None
    memory_id = memories.create(db, ref, draft.origin, place.top if place else "")
    if place and place.folder != place.top:
        subfolder = place.folder.removeprefix(f"{place.top}/")
        links.add(db, ref, conflicts.WRITTEN_IN, f"file:{subfolder}/")
    return memory_id


def _after_any_purge(db: Store, draft: Draft) -> str:
    """A time just after the text's last purge, if any, so that it counts as said anew."""
    texts = {draft.text, draft.text.partition("\n")[0]}
    purged = max(purged_statements.purged_at(db, text, draft.project) for text in texts)
    return purged and clock.just_after(purged)


def _known(db: Store, draft: Draft) -> Memory | None:
    """The memory that the draft revises or says again."""
    named = memories.by_ref(db, draft.ref) or memories.by_key(db, draft.project, draft.key)
    if draft.expect_version is not None:
        latest = versions.of(db, named)[-1].version if named else 0
        if draft.expect_version != latest:
            name, text = draft.key or draft.ref or "", named.text if named else ""
            raise VersionConflict(name, draft.expect_version, latest, text)
    if named or draft.ref:
        return named
    twins = versions.twins(db, draft.project, draft.text)
    return next((twin for twin, _ in twins if _can_merge(twin, draft)), None)


def _can_merge(twin: Memory, draft: Draft) -> bool:
    """Whether a draft may restate a twin: not if both have keys, or only one is an artifact."""
    mixes_kinds = draft.kind and (draft.kind == "artifact") != (twin.kind == "artifact")
    return not mixes_kinds and not (draft.key and twin.key)


def _describe(db: Store, memory: Memory, draft: Draft, time: str) -> None:
    """Set what the draft says about the memory."""
    names = ("key", "kind", "importance", "pinned", "tags")
    given = {name: getattr(draft, name) for name in names if getattr(draft, name) is not None}
    changes: Changes = {"project_id": draft.project, "confidence": draft.confidence}
    if "overheard" in (memory.origin, draft.origin):  # any other origin stays, whoever edits it
        changes["origin"] = draft.origin
    if draft.importance is not None:
        changes["adjustment"] = 0
    if time >= memory.standing_since:  # said again since it was forgotten
        changes["standing"] = "candidate" if draft.is_candidate else ""
        changes["decided_by"] = draft.author
    if memory.expires and memory.expires <= time:  # or since it expired
        timeline.end_memory(db, memory, memory.expires, by=memory.ref)
        changes["expires"] = None
    if draft.expires is not None:
        changes["expires"] = draft.expires or None
    memories.update(db, memory.ref, **given, **changes)


def _same_version(db: Store, known: Memory, draft: Draft, time: str) -> Version | None:
    """The version that the draft says again. Going back to an old text now makes a new one."""
    # Whoever names the memory means every character; others only mean the statement.
    is_named = draft.ref or (draft.key and draft.key == known.key)
    form = str if is_named else versions.fingerprint
    for version in reversed(versions.of(db, known)):
        is_in_reach = version.version == known.version or time < known.valid_from
        if is_in_reach and form(version.text) == form(draft.text):
            return version
    return None


def _supersede(db: Store, ref: str, target: str, valid_from: str | None) -> None:
    if target == ref:
        raise HithertoError(f"That is what {ref} says already, and it cannot supersede itself.")
    if valid_from:
        timeline.end_memory(db, memories.require(db, target), valid_from, by=ref)
    else:
        timeline.end_now(db, memories.require(db, target), by=ref)
    links.add(db, ref, "supersedes", target)


def _inherit(db: Store, ref: str, draft: Draft, old: Memory) -> None:
    """Give a new memory the kind and the pin of the one it replaces, unless the draft sets them."""
    pinned = old.pinned if draft.pinned is None else draft.pinned
    kind = draft.kind or (old.kind if old.kind in STATEMENTS else "project")
    memories.update(db, ref, kind=kind, pinned=pinned)


def _attach(db: Store, ref: str, draft: Draft, known: Memory | None, time: str) -> None:
    """Link a memory to its evidence and, unless it is an insight, to its newest text's subjects."""
    for cited in draft.cites:
        links.add(db, ref, "cites", cited)
    if draft.kind == "insight" or (known and time < known.valid_from):
        return
    for relation, target in subjects.links(known.text) if known else ():
        links.remove(db, ref, relation, target)
    for relation, target in subjects.links(draft.text):
        links.add(db, ref, relation, target)
