"""Taking something out of all that is stored, and leaving the rest of each record."""

from dataclasses import replace
from pathlib import Path

from hitherto.memories import about
from hitherto.memories.forgetting import Selection
from hitherto.memories.replicas import replica as replicas
from hitherto.memories.replicas.replica import Arrival, Replica
from hitherto.memories.write import write
from hitherto.privacy import rewriting
from hitherto.privacy.rewriting import Edit
from hitherto.store import events, meta, projects
from hitherto.store.db import Store

_IS_CHOSEN = "project_id IS ifnull(?, project_id)"


def holders(db: Store, edit: Edit, project: int | None) -> Selection:
    """The memories and episodes that the edit would change, in one project or everywhere."""
    changed = (rewriting.changed_episodes(db, row, edit) for row in _sessions(db, project))
    return Selection(
        [replica.ref for replica in _changed(db, _memories(db, project), edit)],
        [episode.ref for some in changed for episode in some],
    )


def apply(db: Store, edit: Edit, project: int | None, author: str) -> None:
    with db.writing():
        for session in _sessions(db, project):
            rewriting.of_session(db, session, edit)
        apply_to_memories(db, edit, project, author)


def apply_to_memories(db: Store, edit: Edit, project: int | None, author: str) -> None:
    """And to posted events, and to what users added to notes."""
    before = db.total_changes
    _replace(db, _changed(db, _memories(db, project), edit), author)
    sql = f"SELECT id, text FROM events WHERE text != '' AND {_IS_CHOSEN}"
    for number, text in db.execute(sql, (project,)).fetchall():
        if (edited := edit(text)) != text:
            db.execute("UPDATE events SET text = ? WHERE id = ?", (edited, number))
    _edit_notes(db, edit, project, author)
    if db.total_changes > before:
        projects.mark_stale(db, None)
        meta.put(db, meta.HAS_TRACES, "1")


def apply_to_written(db: Store, edit: Edit, session: str, author: str) -> None:
    """To the memories that were written in a session, or made of its episodes."""
    sql = """
        SELECT source FROM links WHERE relation = 'cites' AND target IN (
            SELECT ref FROM episodes JOIN sessions s ON s.id = session_id WHERE name = ?1
            UNION SELECT 'session:' || ?1
        ) GROUP BY source
    """
    _replace(db, _changed(db, db.column(sql, session), edit), author)


def _replace(db: Store, edited: list[Replica], author: str) -> None:
    everyone = frozenset(_memories(db, None) if edited else ())
    for replica in edited:
        write(db, Arrival(replica, author, seen=everyone))  # it says nothing new, so ends nothing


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
        if (edited := rewriting.in_json(header, edit)) != header or is_in_name:
            db.execute("REPLACE INTO note_extras (ref, header) VALUES (?, ?)", (ref, edited))
            db.execute("UPDATE notes SET is_named = is_named OR ? WHERE ref = ?", (is_in_name, ref))
            events.add(db, scope, "memory.revised", author, ref)
