"""The plan that installs or upgrades Hitherto."""

import os
import sys
import time
from pathlib import Path

from hitherto import clients, config, log, worker
from hitherto.clients import Client
from hitherto.errors import HithertoError
from hitherto.installer import edits, parts, runtime, schedule
from hitherto.installer import receipt as receipts
from hitherto.installer.choices import Choices, configure, keep_key
from hitherto.installer.plan import Plan, Step
from hitherto.installer.receipt import Receipt
from hitherto.store import bookmarks, migrations, sessions, state
from hitherto.store import db as store
from hitherto.system import launcher, paths, programs
from hitherto.system.paths import printable


def is_wanted(client: Client) -> bool:
    return client.name == clients.USUAL or os.path.isdir(client.home())


def plan(choices: Choices) -> Plan:
    """Read and check everything, and write nothing."""
    migrations.check_file()
    config.load()
    found, receipt = Plan(), receipts.load()
    receipt.cron = receipt.cron or not choices.no_cron
    receipt.extra = runtime.needed_extra(choices, receipt.extra)
    users_files = [_link(found, receipt)]
    users_files += _set_up_clients(found, receipt)
    users_files += [] if choices.no_cron else [_schedule(found, receipt)]
    saved = edits.File(receipts.path())
    # The receipt comes before the edits that it describes, so a killed install can be undone.
    own_files = [
        _make_home(),
        runtime.build(),
        runtime.build_extra(receipt.extra),
        runtime.write_launcher(runtime.extra_folder(receipt.extra)),
        runtime.write_program(),
        keep_key(choices),
        configure(choices, found),
        edits.replacing("Note what uninstall must undo in {}", saved, receipt.dump()),
    ]
    found.add(*own_files, *users_files)
    return found


def finish(changed: bool, imports: bool) -> None:
    """What follows a plan that went well, and needs no undoing."""
    paths.make_folder(paths.home("spool"))
    for hook in log.crashing_hooks() if changed else ():
        log.clear_crashes(hook)
    extra = runtime.extra_folder(receipts.load().extra)
    runtime.remove_others(extra)
    if extra:
        sys.path.append(str(extra))  # for the import that follows
    with store.connect() as db:
        worker.follow(db, receipts.load().roots, time.time(), with_past=imports)
        if changed:  # a new version may find more in the same history, and word it differently
            sessions.drop_digests(db)
            bookmarks.try_unknown_again(db)
            state.drop_every(db, "seen")


def _set_up_clients(found: Plan, receipt: Receipt) -> list[Step | None]:
    """The steps for each client. One with a broken file is left out, unless that leaves none."""
    steps, failures = [], []
    wanted = list(filter(is_wanted, clients.every()))
    for client in wanted:
        home, created = client.home(), receipt.created
        try:
            own = [parts.add(part, receipt) for part in client.parts(home)]
        except (HithertoError, OSError) as error:
            receipt.created = created
            failures.append(f"{client.title} cannot be set up. {error}")
            continue
        receipt.homes[client.name] = sorted({*receipt.homes.get(client.name, ()), home})
        steps += own
        reminder = client.reminder(home) if own[0] else ""  # if its hooks change
        found.warnings += filter(None, [client.obstacle(home), reminder])
    if len(failures) == len(wanted):
        raise HithertoError(" ".join(failures))
    found.warnings += failures
    return steps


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
    link = launcher.command()
    if launcher.has_command():
        return None
    if launcher.owns_command():
        return Step(f"Renew the command {printable(link)}", launcher.add_command)
    if os.path.lexists(link):
        found.warnings.append(f"{printable(link)} is taken; ours is {printable(paths.launcher())}.")
        return None
    if str(link.parent) not in os.get_exec_path() and not programs.find("hitherto"):
        found.warnings.append(
            f"Add {printable(link.parent)} to your PATH to run `hitherto` by name."
        )
    edits.File(link).check_writable()
    new_folders = [folder for folder in link.parents if not folder.exists()]
    receipt.note_created(link.parent)

    def undo() -> None:
        link.unlink()
        edits.remove_if_empty(new_folders)

    return Step(f"Link the command {printable(link)}", launcher.add_command, undo)


def _schedule(found: Plan, receipt: Receipt) -> Step | None:
    try:
        return schedule.add(receipt)
    except schedule.Unavailable as cause:
        found.warnings.append(
            f"Nothing is scheduled overnight, because {cause}. Capture and greetings work without "
            "that; run `hitherto install` again once it works."
        )
        return None
