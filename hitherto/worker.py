"""Reading the backlog into the store and rendering the views. One worker runs at a time.

Every command catches up first, and mostly finds nothing to do. So each step begins with a cheap
test, and imports the modules that do its work only if that is due.
"""

import ast
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hitherto import clock, config, log
from hitherto.agents import hearing, timetable
from hitherto.capture import backlog
from hitherto.capture.backlog import Roots
from hitherto.capture.intake import Intake
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.hooks import prepared
from hitherto.importers import live_sources
from hitherto.mirrors.team import following
from hitherto.mirrors.vault import publishing
from hitherto.privacy.policy import Policy
from hitherto.redact import redact_all
from hitherto.store import Store, bookmarks, injections, memories, projects, sessions, state
from hitherto.store import db as store
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.injections import Offer
from hitherto.system import files, locks, paths, spawn

DOING = "capture failed"


def drain(db: Store) -> None:
    """Catch up, with all the patience that the store has. No failure of the disk is raised."""
    try:
        catch_up(db, store.PATIENCE)
    except (OSError, sqlite3.DatabaseError) as error:
        report(error)


def catch_up(db: Store, patience: float, is_mid_session: bool = False) -> None:
    """Read the backlog, update the views, and then have outdated transcripts read again.

    What fails stays in the backlog, and is reported rather than raised.
    """
    find = backlog.of_running_sessions if is_mid_session else backlog.everywhere
    try:
        # A hook that spools while we hold the lock finds it taken and leaves the work to us.
        # So look again after unlocking.
        for _ in range(20):
            with locks.held("worker", patience) as locked:
                if not locked or not one_pass(
                    db, find, live_sources.catch_up, may_put_off=is_mid_session
                ):
                    return
                _remove_traces(db)
            if not any(map(backlog.spooled, backlog.spool_entries())):
                break
    except (OSError, sqlite3.DatabaseError) as error:
        report(error)
        return
    _start_rereading(db)


def _remove_traces(db: Store) -> None:
    if state.get(db, "has_traces"):
        from hitherto.memories import erasing

        with suppress(sqlite3.OperationalError):  # the store is busy, and there is no hurry
            erasing.remove_traces(db)


def _start_rereading(db: Store) -> None:
    """Start reading old transcripts again, if a reader has changed or a run was cut short."""
    outdated = bookmarks.outdated(db, backlog.reader_versions(), clock.now())
    if outdated or state.get(db, "rereading"):
        with locks.held("rereading") as is_idle:
            if is_idle:
                spawn.start(job="hitherto.rereading:main")


def follow(db: Store, roots: Roots, since: float, with_past: bool) -> None:
    """From now on watch these transcripts and the other sources, and run the agents on time."""
    backlog.follow(db, roots, since)
    live_sources.start(db, with_past)
    timetable.start(db, config.load())


def one_pass(
    db: Store,
    find: Callable[[Store], list[str]],
    *more: Callable[[Intake], None],
    may_put_off: bool = False,
) -> bool:
    settings = config.load()  # only now: they may have changed while we waited for the lock
    _copy_settings(db, settings)
    intake = Intake(db, settings, live=True)
    _store_deliveries(db)
    unwatched = _empty_spool(db, intake.policy)
    behind = backlog.behind(db, unwatched) + find(db)
    known = sessions.count(db) if may_put_off else 0
    failure = _read(intake, behind) if behind else None
    has_new_session = may_put_off and sessions.count(db) != known
    for work in more:
        work(Intake(db, settings, problems=intake.problems))
    for problem in intake.problems[:20]:
        log.write(f"skipped {problem}")
    following.catch_up(db, intake.policy)
    if memories.out_of_date(db, clock.now()):
        from hitherto.memories import timeline

        timeline.lapse(db)
    if state.get(db, "upgrading") or state.every(db, "doubted"):
        from hitherto import upgrading

        upgrading.run(db, settings)
    if state.every(db, "revealed"):
        from hitherto.memories import erasing

        erasing.hide_revealed(db, "capture")
    hearing.catch_up(db, settings)
    publishing.publish(db, settings, with_edits=True, may_put_off=may_put_off)
    if has_new_session:
        publishing.show_sessions(db, settings)
    if failure:
        log.set_failure(DOING, failure)
    else:
        log.clear_failure()
    return not failure


def _read(intake: Intake, behind: list[str]) -> Exception | None:
    """Read each transcript, whatever becomes of the others. Returns the last failure."""
    from hitherto.capture import transcripts

    failure = None
    for path in dict.fromkeys(behind):
        try:
            transcripts.read_news(intake, path)
        except sqlite3.DatabaseError:
            raise  # the next transcript would fare no better
        except FileNotFoundError:
            continue
        except Exception as error:
            failure = error
    return failure


def _copy_settings(db: Store, settings: Config) -> None:
    if (state.get(db, "config"), state.get(db, "vault")) == (settings.stamp, str(settings.vault)):
        return
    prepared.drop_all()  # one may name a folder that is now excluded
    with db.writing():
        state.put(db, "no_greeting", "" if settings.greeting else "1")
        state.put(db, "no_hints", "" if settings.hints else "1")
        state.put(db, "exclude", "\n".join(settings.excluded_folders))
        Policy(db).leave_excluded_clones()
        _unname_excluded(db, Policy(db))
        publishing.leave_old_vault(db, settings)
        state.put(db, "config", settings.stamp)
        projects.mark_stale(db, None)  # the vault may have moved
        timetable.note_next(db, settings)


def _unname_excluded(db: Store, policy: Policy) -> None:
    """Delete the bookmarks' names and the empty projects that give away an excluded folder."""
    for path in backlog.telling(policy, bookmarks.named(db) + bookmarks.imported(db)):
        bookmarks.unname(db, path)
    for project in policy.excluded_projects():
        projects.delete_if_empty(db, project)


def _empty_spool(db: Store, policy: Policy) -> list[str]:
    """Have the spool's paths watched from now on. Returns those that may not be stored yet."""
    unwatched: list[str] = []
    for entry in map(Path, backlog.spool_entries()):
        if noted := backlog.spooled(str(entry)):
            unwatched += backlog.telling(policy, noted)
            for path in set(noted) - set(unwatched):
                bookmarks.watch(db, path)
            files.delete(entry)
        elif time.time() - entry.lstat().st_mtime > 5:  # else a hook may be writing it
            entry.replace(Path(paths.make_folder(paths.home("logs"))) / "unreadable-spool-entry")
            log.write(f"moved the unreadable spool entry {entry.name} here")
    return unwatched


def _store_deliveries(db: Store) -> None:
    for path in sorted(entry.path for entry in paths.listed(paths.home("sent"))):
        with suppress(SyntaxError, ValueError), db.writing():  # a hook is still writing it
            delivery, offers = ast.literal_eval(paths.text_of(path))
            hide = HiddenValues.of(db, int(delivery["project_id"])).hide
            for ref, text, reason in offers:
                injections.add(db, redact_all(delivery, hide), Offer(ref, hide(text), hide(reason)))
            files.delete(path)


def report(error: Exception) -> None:
    """Have the log, `status` and the next greeting tell that capture failed."""
    if isinstance(error, sqlite3.DatabaseError):
        error = HithertoError(store.explain(error))
    log.set_failure(DOING, error)
