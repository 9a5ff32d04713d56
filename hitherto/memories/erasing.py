"""Taking something out of all that is stored, and leaving the rest of each record."""

import json
from dataclasses import replace
from pathlib import Path

from hitherto import clock
from hitherto.english import about
from hitherto.memories.forgetting import Selection
from hitherto.memories.replicas import replica as replicas
from hitherto.memories.replicas.replica import Arrival, Replica
from hitherto.memories.write import write
from hitherto.privacy import rewriting
from hitherto.privacy.rewriting import Edit
from hitherto.redact import redact_header
from hitherto.store import events, memories, meta, projects, tombstones
from hitherto.store.db import Store
from hitherto.store.tombstones import HiddenValues, Tombstone
from hitherto.system import files

_IS_CHOSEN = "project_id IS ifnull(?, project_id)"


def holders(db: Store, edit: Edit, project: int | None) -> Selection:
    """The memories and episodes that the edit would change, in one project or everywhere."""
    changed = (rewriting.changed_episodes(db, row, edit) for row in _sessions(db, project))
    return Selection(
        [replica.ref for replica in _changed(db, _memories(db, project), edit)],
        [episode.ref for some in changed for episode in some],
    )


def erase(
    db: Store, value: Tombstone, project: int | None, author: str, stated_before: str = clock.NEVER
) -> None:
    """A string, known by its tombstone. A memory from after ``stated_before`` keeps it."""
    hide = HiddenValues([value]).hide
    with db.writing():
        tombstones.add_value(db, value)
        for session in _sessions(db, project):
            rewriting.of_session(db, session, hide)
        apply_to_memories(db, hide, project, author, stated_before)
        meta.put(db, meta.HAS_TRACES, "1")


def apply_to_memories(
    db: Store, edit: Edit, project: int | None, author: str, stated_before: str = clock.NEVER
) -> None:
    """And to posted events, and to what users added to notes."""
    before = db.total_changes
    changed = _changed(db, _memories(db, project), edit)
    _replace(db, [one for one in changed if one.versions[0].recorded <= stated_before], author)
    sql = f"SELECT id, type, author, text FROM events WHERE ref = '' AND {_IS_CHOSEN}"
    for number, *posted in db.execute(sql, (project,)).fetchall():
        if (edited := list(map(edit, posted))) != posted:
            sql = "UPDATE events SET type = ?, author = ?, text = ? WHERE id = ?"
            db.execute(sql, (*edited, number))
    if edit(tallies := meta.get(db, "tallies")) != tallies:
        meta.put(db, "tallies", "")
    _edit_notes(db, edit, project, author)
    if db.total_changes > before:
        projects.mark_stale(db, None)
        meta.put(db, meta.HAS_TRACES, "1")


def hide_revealed(db: Store, author: str) -> None:
    """Take sessions' newest secrets out of the memories that were written in them before."""
    sql = """
        SELECT source FROM links WHERE relation = 'cites' AND target IN (
            SELECT ref FROM episodes JOIN sessions s ON s.id = session_id WHERE name = ?1
            UNION SELECT 'session:' || ?1
        ) GROUP BY source
    """
    if meta.has_any(db, meta.REVEALED):
        with db.writing():
            for session in meta.take(db, meta.REVEALED):
                hide = HiddenValues.of_session(db, session).hide
                _replace(db, _changed(db, db.column(sql, session), hide), author)


def _replace(db: Store, edited: list[Replica], author: str) -> None:
    for replica in edited:
        holder = memories.by_key(db, replica.project, replica.key or "")
        key = None if holder and holder["ref"] != replica.ref else replica.key
        write(db, Arrival(replace(replica, key=key), author, says_nothing_new=True))


def _memories(db: Store, project: int | None) -> list[str]:
    return db.column(f"SELECT ref FROM memories WHERE {_IS_CHOSEN} ORDER BY id", project)


def _sessions(db: Store, project: int | None) -> list[int]:
    return [row[0] for row in db.execute(f"SELECT id FROM sessions WHERE {_IS_CHOSEN}", (project,))]


def _changed(db: Store, refs: list[str], edit: Edit) -> list[Replica]:
    stored = filter(None, (replicas.read(db, ref) for ref in refs))
    return [edited for replica in stored if (edited := _edited(replica, edit)) != replica]


def _edited(replica: Replica, edit: Edit) -> Replica:
    """A name that was read from the text goes with it, also one that was only a part of it."""
    versions = tuple(replace(version, text=edit(version.text)) for version in replica.versions)
    pairs = [(old.text, new.text) for old, new in zip(replica.versions, versions, strict=True)]
    gone = {
        ("about", name)
        for old, new in pairs
        if old != new
        for name in set(about.subjects(old)) - set(about.subjects(new))
    }
    links = tuple(link for link in replica.links if link not in gone)
    return replicas.described(replace(replica, versions=versions, links=links), edit)


def _edit_notes(db: Store, edit: Edit, project: int | None, author: str) -> None:
    """Have a note written again, and under another name if its own holds what is taken out."""
    sql = f"""
        SELECT ref, project_id, ifnull(header, '{{}}'), ifnull(path, '') FROM memories
        LEFT JOIN note_extras USING (ref) LEFT JOIN notes USING (ref) WHERE {_IS_CHOSEN}
    """
    for ref, scope, header, path in db.execute(sql, (project,)).fetchall():
        name = Path(path).stem
        is_in_name = any(edit(text) != text for text in (name, name.replace("-", " ")))
        written = ((path and files.read(Path(path))) or b"").decode(errors="replace")
        edited = json.dumps(redact_header(json.loads(header), edit))
        if edited != header or is_in_name or edit(written) != written:
            db.execute("REPLACE INTO note_extras (ref, header) VALUES (?, ?)", (ref, edited))
            db.execute("UPDATE notes SET is_named = is_named OR ? WHERE ref = ?", (is_in_name, ref))
            events.add(db, scope, "memory.revised", author, ref)
