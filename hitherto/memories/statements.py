"""Recording a statement as a new memory, a new version, or the same thing said again.

This is a part of `write`, and nothing else calls it.
"""

import json
from sqlite3 import Row

from hitherto import clock
from hitherto.english import about
from hitherto.errors import HithertoError, VersionConflict
from hitherto.memories import drafts, rivals, timeline
from hitherto.model import CURRENT, Draft, memory_ref
from hitherto.search import index
from hitherto.store import events, links, memories, tombstones
from hitherto.store.db import Store


def record(db: Store, draft: Draft) -> tuple[str, int, rivals.Outcome]:
    """Returns the memory's ref, the version that holds the text, and what became of its rivals."""
    # The clock is read under the write lock, so that the later write is the later statement.
    known = _known(db, draft)
    now = timeline.now_for(known) if known else clock.now()
    now = max(now, _after_any_purge(db, draft))
    time = draft.valid_from or now
    if clock.now() <= time < now:  # a fast clock's write lies beyond it, and must not win
        time = now
    memory = _describe(db, known or _create(db, draft), draft, time)
    ref, outcome = memory["ref"], rivals.Outcome()
    same = _same_version(db, known, draft, time) if known else None
    version_id, version = same or _add_version(db, memory["id"], draft, now)
    timeline.note_write(db, ref, now)
    index.refresh_version(db, version_id)
    only_describes = (
        same and known and known["state"] in CURRENT and draft.ref and not draft.valid_from
    )
    if not only_describes:
        span = timeline.begin(db, memory, version_id, time)
        is_dated = bool(draft.valid_from)
        stated = rivals.Stated(
            memory, draft.text, span, time, is_dated, is_written_now=not is_dated
        )
        is_replaced = known and not same and known["valid_from"] <= time <= now
        released = rivals.release(db, known) if known and is_replaced else []
        outcome = outcome if draft.is_candidate else rivals.confront(db, stated)
        outcome.released = released
    for target in draft.supersedes:
        _supersede(db, ref, target, draft.valid_from)
        outcome.add_superseded(target)
    if not known:
        _inherit(db, ref, draft, outcome.superseded)
    _attach(db, ref, draft, known, time)
    action = "restated" if same else "revised" if known else "created"
    events.add(db, draft.project, f"memory.{action}", draft.author, ref)
    return ref, version, outcome


def _after_any_purge(db: Store, draft: Draft) -> str:
    """What is said anew counts as later than its purge, whichever clock timed that."""
    texts = {draft.text, draft.text.partition("\n")[0]}
    purged = max(tombstones.purged_at(db, text, draft.project) for text in texts)
    return purged and clock.just_after(purged)


def _known(db: Store, draft: Draft) -> Row | None:
    """The memory that the draft revises or says again."""
    named = memories.by_ref(db, draft.ref) if draft.ref else None
    named = named or (memories.by_key(db, draft.project, draft.key) if draft.key else None)
    sql = "SELECT max(version) FROM versions WHERE memory_id = ?"
    latest = db.number(sql, named["id"]) if named else 0
    if draft.expect_version is not None and draft.expect_version != latest:
        name, text = draft.key or draft.ref or "", named["text"] if named else ""
        raise VersionConflict(name, draft.expect_version, latest, text)
    if named or draft.ref:
        return named
    sql = """
        SELECT m.* FROM versions v JOIN shown_memories m ON m.id = v.memory_id
        WHERE fingerprint = ? AND project_id IS ? ORDER BY v.version = m.version DESC, m.id
    """
    twins = db.execute(sql, (drafts.fingerprint(draft.text), draft.project))
    return next((twin for twin in twins if _can_merge(twin, draft)), None)


def _can_merge(twin: Row, draft: Draft) -> bool:
    """Each key stays a memory of its own, and a work product is no statement."""
    mixes_kinds = draft.kind and (draft.kind == "artifact") != (twin["kind"] == "artifact")
    return not mixes_kinds and not (draft.key and twin["key"])


def _create(db: Store, draft: Draft) -> Row:
    sql = """
        INSERT INTO memories (ref, project_id, folder, kind) VALUES (?, ?, ?, 'project') RETURNING *
    """
    row: Row = db.execute(sql, (draft.ref or memory_ref(), draft.project, draft.folder)).fetchall()[
        0
    ]
    return row


def _describe(db: Store, memory: Row, draft: Draft, time: str) -> Row:
    """Set what the draft says about the memory."""
    given = {name: getattr(draft, name) for name in ("key", "kind", "importance", "pinned")}
    values = {name: value for name, value in given.items() if value is not None}
    values.update(project_id=draft.project, confidence=draft.confidence)
    if draft.importance is not None:
        values["adjustment"] = 0
    if draft.tags is not None:
        values["tags"] = json.dumps(draft.tags, ensure_ascii=False)
    if time >= memory["standing_since"]:  # said again since it was forgotten
        values.update(standing="candidate" * draft.is_candidate, decided_by=draft.author)
    if memory["expires"] and memory["expires"] <= time:  # or since it expired
        timeline.end_memory(db, memory["id"], memory["expires"], by=memory["ref"])
        values["expires"] = None
    if draft.expires is not None:
        values["expires"] = draft.expires or None
    sql = f"UPDATE memories SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?"
    row: Row = db.execute(f"{sql} RETURNING *", (*values.values(), memory["id"])).fetchall()[0]
    return row


def _same_version(db: Store, known: Row, draft: Draft, time: str) -> tuple[int, int] | None:
    """The version that the draft says again. Going back to an old text now makes a new one."""
    sql = "SELECT * FROM versions WHERE memory_id = ? AND fingerprint = ? ORDER BY version DESC"
    # Whoever names the memory means every character; others only mean the statement.
    is_named = draft.ref or (draft.key and draft.key == known["key"])
    for version in db.execute(sql, (known["id"], drafts.fingerprint(draft.text))):
        is_in_reach = version["version"] == known["version"] or time < known["valid_from"]
        if is_in_reach and (version["text"] == draft.text or not is_named):
            return version["id"], version["version"]
    return None


def _add_version(db: Store, memory_id: int, draft: Draft, now: str) -> tuple[int, int]:
    sql = """
        INSERT INTO versions (memory_id, version, author, recorded, fingerprint, text)
        SELECT ?, ifnull(max(version), 0) + 1, ?, ?, ?, ? FROM versions WHERE memory_id = ?
        RETURNING id, version
    """
    values = (draft.author, now, drafts.fingerprint(draft.text), draft.text)
    version_id, version = db.execute(sql, (memory_id, *values, memory_id)).fetchall()[0]
    return version_id, version


def _supersede(db: Store, ref: str, target: str, valid_from: str | None) -> None:
    if target == ref:
        raise HithertoError(f"That is what {ref} says already, and it cannot supersede itself.")
    if valid_from:
        timeline.end_memory(db, memories.require(db, target)["id"], valid_from, by=ref)
    else:
        timeline.end_now(db, memories.require(db, target), by=ref)
    links.add(db, ref, "supersedes", target)


def _inherit(db: Store, ref: str, draft: Draft, superseded: list[str]) -> None:
    """What replaces a pinned decision is one too, unless its author says otherwise."""
    for old in (memories.require(db, other) for other in superseded[:1]):
        pinned = old["pinned"] if draft.pinned is None else draft.pinned
        kind = draft.kind or ("project" if old["kind"] in rivals.NEVER_IN_CONFLICT else old["kind"])
        db.execute("UPDATE memories SET kind = ?, pinned = ? WHERE ref = ?", (kind, pinned, ref))


def _attach(db: Store, ref: str, draft: Draft, known: Row | None, time: str) -> None:
    """Link it to its evidence, and to what its newest text is about. An insight only reports."""
    for cited in draft.cites:
        links.add(db, ref, "cites", cited)
    if draft.kind == "insight" or (known and time < known["valid_from"]):
        return
    for subject in about.subjects(known["text"]) if known else ():
        links.remove(db, ref, "about", subject)
    for subject in about.subjects(draft.text):
        links.add(db, ref, "about", subject)
