"""The plan that takes Hitherto off the machine."""

import os
import shutil
import sqlite3
from pathlib import Path

from hitherto import config, paths
from hitherto.capture import backlog
from hitherto.installer import claude, edits, runtime, schedule
from hitherto.installer import receipt as receipts
from hitherto.installer.install import command_link
from hitherto.installer.plan import Plan, Step, shown
from hitherto.installer.receipt import Receipt
from hitherto.store import db as store
from hitherto.views import refresh

# Named closely, because HITHERTO_HOME may point at a folder that holds other things too.
PROGRAM = ("bin/hitherto", f"runtime/{runtime.NAMES}", "install.json")
DATA = (
    "hitherto.db*",
    "config.toml",
    "worker.lock",
    "migration.lock",
    "memory/global",
    "memory/projects",
    "spool/*.jsonl",
    "logs/hitherto.log*",
    "logs/failure",
    "logs/unreadable-spool-entry",
    "backups/hitherto*.db*",
)
FOLDERS = ("bin", "runtime", "memory", "spool", "logs", "backups")


def plan(purge: bool) -> Plan:
    found, receipt = Plan(), receipts.load()
    for profile in sorted({*receipt.profiles, paths.claude()}):
        for step in claude.removals(profile, receipt):
            found.add(step)
    found.add(_unschedule(found, receipt))
    found.add(_unlink())
    if _existing(PROGRAM):
        found.add(Step(f"Delete the program in {shown(paths.home())}", lambda: _remove(receipt)))
    if purge and _existing((*PROGRAM, "hitherto.db")):
        pages = _pages_elsewhere()
        found.add(Step(f"Erase all memory in {shown(paths.home())}", lambda: _erase(pages)))
        if os.path.exists(paths.home("off")):
            kept = shown(paths.home("off"))
            found.warnings.append(f"{kept} stays: it keeps private sessions out of a new install.")
    return found


def _unschedule(found: Plan, receipt: Receipt) -> Step | None:
    try:
        return schedule.remove(receipt)
    except schedule.Unavailable as cause:
        if schedule.Crontab.name in receipt.notes:
            found.warnings.append(f"Remove our block from the crontab yourself: {cause}.")
        return None


def _unlink() -> Step | None:
    link = command_link()
    if not link.is_symlink() or os.readlink(link) != paths.launcher():
        return None
    return Step(f"Remove {shown(link)}", link.unlink, lambda: link.symlink_to(paths.launcher()))


def _remove(receipt: Receipt) -> None:
    try:
        if db := store.connect_if_current(store.PATIENCE):
            with db:
                backlog.unfollow(db)
    except sqlite3.DatabaseError:
        pass  # a broken store is no reason to stay installed
    _delete(_existing(PROGRAM))
    edits.remove_if_empty([Path(path) for path in receipt.created if os.path.isabs(path)])


def _pages_elsewhere() -> list[Path]:
    """Our files in a vault that was moved among the user's own."""
    vault = config.load().vault
    names = (refresh.LAST_SESSION, refresh.SESSIONS)
    return [page for name in names for page in vault.glob(f"projects/*/{name}")]


def _erase(pages: list[Path]) -> None:
    _delete([*pages, *_existing(DATA)])
    edits.remove_if_empty([Path(paths.home()), *(f for page in pages for f in page.parents[:2])])


def _existing(patterns: tuple[str, ...]) -> list[Path]:
    return [path for pattern in patterns for path in Path(paths.home()).glob(pattern)]


def _delete(doomed: list[Path]) -> None:
    for path in doomed:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    edits.remove_if_empty([Path(paths.home(folder)) for folder in FOLDERS])
