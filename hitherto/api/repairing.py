"""Rebuilding a damaged or missing store. The work is done on a copy, which then takes its place."""

import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hitherto import clock, config, log
from hitherto.agents import timetable, upkeep
from hitherto.api import access
from hitherto.capture import backlog, transcripts
from hitherto.capture.intake import Intake
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.importers import followed
from hitherto.memories import forgetting
from hitherto.memories.forgetting import Selection
from hitherto.mirrors import restore
from hitherto.mirrors.vault import recovery
from hitherto.model import Progress, silently
from hitherto.repair import damage, mending, salvage
from hitherto.search import semantic
from hitherto.store import backups, episodes, meta, projects, safekeeping
from hitherto.store import db as store
from hitherto.store.db import Store
from hitherto.store.transcripts import named
from hitherto.system import locks, paths


@dataclass
class Repaired:
    repaired: bool
    problem: str = ""
    kept: str | None = None  # the damaged file
    base: str | None = None  # the file that it began from: a backup, or the kept one
    restored: list[str] = field(default_factory=list)  # memories that the vault had newer
    ended: list[str] = field(default_factory=list)  # those that had left the vault
    added: int = 0  # records read from transcripts and the followed sources
    warnings: list[str] = field(default_factory=list)


def repair(roots: Sequence[str] = (), progress: Progress = silently) -> Repaired:
    """``roots`` are the folders of transcripts that the installation follows, if there is one."""
    settings = config.load()
    with locks.held("worker", store.PATIENCE) as locked:
        if not locked:
            raise HithertoError("A capture or another repair is running. Try again when it ends.")
        done = Repaired(False)
        if not (
            roots
            or os.path.isdir(settings.vault)
            or backups.daily()
            or os.path.exists(paths.database())
        ):
            return done  # there never was a store
        if problem := damage.diagnose(roots):
            done = Repaired(True, problem, _name_to_keep())
            with _base(done, settings) as db:
                _rebuild(db, settings, roots, done, progress)
                _put_in_place(db, done.kept)
            log.write(f"repaired the store: {problem}")
        elif not damage.flag("repairing"):
            return done
    with access.maintained() as db:
        semantic.catch_up(db, settings, insist=True)
        meta.put(db, "repairing", "")
    return done


def _base(done: Repaired, settings: Config) -> Store:
    """The store itself if no record of it is damaged. Else what it still holds, and a backup."""
    own = damage.sound_copy(paths.database(), is_own=True) if done.kept else None
    was_begun_anew = damage.flag("lost")
    if own and not (was_begun_anew and (backup := _sound_backup(done))):
        done.base = done.kept
        return own
    if own and backup:
        with own:
            restore.sessions_from(Intake(backup, settings), own)
        return backup
    saved = salvage.read(paths.database())
    safekeeping.restore(saved.db)
    done.base = done.kept if saved.has_rows else None
    if saved.gaps and (backup := _sound_backup(done)):
        with backup:
            salvage.fill_gaps(saved, backup)
    elif lost := [table for table in ("episodes", "memories", "versions") if table in saved.gaps]:
        done.warnings.append(
            f"Some {' and '.join(lost)} could not be read, and there is no sound backup. Those "
            "that no transcript or note holds are missing. Import any export or other source again."
        )
    mending.after_salvage(saved)
    return saved.db


def _sound_backup(done: Repaired) -> Store | None:
    for path in map(str, [*backups.daily(), *backups.before_upgrades()]):
        if db := damage.sound_copy(path, is_own=False):
            done.base = path
            return db
        done.warnings.append(f"{path} is damaged too, and was passed over.")
    return None


def _rebuild(
    db: Store, settings: Config, roots: Sequence[str], done: Repaired, progress: Progress
) -> None:
    """The vault comes last, so that no source overwrites a note."""
    intake = Intake(db, settings)
    safekeeping.restore(db)
    for path in progress(_unread(db, roots), "Reading transcripts"):
        with suppress(FileNotFoundError, PermissionError):
            transcripts.read_news(intake, path)
    done.warnings += [
        f"Only the vault knows the project {name}. The next folder of that name gets its memories."
        for name in recovery.adopt_folders(db, settings)
    ]
    _follow(db, settings, roots)
    followed.catch_up(intake)
    back = [ref for ref in safekeeping.forgotten_episodes() if episodes.by_ref(db, ref)]
    going = Selection(episodes=[ref for ref in back if not episodes.is_retired(db, ref)])
    forgetting.retire(db, going, recovery.AUTHOR)
    done.restored, done.ended = recovery.catch_up(db, settings)
    done.added = intake.added
    db.execute("DELETE FROM runs WHERE error != '' AND agent = ?", (upkeep.NAME,))
    meta.put(db, "importing", "")
    meta.put(db, "repairing", "1")  # until the views are written, so that a second run finishes
    projects.mark_stale(db, None)


def _unread(db: Store, roots: Sequence[str]) -> list[str]:
    """After `--no-import`, only what is from since then."""
    usual = [root for found in paths.transcript_roots().values() for root in found]
    watched = backlog.followed(db)
    since = min(watched.values(), default=0) if not followed.wants_past(db) else 0
    found = [p for root in {*usual, *roots, *watched} for p in backlog.in_profile(root, since)]
    return backlog.behind(db, found + named(db))


def _follow(db: Store, settings: Config, roots: Sequence[str]) -> None:
    if not roots:
        db.execute(backlog.UNFOLLOW)  # the backup may be from before an uninstall
        return
    for root in roots:
        backlog.follow(db, root, since=time.time() - 86_400)
    followed.start(db, with_past=followed.wants_past(db))
    timetable.start(db, settings)


def _name_to_keep() -> str | None:
    if not os.path.exists(paths.database()):
        return None
    name = paths.home("backups", f"hitherto-damaged-{clock.now()[:10]}")
    number = 1
    while os.path.exists(f"{name}-{number}.db"):
        number += 1
    return f"{name}-{number}.db"


def _put_in_place(db: Store, kept: str | None) -> None:
    draft = backups.copy(db, ".hitherto-repaired.db")
    try:
        with store.connect_as_it_is(str(draft)) as rebuilt:
            rebuilt.execute("PRAGMA journal_mode = WAL")
        for ending in ("", "-wal") if kept else ():
            with suppress(FileNotFoundError):
                shutil.copy(paths.database() + ending, f"{kept}{ending}")
        for ending in ("-wal", "-shm"):
            Path(paths.database() + ending).unlink(missing_ok=True)
        shutil.move(draft, paths.database())
    finally:
        draft.unlink(missing_ok=True)
