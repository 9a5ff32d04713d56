"""The sources that are kept current once Hitherto is installed: auto memory, and git's log.

This runs before every command, so it only compares times, and loads a reader when one differs.
"""

import os
from pathlib import Path

from hitherto import clock
from hitherto.capture import backlog
from hitherto.capture.intake import Intake
from hitherto.model import checksum
from hitherto.store import meta, safekeeping
from hitherto.store.db import Store
from hitherto.system import files, git

_ALWAYS = "0"


def start(db: Store, with_past: bool) -> None:
    since = meta.get(db, meta.SOURCES_SINCE)
    if with_past and since != _ALWAYS:
        db.execute("DELETE FROM meta WHERE key GLOB 'stamp:*'")
    meta.put(db, meta.SOURCES_SINCE, _ALWAYS if with_past else since or clock.now())
    if meta.get(db, meta.SOURCES_SINCE) != since:
        safekeeping.note_change(db)


def wants_past(db: Store) -> bool:
    return meta.get(db, meta.SOURCES_SINCE) in ("", _ALWAYS)


def catch_up(intake: Intake) -> None:
    db = intake.db
    roots, since = backlog.followed(db), meta.get(db, meta.SOURCES_SINCE)
    for root in roots:
        if root.endswith("/projects"):
            _notes(intake, os.path.dirname(root), since)
    if roots:
        _histories(intake, since)


def _notes(intake: Intake, profile: str, since: str) -> None:
    from hitherto.importers.notes import auto_memory

    for folder in auto_memory.find([], profile):
        with intake.noting_problems(folder):
            notes = sorted(path for path in folder.glob("*.[mM][dD]") if path.is_file())
            stamp = f"{files.stamp([folder, *notes])} {since} {intake.settings.exclude}"
            if meta.get(intake.db, _stamp_key(folder)) != stamp:
                _read_notes(intake, folder, notes, since)
                meta.put(intake.db, _stamp_key(folder), stamp)


def _histories(intake: Intake, since: str) -> None:
    db = intake.db
    sql = """
        SELECT id, folder, (
            SELECT count(*) FROM sessions WHERE project_id = p.id AND client != 'git'
        ) FROM projects p
    """
    for project, folder, sessions in db.execute(sql).fetchall():
        repository = Path(folder, ".git")
        stamp = f"{git.stamp(folder)} {since} {sessions}"
        if (
            os.path.exists(repository)
            and meta.get(db, _stamp_key(repository)) != stamp
            and intake.policy.allows_project(project)
        ):
            from hitherto.importers import commits

            commits.read(intake, project, since)
            meta.put(db, _stamp_key(repository), stamp)


def _read_notes(intake: Intake, folder: Path, listed: list[Path], since: str) -> None:
    from hitherto.importers.admission import Admission
    from hitherto.importers.item import Item, Skipped
    from hitherto.importers.notes import auto_memory, memory_machine

    reader = memory_machine if memory_machine.recognises(folder / "any.md") else auto_memory
    admission, found = Admission(intake, reader.NAME), list(reader.read(listed))
    notes = [one for one in found if isinstance(one, Item)]
    admission.take(one for one in found if not isinstance(one, Item) or one.time >= since)
    unread = [one.file for one in found if isinstance(one, Skipped) and one.file]
    if notes and admission.is_excluded(notes[0].project):
        return
    if not listed or (unread and not notes):
        return  # a whole folder does not go stale, and neither does an unreadable note
    names = [*(note.id for note in notes), *map(auto_memory.item_id, unread)]
    present = {admission.ref(name, admission.scope(notes[0].project)) for name in names}
    before = set(meta.get(intake.db, f"notes:{folder}").split())
    present |= before.intersection(admission.refs.values())  # under another file's name
    admission.withdraw(before - present)
    meta.put(intake.db, f"notes:{folder}", " ".join(sorted(present)))


def _stamp_key(folder: Path) -> str:
    """By a hash, since the folder may be named after an excluded one."""
    return f"stamp:{checksum(str(folder))}"
