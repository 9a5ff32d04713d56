"""Reading the backlog into the store and rendering the views. One worker runs at a time."""

import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

from hitherto import clock, config, locks, log, paths
from hitherto.agents import timetable
from hitherto.capture import backlog, off, shown, spool, transcripts
from hitherto.capture.intake import Intake
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.importers import followed
from hitherto.memories import timeline
from hitherto.mirrors.vault import inward, outward
from hitherto.search import semantic
from hitherto.store import db as store
from hitherto.store import greetings, meta, projects, salvage
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store
from hitherto.views import pages, refresh

DOING = "capture failed"


def main(
    folder: str = "", transcript: str = "", compacted_session: str = "", client: str = "claude"
) -> int:
    """The detached process that hooks start.

    Given a folder, it prepares that greeting first, then closes its output as the signal that
    the hook can go on.
    """
    try:
        with store.connect() as db:
            if folder:
                with db.hurrying():
                    _prepare_greeting(db, Checkout(folder), transcript, compacted_session, client)
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            drain(db, patience=0)
            shown.prune()
            with locks.held("embedding") as locked:  # its own, so that capture never waits for it
                if locked:
                    semantic.catch_up(db, config.load(), insist=False)
    except Exception as error:
        log.set_failure(DOING, _explained(error))
        return 1
    return 0


def drain(db: Store, patience: float = store.PATIENCE) -> None:
    """Catch up. What fails stays in the backlog, and is reported rather than raised."""
    try:
        # A hook that spools while we hold the lock finds it taken and leaves the work to us.
        # So look again after unlocking.
        for _ in range(20):
            with locks.held("worker", patience) as locked:
                if not locked or not _catch_up(db, backlog.everywhere, followed.catch_up):
                    return
            if not any(map(spool.read, spool.entries())):
                return
    except (OSError, sqlite3.DatabaseError) as error:
        log.set_failure(DOING, _explained(error))


def publish(db: Store, settings: Config, notes: list[str] | None = None) -> None:
    """Bring the vault and the views up to date with the store."""
    salvage.keep_tombstones(db)
    outward.follow_events(db, settings, notes or [])
    refresh.stale_projects(db, settings)


def _prepare_greeting(
    db: Store, checkout: Checkout, transcript: str, compacted: str, client: str
) -> None:
    def this_folder_first(db: Store) -> list[str]:
        behind = backlog.nearby(db, transcript)
        beside = [p for p in behind if paths.is_inside(p, os.path.dirname(transcript) or "/")]
        return behind if len(behind) < 10 else beside

    with locks.held("worker", store.PATIENCE) as locked:
        if not locked:
            return
        _catch_up(db, this_folder_first)
    if off.is_excluded(checkout, config.load().excluded_folders):
        return  # not even its name is stored
    with db.writing():
        project = projects.register(db, checkout)
        if db.number("SELECT stale FROM projects WHERE id = ?", project):
            refresh.refresh(db, project)
        lead = greetings.lead(db, project, checkout.branch, compacted)
        refresh.store_greeting(db, project, lead, client)


def _catch_up(
    db: Store, find: Callable[[Store], list[str]], *more: Callable[[Intake], None]
) -> bool:
    settings = config.load()  # only now: they may have changed while we waited for the lock
    _copy_settings(db, settings)
    _empty_spool(db)
    intake = Intake(db, settings, live=True)
    failure: Exception | None = None
    for path in find(db):
        try:
            transcripts.read_news(intake, path)
        except sqlite3.DatabaseError:
            raise  # the next transcript would fare no better
        except FileNotFoundError:
            continue
        except Exception as error:
            failure = error
    for work in more:
        work(Intake(db, settings, problems=intake.problems))
    for problem in intake.problems[:20]:
        log.write(f"skipped {problem}")
    timeline.lapse(db)
    publish(db, settings, inward.read_edits(db, settings) + outward.lost(db, settings))
    if failure:
        log.set_failure(DOING, failure)
    else:
        log.clear_failure()
    return not failure


def _copy_settings(db: Store, settings: Config) -> None:
    if (meta.get(db, "config"), meta.get(db, "vault")) == (settings.stamp, str(settings.vault)):
        return
    with db.writing():
        meta.put(db, "no_greeting", "" if settings.greeting else "1")
        meta.put(db, "no_hints", "" if settings.hints else "1")
        meta.put(db, "exclude", "\n".join(settings.excluded_folders))
        pages.leave_old_vault(db, settings)
        meta.put(db, "config", settings.stamp)
        projects.mark_stale(db, None)  # the vault may have moved
        timetable.note_next(db, settings)


def _empty_spool(db: Store) -> None:
    """Move the spool's paths into the store, where their sizes are watched from then on."""
    sql = """
        INSERT INTO transcripts (path, seen) VALUES (?, ?)
        ON CONFLICT (path) DO UPDATE SET seen = excluded.seen
    """
    for entry in map(Path, spool.entries()):
        if noted := spool.read(str(entry)):
            db.executemany(sql, [(path, clock.now()) for path in noted])
            entry.unlink(missing_ok=True)
        elif time.time() - entry.lstat().st_mtime > 5:  # else a hook may be writing it
            entry.replace(Path(paths.make_folder(paths.home("logs"))) / "unreadable-spool-entry")
            log.write(f"moved the unreadable spool entry {entry.name} here")


def _explained(error: Exception) -> Exception:
    return (
        HithertoError(store.explain(error)) if isinstance(error, sqlite3.DatabaseError) else error
    )
