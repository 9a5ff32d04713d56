"""The one function that changes memories, whichever surface or agent asks."""

import json
from sqlite3 import Row

from hitherto import clock
from hitherto.errors import HithertoError, VersionConflict
from hitherto.memories import about, drafts, rivals, timeline
from hitherto.model import CURRENT, Draft, Linking, Standing, Written, memory_ref
from hitherto.search import index
from hitherto.store import events, links, memories
from hitherto.store.db import Store


def write(db: Store, change: Draft | Standing | Linking) -> Written:
    """Apply a change whole or not at all, log it, and settle every state that it touches."""
    if isinstance(change, Draft):
        change = drafts.cleaned(change)
    with db.writing():
        outcome = rivals.Outcome()
        if isinstance(change, Draft):
            ref, outcome = _state(db, change)
            touched = outcome.superseded
        elif isinstance(change, Standing):
            ref, touched = _set_standing(db, change), []
        else:
            ref, touched = change.link.source, _link(db, change)
        were_current = [r for r in touched if memories.require(db, r)["state"] in CURRENT]
        timeline.settle(db, [ref, *touched], change.author)
        memory = memories.require(db, ref)
        ended = [r for r in were_current if memories.require(db, r)["state"] == "superseded"]
        disputed = outcome.disputed if memory["state"] == "disputed" else []
    return Written(ref, memory["version"], memory["state"], ended, disputed, outcome.similar)


def _state(db: Store, draft: Draft) -> tuple[str, rivals.Outcome]:
    # The clock is read under the write lock, so that the later write is the later statement.
    time = draft.valid_from or clock.now()
    known = _known(db, draft)
    ref = known["ref"] if known else _create(db, draft)
    memory = _describe(db, ref, draft)
    version_id = _same_version(db, known, draft, time) if known else 0
    action = "restated" if version_id else "revised" if known else "created"
    if not version_id:
        version_id = _add_version(db, memory["id"], draft)
    index.refresh_version(db, version_id)
    span = timeline.begin(db, version_id, time)
    for other in db.column("SELECT id FROM versions WHERE memory_id = ?", memory["id"]):
        if int(other) != version_id:
            timeline.end_version(db, int(other), time, by=ref)
            timeline.give_way(db, span, time, int(other), to=ref)
    outcome = rivals.confront(
        db, rivals.Stated(memory, draft.text, span, time, bool(draft.valid_from))
    )
    for target in draft.supersedes:
        _supersede(db, ref, target, time)
        outcome.superseded.append(target)
    outcome.superseded = list(dict.fromkeys(outcome.superseded))
    outcome.similar = [other for other in outcome.similar if other not in outcome.superseded]
    outcome.disputed = [other for other in outcome.disputed if other not in outcome.superseded]
    _attach(db, ref, draft, known, time)
    events.add(db, draft.project, f"memory.{action}", draft.author, ref)
    return ref, outcome


def _known(db: Store, draft: Draft) -> Row | None:
    """The memory that the draft revises or says again."""
    named = memories.by_ref(db, draft.ref) if draft.ref else None
    named = named or (memories.by_key(db, draft.project, draft.key) if draft.key else None)
    version = named["version"] if named else 0
    if draft.expect_version not in (None, version):
        name, text = draft.key or draft.ref or "", named["text"] if named else ""
        raise VersionConflict(name, draft.expect_version or 0, version, text)
    if named or draft.ref:
        return named
    sql = """
        SELECT m.* FROM versions v JOIN shown_memories m ON m.id = v.memory_id
        WHERE fingerprint = :fingerprint AND project_id IS :project
            AND (:key IS NULL OR key IS NULL)
            AND (m.kind = 'artifact') = (ifnull(:kind, m.kind) = 'artifact')
        ORDER BY v.version = m.version DESC, m.id
    """
    values = {"project": draft.project, "key": draft.key, "kind": draft.kind}
    row: Row | None = db.execute(
        sql, values | {"fingerprint": drafts.fingerprint(draft.text)}
    ).fetchone()
    return row


def _create(db: Store, draft: Draft) -> str:
    sql = "INSERT INTO memories (ref, project_id, kind) VALUES (?, ?, 'project') RETURNING ref"
    return db.text(sql, draft.ref or memory_ref(), draft.project)


def _describe(db: Store, ref: str, draft: Draft) -> Row:
    """Set what the draft says about the memory. Saying it again also ends its retirement."""
    sql = """
        UPDATE memories SET
            project_id = :project, key = ifnull(:key, key), kind = ifnull(:kind, kind),
            tags = ifnull(:tags, tags), importance = ifnull(:importance, importance),
            pinned = ifnull(:pinned, pinned),
            expires = nullif(ifnull(:expires, iif(expires > :now, expires, '')), ''),
            standing = iif(ifnull(:valid_from >= valid_from, 1), '', standing)
        WHERE ref = :memory RETURNING *
    """
    tags = None if draft.tags is None else json.dumps(draft.tags, ensure_ascii=False)
    values = vars(draft) | {"memory": ref, "tags": tags, "now": clock.now()}
    row: Row = db.execute(sql, values).fetchall()[0]
    return row


def _same_version(db: Store, known: Row, draft: Draft, time: str) -> int:
    """The version that the draft says again, or 0. Going back to an old text makes a new one."""
    # Whoever names the memory means every character; others only mean the statement.
    sql = """
        SELECT id FROM versions WHERE memory_id = ? AND iif(?, text = ?, fingerprint = ?)
            AND (version = ? OR ?) ORDER BY version DESC
    """
    is_named = draft.ref or (draft.key and draft.key == known["key"])
    values = (bool(is_named), draft.text, drafts.fingerprint(draft.text))
    return db.number(sql, known["id"], *values, known["version"], time < known["valid_from"])


def _add_version(db: Store, memory_id: int, draft: Draft) -> int:
    sql = """
        INSERT INTO versions (memory_id, version, author, recorded, fingerprint, text)
        SELECT ?, ifnull(max(version), 0) + 1, ?, ?, ?, ? FROM versions WHERE memory_id = ?
        RETURNING id
    """
    values = (draft.author, clock.now(), drafts.fingerprint(draft.text), draft.text)
    return db.number(sql, memory_id, *values, memory_id)


def _attach(db: Store, ref: str, draft: Draft, known: Row | None, time: str) -> None:
    """Link the memory to its evidence, and to what its newest text is about."""
    for cited in draft.cites:
        links.add(db, ref, "cites", cited)
    if known and time < known["valid_from"]:
        return
    for subject in about.subjects(known["text"]) if known else ():
        links.remove(db, ref, "about", subject)
    for subject in about.subjects(draft.text):
        links.add(db, ref, "about", subject)


def _supersede(db: Store, ref: str, target: str, time: str) -> None:
    if target == ref:
        raise HithertoError(f"That is what {ref} says already, and it cannot supersede itself.")
    timeline.end_memory(db, memories.require(db, target)["id"], time, by=ref)
    links.add(db, ref, "supersedes", target)


def _set_standing(db: Store, change: Standing) -> str:
    """Taking a retirement back also takes back an expiry that has passed."""
    sql = """
        UPDATE memories SET standing = ?, expires = iif(? = '' AND expires <= ?, NULL, expires)
        WHERE id = ?
    """
    memory = memories.require(db, change.ref)
    db.execute(sql, (change.standing, change.standing, clock.now(), memory["id"]))
    return change.ref


def _link(db: Store, change: Linking) -> list[str]:
    """Returns the other memory, if the link ends at one."""
    link = change.link
    source, target = memories.require(db, link.source), memories.by_ref(db, link.target)
    if link.relation in ("supersedes", "contradicts") and not target:
        raise HithertoError(f"`{link.relation}` joins two memories, and {link.target} is none.")
    changed = (links.remove if change.remove else links.add)(db, *vars(link).values())
    if target and link.relation == "supersedes":
        if change.remove:
            timeline.reopen(db, target["id"], ended_by=link.source)
        else:
            timeline.end_memory(db, target["id"], clock.now(), by=link.source)
    if changed:
        action = "memory.unlinked" if change.remove else "memory.linked"
        events.add(db, source["project_id"], action, change.author, link.source)
    return [link.target] if target else []
