"""Rebuilding a damaged or missing store. The work is done on a copy, which then takes its place."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from hitherto import clock, config, locks, log, paths, worker
from hitherto.agents import timetable, upkeep
from hitherto.api import access, damage
from hitherto.capture import backlog, transcripts
from hitherto.capture.intake import Intake
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.importers import followed
from hitherto.memories import forgetting
from hitherto.memories.forgetting import Selection
from hitherto.mirrors.vault import recovery
from hitherto.progress import Progress, silently
from hitherto.search import semantic
from hitherto.store import db as store
from hitherto.store import episodes, memories, meta, migrations, projects, salvage
from hitherto.store.backups import daily
from hitherto.store.db import Store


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
        if problem := damage.diagnose(roots):
            done = Repaired(True, problem, _name_to_keep())
            with _base(done) as db:
                _rebuild(db, settings, roots, done, progress)
                _put_in_place(db, done.kept)
            log.write(f"repaired the store: {problem}")
        elif not any(salvage.rows("SELECT 1 FROM meta WHERE key = 'repairing' AND value")):
            return done
    with access.connected() as db:
        worker.drain(db)
        semantic.catch_up(db, settings, insist=True)
        meta.put(db, "repairing", "")
    return done


@contextmanager
def _base(done: Repaired) -> Iterator[Store]:
    """The store itself if no record of it is damaged, else the newest sound backup, else none."""
    backups = list(map(str, daily()))
    own = [paths.database()] if any(salvage.rows("SELECT 1 FROM migrations")) else []
    was_lost = any(salvage.rows("SELECT 1 FROM meta WHERE key = 'lost'"))
    for path in backups + own if was_lost else own + backups:
        if db := damage.sound_copy(path, is_own=path in own):
            done.base = done.kept if path in own else path
            break
        if path in backups:
            done.warnings.append(f"{path} is damaged too, and was passed over.")
    else:
        db = store.scratch_copy(None)
        migrations.apply(db, migrations.pending(db))
        done.warnings.append(
            "There is no sound backup, so earlier versions of memories are missing, and so are "
            "sessions whose transcripts are gone. Import any export or other source again."
        )
    with db:
        yield db


def _rebuild(
    db: Store, settings: Config, roots: Sequence[str], done: Repaired, progress: Progress
) -> None:
    """The vault comes last, so that no source overwrites a note."""
    intake = Intake(db, settings)
    salvage.carry_over(db)
    for path in progress(_unread(db, roots), "Reading transcripts"):
        with suppress(FileNotFoundError, PermissionError):
            transcripts.read_news(intake, path)
    done.warnings += [
        f"Only the vault knows the project {name}. The next folder of that name gets its memories."
        for name in recovery.adopt_folders(db, settings)
    ]
    _follow(db, settings, roots)
    followed.catch_up(intake)
    _forget_again(db)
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
    noted = [str(row[0]) for row in salvage.rows("SELECT path FROM transcripts")]
    return backlog.behind(db, found + noted + db.column("SELECT path FROM transcripts"))


def _follow(db: Store, settings: Config, roots: Sequence[str]) -> None:
    if not roots:
        db.execute(backlog.UNFOLLOW)  # the backup may be from before an uninstall
        return
    for root in roots:
        backlog.follow(db, root, since=time.time() - 86_400)
    followed.start(db, with_past=followed.wants_past(db))
    timetable.start(db, settings)


def _forget_again(db: Store) -> None:
    """What the damaged store can still tell was forgotten, and its source has brought back."""
    said = [row[0] for row in salvage.rows("SELECT ref FROM episodes WHERE retired")]
    stated = [row[0] for row in salvage.rows("SELECT ref FROM memories WHERE standing = 'retired'")]
    going = Selection(
        [ref for ref in stated if (found := memories.by_ref(db, ref)) and not found["standing"]],
        [ref for ref in said if episodes.by_ref(db, ref) and not episodes.is_retired(db, ref)],
    )
    forgetting.retire(db, going, recovery.AUTHOR)


def _name_to_keep() -> str | None:
    """In backups/ and named like them, it stays within reach of a purge."""
    if not os.path.exists(paths.database()):
        return None
    name = paths.home("backups", f"hitherto-damaged-{clock.now()[:10]}")
    number = 1
    while os.path.exists(f"{name}-{number}.db"):
        number += 1
    return f"{name}-{number}.db"


def _put_in_place(db: Store, kept: str | None) -> None:
    draft = os.path.join(paths.make_folder(paths.home("backups")), "hitherto-repaired.db")
    try:
        for ending in ("", "-journal", "-wal", "-shm"):  # of a repair that was killed
            Path(draft + ending).unlink(missing_ok=True)
        os.close(paths.owner_only(draft, os.O_CREAT))
        db.execute("VACUUM INTO ?", (draft,))
        with store.connect_as_it_is(draft) as rebuilt:
            rebuilt.execute("PRAGMA journal_mode = WAL")
        for ending in ("", "-wal") if kept else ():
            with suppress(FileNotFoundError):
                shutil.copy(paths.database() + ending, f"{kept}{ending}")
        for ending in ("-wal", "-shm"):
            Path(paths.database() + ending).unlink(missing_ok=True)
        shutil.move(draft, paths.database())
    finally:
        Path(draft).unlink(missing_ok=True)
