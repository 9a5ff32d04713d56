"""Setting Hitherto up for the plugin: in the background, and only inside our own folder.

`plugin/run` calls this from the plugin's source, where no library can be imported at first.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from hitherto import clients, log
from hitherto.errors import HithertoError
from hitherto.installer import bootstrap
from hitherto.privacy import policy
from hitherto.redact import redact
from hitherto.system import files, locks, paths, programs, spawn

CLIENT = clients.get(clients.USUAL)
FIRST = (
    "Hitherto is setting itself up and importing your past sessions, in the background. "
    "It takes a minute or so."
)
ERASED = (
    "Hitherto is setting itself up again, in the background. Its memory was erased, so your past "
    "sessions stay out until you run `{} import`."
)
UPDATE = "Hitherto is updating itself in the background."
FAILED = "Hitherto could not set itself up: {} It tries again in each new session."


def removal() -> str:
    """The command that removes the plugin; nothing if it is not in use."""
    return CLIENT.plugin_removal(CLIENT.home())


def is_active() -> bool:
    """Whether it is in use, and `hitherto install` has not set this profile up."""
    from hitherto.installer import receipt

    hooks = paths.text_of(CLIENT.parts(CLIENT.home())[0].files[0])
    is_installed = CLIENT.home() in receipt.load().homes.get(CLIENT.name, ())
    return bool(removal()) and not (is_installed and " hook SessionStart" in hooks)


def roots() -> dict[str, str]:
    """The folder of this profile's transcripts, with its client."""
    return {CLIENT.roots(CLIENT.home())[0]: CLIENT.name}


def announce() -> None:
    """The hook that starts the set-up, and says so in one line."""
    event = CLIENT.event(sys.stdin.buffer.read())
    line = progress()  # first, since the set-up changes it
    print(CLIENT.reply(event, "", start() or line), end="")


def start() -> str:
    """Start the set-up. Returns why it could not even be started, if so."""
    try:
        with locks.held("set-up") as is_idle:
            pass  # the job takes the lock for itself
        if is_idle and not policy.is_off():
            spawn.start(job=f"{__name__}:set_up")
    except OSError as error:
        return FAILED.format(_cause(error))
    return ""


def progress() -> str:
    """Where things stand while the set-up has not succeeded."""
    if _ready().exists() and not os.path.exists(paths.database()):
        return failure() or ERASED.format(paths.printable(paths.launcher()))
    return failure() or (UPDATE if os.path.exists(paths.launcher()) else FIRST)


def explain() -> None:
    print(progress())


def failure() -> str:
    cause = paths.text_of(str(_failure_file()))
    return cause and FAILED.format(cause)


def set_up() -> int:
    """The detached job. Until it has marked this copy as ready, each new session starts it."""
    with locks.held("set-up") as locked:
        if not locked:
            return 0
        try:
            with bootstrap.provided():
                _bring_up_to_date()
            files.write(_ready(), os.fsencode(bootstrap.SOURCE) + b"\n")
            os.utime(_ready())  # which plugin/run compares with the manifest's time
            _failure_file().unlink(missing_ok=True)
        except Exception as error:
            log.error("the plugin's set-up failed", error)
            with suppress(OSError):
                files.write(_failure_file(), redact(_cause(error)).encode(errors="replace"))
            return 1
    return 0


def _bring_up_to_date() -> None:
    """Install this version, unless a later one is there, or this one by `hitherto install`."""
    from packaging.version import Version

    from hitherto import config
    from hitherto.installer import receipt
    from hitherto.store import migrations

    own, installed = Version(bootstrap.project()["version"]), Version(_installed_version())
    if installed > own:
        return
    migrations.check_file()
    config.load()
    is_there = installed == own and receipt.load().homes and _has_current_store()
    _follow(changed=not is_there and _install())


def _installed_version() -> str:
    """The version that the launcher reports; 0 if none runs."""
    done = os.path.exists(paths.launcher()) and programs.run(paths.launcher(), "--version")
    return done.output.split()[-1] if done and not done.code else "0"


def _has_current_store() -> bool:
    from hitherto.store import db as store

    if db := store.connect_if_current(store.PATIENCE):
        db.close()
    return bool(db)


def _install() -> bool:
    """Build the runtime and the launcher. Returns whether that changed anything."""
    from hitherto.installer import receipt, runtime
    from hitherto.installer.plan import Plan

    plan, extra = Plan(), receipt.load().extra
    plan.add(runtime.build(), runtime.build_extra(extra))
    plan.add(runtime.write_launcher(runtime.extra_folder(extra)))
    plan.apply()
    return bool(plan.steps)


def _follow(changed: bool) -> None:
    """Watch this profile's transcripts, and the first time import those that it has.

    The past stays out if `install --no-import` once declined it. It does so too in a store that
    replaces an erased one, since what was forgotten or excluded is no longer known.
    """
    from hitherto import worker
    from hitherto.api.import_ import import_history
    from hitherto.capture import backlog
    from hitherto.importers import live_sources
    from hitherto.installer import install
    from hitherto.store import db as store
    from hitherto.store import state

    with store.connect() as db:
        is_erased = _ready().exists() and not state.get(db, "sources_since")
        with_past = live_sources.wants_past(db) and not is_erased
    install.finish(changed, imports=with_past)
    with store.connect() as db:
        if with_past and roots().keys() - backlog.followed(db):
            state.put(db, "importing", "1")  # so that the next set-up goes on, if this is killed
        worker.follow(db, roots(), time.time(), with_past)
        is_due = with_past and state.get(db, "importing")
    if is_due:
        import_history(source=CLIENT.name)


def _ready() -> Path:
    """Names the copy of the plugin that was set up. The client deletes it with the plugin."""
    return Path(os.environ.get("CLAUDE_PLUGIN_DATA", os.devnull), "ready")


def _failure_file() -> Path:
    return Path(paths.home("logs", "set-up-failure"))


def _cause(error: Exception) -> str:
    """What went wrong, with its cure."""
    if isinstance(error, HithertoError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Check the permissions, and that the disk has room."
    return f"{error!r}. Please report {paths.printable(log.path())}."
