"""macOS's launch agents. One that was due in sleep runs on waking. See launchd.plist(5)."""

import os
import sys
import time
from pathlib import Path

from hitherto.errors import HithertoError
from hitherto.system import paths, programs
from hitherto.system.schedulers import Job

TITLE, COMMAND = "launchd", "launchctl"
PATIENCE = 30  # seconds, which is more than launchd gives a job to end
# launchd's own, and where Homebrew puts git
_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"


def file(job: Job) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{_label(job)}.plist"


def definition(job: Job) -> bytes:
    import plistlib

    hour, minute, weekday = job.calendar
    weekly = {} if weekday is None else {"Weekday": weekday}
    return plistlib.dumps(
        {
            "Label": _label(job),
            "ProgramArguments": [paths.launcher(), *job.arguments],
            "EnvironmentVariables": {"HOME": str(Path.home()), "PATH": _PATH},
            "StartCalendarInterval": {"Hour": hour, "Minute": minute, **weekly},
            "ProcessType": "Background",
            "AbandonProcessGroup": True,  # a run may leave a detached job
        }
    )


def knows(job: Job) -> bool:
    return _exists(f"{_domain()}/{_label(job)}") or not _exists(_domain())


def register(job: Job) -> None:
    """Load the job. Over ssh there may be no login to load it into; the next one then does."""
    unregister(job)
    done = programs.run(COMMAND, "bootstrap", _domain(), str(file(job)))
    if done.code and _exists(_domain()):
        raise HithertoError(
            f"launchctl said {done.last_line!r}. Allow hitherto under Login Items in System "
            "Settings, or use --no-cron."
        )


def unregister(job: Job) -> None:
    """Unload the job and wait until it is gone, since `bootstrap` fails before that."""
    target, deadline = f"{_domain()}/{_label(job)}", time.monotonic() + PATIENCE
    programs.run(COMMAND, "bootout", target)  # which fails if it is not there
    while _exists(target) and time.monotonic() < deadline:
        time.sleep(0.1)


def _label(job: Job) -> str:
    return f"hitherto.{job.agent}"


def _domain() -> str:
    if sys.platform == "win32":
        raise NotImplementedError
    return f"gui/{os.getuid()}"


def _exists(target: str) -> bool:
    return not programs.run(COMMAND, "print", target).code
