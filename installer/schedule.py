"""Our marked block in the user's crontab.

python-crontab writes only our own lines: given the whole table, it reformats and even drops
other people's.
"""

import shlex
import shutil
from pathlib import Path

from crontab import CronTab

from hitherto.agents.timetable import TIMES
from hitherto.errors import HithertoError
from hitherto.installer import blocks, edits
from hitherto.installer.plan import Step
from hitherto.installer.receipt import Receipt
from hitherto.system import paths, programs

COMMAND_LIMIT = 990  # Debian's cron refuses more


class NoCrontab(HithertoError):
    """There is no crontab that we can safely edit."""


class Crontab:
    name = "the crontab"

    def read(self) -> str | None:
        if not shutil.which("crontab"):
            raise NoCrontab("there is no `crontab` command")
        code, table, complaint = programs.run("crontab", "-l", errors="surrogateescape")
        if code == 0:
            return table
        if "no crontab for" in complaint or ("can't open" in complaint and "No such" in complaint):
            return None
        raise NoCrontab(f"`crontab -l` failed ({complaint.strip() or code})")

    def write(self, text: str | None) -> None:
        option = "-r" if text is None else "-"
        done = programs.run("crontab", option, input=text or "", errors="surrogateescape")
        if done.code:
            raise HithertoError(
                f"crontab said {done.complaint.strip()!r}. Mend that, or use --no-cron."
            )

    def check_writable(self) -> None:
        """Do nothing, since only writing a crontab shows whether it can be written."""

    def note_created(self, receipt: Receipt) -> None:
        receipt.created = sorted({*receipt.created, self.name})


def add(receipt: Receipt) -> Step | None:
    what = "Schedule the five overnight agents in a marked block of {}"
    return edits.adding(what, Crontab(), blocks.edits_of(blocks.CRONTAB, _lines())[0], receipt)


def remove(receipt: Receipt) -> Step | None:
    without = blocks.edits_of(blocks.CRONTAB, "")[1]
    return edits.removing("Remove our block from {}", Crontab(), without, receipt)


def _lines() -> str:
    table = CronTab(tab="")
    # Cron hands a job the account's home, which need not be the one that we were installed in.
    start = f"HOME={_quote(str(Path.home()))} {_quote(paths.launcher())}"
    if "\n" in start or " #" in start or len(start) > COMMAND_LIMIT - 50:
        raise NoCrontab(f"cron cannot read a path like {paths.launcher()!r}")
    for agent, time in TIMES.items():
        table.new(command=f"{start} improve {agent} >/dev/null 2>&1").setall(time)
    return "\n".join(job.render() for job in table)


def _quote(path: str) -> str:
    """Quote a path for cron. A % stays outside the quotes, where every cron drops its backslash."""
    return "%".join(part and shlex.quote(part) for part in path.split("%"))
