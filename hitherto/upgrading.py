"""Applying to what is stored what a new version does better. Each part can be run again."""

from contextlib import suppress

from hitherto import redact
from hitherto.capture import transcripts
from hitherto.capture.intake import Intake
from hitherto.config import Config
from hitherto.memories import erasing
from hitherto.mirrors.vault import owner, publishing, writing
from hitherto.privacy import rewriting
from hitherto.store import (
    Store,
    backups,
    bookmarks,
    episodes,
    notes,
    projects,
    regrouping,
    sessions,
    state,
    tombstones,
)

AUTHOR = "upgrade"


def run(db: Store, settings: Config) -> None:
    """If a migration has asked for it."""
    if state.get(db, "upgrading"):
        _bring_projects_and_notes(db, settings)
        _redact_again(db, settings)
        state.put(db, "upgrading", "")


def _bring_projects_and_notes(db: Store, settings: Config) -> None:
    """Notes come before redaction, which must know the names that we gave them."""
    with db.writing():
        for project in projects.every(db):
            regrouping.by_remote(db, project.id)
        sessions.drop_digests(db)
        state.put(db, "safekeeping_due", "1")
    publishing.publish(db, settings, with_edits=True)
    if owner.claim(settings.vault):
        writing.follow_events(db, settings, list(notes.paths(db)))


def _redact_again(db: Store, settings: Config) -> None:
    """A secret that was removed where it was labelled is now only in its session's transcript."""
    intake = Intake(db, settings)
    for path in bookmarks.named(db):
        with suppress(OSError):
            if (last := bookmarks.bookmark(db, path)) and last.cursor:  # else it is in the backlog
                transcripts.read_news(intake, path, from_start=True)
    for session in sessions.find(db, with_log=True):
        with db.writing():
            _redact_session(db, session.id, session.name)
    with db.writing():
        erasing.apply_to_memories(db, redact.redact, None, AUTHOR)
    from hitherto.mirrors import export  # pydantic is slow to import

    for file in backups.exports():
        export.edit(file, tombstones.HiddenValues.of_sessions(db, None).clean)


def _redact_session(db: Store, row: int, name: str) -> None:
    found: redact.Found = {}
    for episode in episodes.of_session(db, row, with_retired=True):
        redact.redact(f"{episode.described}\n{episode.output}", found)
    tombstones.add_secrets(db, name, {v: mark for v, mark in found.items() if not v.isalpha()})
    hidden = tombstones.HiddenValues.of_session(db, name)
    rewriting.of_session(db, row, hidden.clean)
    if hidden:
        state.put(db, "revealed", "1", of=name)
