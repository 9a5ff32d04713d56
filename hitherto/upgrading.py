"""Applying to what is stored what a new version does better. Each part can be run again."""

from contextlib import suppress

from hitherto import redact
from hitherto.capture import transcripts
from hitherto.capture.intake import Intake
from hitherto.config import Config
from hitherto.memories import erasing
from hitherto.mirrors.vault import outward, owner, publishing
from hitherto.privacy import rewriting
from hitherto.store import backups, episodes, meta, projects, regrouping, safekeeping, tombstones
from hitherto.store import transcripts as progress
from hitherto.store.db import Store

AUTHOR = "upgrade"


def run(db: Store, settings: Config) -> None:
    """If a migration has asked for it."""
    if meta.get(db, "upgrading"):
        _bring_projects_and_notes(db, settings)
        _redact_again(db, settings)
        meta.put(db, "upgrading", "")


def _bring_projects_and_notes(db: Store, settings: Config) -> None:
    """Notes come before redaction, which must know the names that we gave them."""
    with db.writing():
        for (project,) in db.execute("SELECT id FROM projects").fetchall():
            regrouping.by_remote(db, project)
        db.execute("UPDATE sessions SET digest = NULL")
        projects.mark_stale(db, None)
        safekeeping.note_change(db)
    publishing.publish(db, settings, with_edits=True)
    if owner.claim(settings.vault):
        outward.follow_events(db, settings, db.column("SELECT ref FROM notes WHERE ref NOTNULL"))


def _redact_again(db: Store, settings: Config) -> None:
    """A secret that was removed where it was labelled is now only in its session's transcript."""
    intake = Intake(db, settings)
    for path in progress.named(db):
        with suppress(OSError):
            if progress.size(db, path):  # else it is in the backlog
                transcripts.read_news(intake, path, from_start=True)
    for row, name in db.execute("SELECT id, name FROM sessions").fetchall():
        with db.writing():
            _redact_session(db, row, name)
    with db.writing():
        erasing.apply_to_memories(db, redact.redact, None, AUTHOR)
    from hitherto.mirrors import export  # pydantic is slow to import

    for file in backups.exports():
        export.edit(file, tombstones.HiddenValues.of_sessions(db, None).clean)


def _redact_session(db: Store, row: int, name: str) -> None:
    found: redact.Found = {}
    for episode in episodes.of_session(db, row, with_retired=True):
        redact.redact(f"{episode.text}\n{episode.output}", found)
    tombstones.add_secrets(db, name, {v: mark for v, mark in found.items() if not v.isalpha()})
    hidden = tombstones.HiddenValues.of_session(db, name)
    rewriting.of_session(db, row, hidden.clean)
    if hidden:
        meta.put(db, f"{meta.REVEALED}{name}", "1")
