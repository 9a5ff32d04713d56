"""Bringing the vault and the views up to date with the store, and the store with the vault."""

from pathlib import Path

from hitherto.config import Config
from hitherto.hooks import running
from hitherto.mirrors.vault import owner, survey
from hitherto.store import Store, events, notes, safekeeping, state
from hitherto.views import pages, refresh


def publish(db: Store, config: Config, with_edits: bool = False, may_put_off: bool = False) -> None:
    """Update the notes and the views. Another store's vault is neither read nor written.

    The views may be put off only if they lack nothing but the latest episodes.
    """
    cursor = survey.cursor(db)
    safekeeping.save_if_due(db)
    if is_ours := owner.claim(config.vault):
        _mirror_notes(db, config, survey.take(db, config) if with_edits else survey.Survey([], []))
    refresh.digests(db)
    is_urgent = state.get(db, "stale") or state.get(db, "has_traces")
    if not may_put_off or is_urgent or events.last_id(db) != cursor:
        refresh.stale_projects(db, config, with_pages=is_ours)
    running.tell_the_launcher(db)


def show_sessions(db: Store, config: Config) -> None:
    """Have the vault list a session that has just begun, while the other views are put off."""
    if owner.claim(config.vault):
        refresh.session_pages(db, config)


def _mirror_notes(db: Store, config: Config, found: survey.Survey) -> None:
    if any(found) or events.last_id(db) != survey.cursor(db):
        from hitherto.mirrors.vault import reading, writing

        refs = reading.read_edits(db, found.changed) + writing.lost(db, config, found.unseen)
        writing.follow_events(db, config, refs)


def leave_old_vault(db: Store, config: Config) -> None:
    old = state.get(db, "vault")
    if old and old != str(config.vault):
        if owner.problem(Path(old)):  # its files are the other store's, so ours are written anew
            for path in notes.stamps(db):
                notes.drop(db, path)
            state.put(db, "vault_cursor", "0")
        else:
            pages.leave(Path(old))
            owner.release(Path(old))
    state.put(db, "vault", str(config.vault))
