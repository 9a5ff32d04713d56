"""The plan that installs or upgrades Hitherto."""

import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from hitherto.agents import news, timetable
from hitherto.installer import claude, codex, edits, extras, runtime, schedule
from hitherto.installer import receipt as receipts
from hitherto.installer.choices import Choices, configure, keep_key
from hitherto.installer.plan import Plan, Step
from hitherto.installer.receipt import Receipt

from hitherto import config, log
from hitherto.capture import backlog
from hitherto.errors import HithertoError
from hitherto.importers import followed
from hitherto.store import db as store
from hitherto.store import migrations, projects, transcripts
from hitherto.system import paths
from hitherto.system.paths import printable

SQLITE = (3, 35)


def command_link() -> Path:
    return Path.home() / ".local" / "bin" / "hitherto"


def plan(choices: Choices) -> Plan:
    """Read and check everything, and write nothing."""
    _check_machine()
    found, profile, receipt = Plan(), paths.claude(), receipts.load()
    receipt.profiles = sorted({*receipt.profiles, profile})
    receipt.cron = receipt.cron or not choices.no_cron
    receipt.extra = extras.needed(choices, receipt.extra)
    users_files = [
        _link(found, receipt),
        claude.add_hooks(profile, receipt),
        claude.add_server(receipt),
        claude.add_block(profile, receipt),
        *_codex(found, receipt),
        None if choices.no_cron else _schedule(found, receipt),
    ]
    if claude.hooks_are_disabled(profile):
        found.warnings.append('No hook runs until you remove "disableAllHooks" from settings.json.')
    saved = edits.File(receipts.path())
    # The receipt comes before the edits that it describes, so a killed install can be undone.
    own_files = [
        _make_home(),
        runtime.build(),
        extras.build(receipt.extra),
        runtime.write_launcher(extras.folder(receipt.extra)),
        keep_key(choices),
        configure(choices, found),
        edits.replacing("Note what uninstall must undo in {}", saved, receipt.dump()),
    ]
    for step in own_files + users_files:
        found.add(step)
    return found


def finish(changed: bool, imports: bool) -> None:
    """What follows a plan that went well, and needs no undoing."""
    paths.make_folder(paths.home("spool"))
    for hook in log.crashing_hooks() if changed else ():
        log.clear_crashes(hook)
    extra = extras.folder(receipts.load().extra)
    runtime.remove_others(extra)
    if extra:
        sys.path.append(str(extra))  # for the import that follows
    with store.connect() as db:
        for roots in paths.transcript_roots().values():
            backlog.follow(db, roots[0], since=time.time())
        followed.start(db, with_past=imports)
        timetable.start(db, config.load())
        if changed:  # a new version may word its views differently
            db.execute("UPDATE sessions SET digest = NULL")
            projects.mark_stale(db, None)
            transcripts.try_unread_again(db)
            news.forget_seen(db)


def _check_machine() -> None:
    with closing(sqlite3.connect(":memory:")) as db:
        has_search = db.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]
    if sqlite3.sqlite_version_info < SQLITE or not has_search:
        raise HithertoError(
            f"This Python has SQLite {sqlite3.sqlite_version}, but Hitherto needs 3.35 or later "
            "with FTS5. Install with a newer Python: PYTHON=/path/to/python3 ./install.sh"
        )
    config.load()
    if os.path.exists(paths.database()):
        with closing(sqlite3.connect(paths.database())) as db:
            migrations.pending(db)


def _make_home() -> Step | None:
    home = Path(paths.home())
    if home.is_dir():
        return None
    return Step(
        f"Create {printable(home)}, which only you can read",
        lambda: paths.make_folder(str(home)),
        lambda: edits.remove_if_empty([home, *home.glob("*")]),
    )


def _link(found: Plan, receipt: Receipt) -> Step | None:
    link = command_link()
    if os.path.lexists(link):
        if os.path.realpath(link) != os.path.realpath(paths.launcher()):
            found.warnings.append(
                f"{printable(link)} is taken; ours is {printable(paths.launcher())}."
            )
        return None
    if str(link.parent) not in os.get_exec_path() and not shutil.which("hitherto"):
        found.warnings.append(
            f"Add {printable(link.parent)} to your PATH to run `hitherto` by name."
        )
    edits.File(link).check_writable()
    new_folders = [folder for folder in link.parents if not folder.exists()]
    receipt.note_created(link.parent)

    def apply() -> None:
        paths.make_folder(str(link.parent))
        link.symlink_to(paths.launcher())

    def undo() -> None:
        link.unlink()
        edits.remove_if_empty(new_folders)

    return Step(f"Link the command {printable(link)}", apply, undo)


def _codex(found: Plan, receipt: Receipt) -> list[Step | None]:
    if not os.path.isdir(paths.codex()):
        return []
    receipt.codex = sorted({*receipt.codex, paths.codex()})
    steps = codex.additions(paths.codex(), receipt)
    if steps[0]:
        found.warnings.append(codex.APPROVAL)
    return steps


def _schedule(found: Plan, receipt: Receipt) -> Step | None:
    try:
        return schedule.add(receipt)
    except schedule.Unavailable as cause:
        found.warnings.append(
            f"Nothing is scheduled overnight, because {cause}. Capture and greetings work without "
            "cron; run `hitherto install` again once it works."
        )
        return None
