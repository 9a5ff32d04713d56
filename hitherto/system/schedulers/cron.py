"""The user's crontab.

python-crontab writes only our own lines: given the whole table, it reformats and even drops
other people's.
"""

import shlex
from pathlib import Path

from hitherto.errors import HithertoError
from hitherto.system import paths, programs
from hitherto.system.schedulers import Job, Unavailable

COMMAND_LIMIT = 990  # Debian's cron refuses more


def read() -> str | None:
    if not programs.find("crontab"):
        raise Unavailable("there is no `crontab` command")
    code, table, complaint = programs.run("crontab", "-l", errors="surrogateescape")
    if code == 0:
        return table
    if "no crontab for" in complaint or ("can't open" in complaint and "No such" in complaint):
        return None
    raise Unavailable(f"`crontab -l` failed ({complaint.strip() or code})")


def write(text: str | None) -> None:
    option = "-r" if text is None else "-"
    done = programs.run("crontab", option, input=text or "", errors="surrogateescape")
    if done.code:
        raise HithertoError(
            f"crontab said {done.complaint.strip()!r}. Mend that, or use --no-cron."
        )


def lines(jobs: list[Job]) -> str:
    from crontab import CronTab

    table = CronTab(tab="")
    # Cron hands a job the account's home, which need not be the one that we were installed in.
    start = f"HOME={_quote(str(Path.home()))} {_quote(paths.launcher())}"
    if "\n" in start or " #" in start or len(start) > COMMAND_LIMIT - 50:
        raise Unavailable(f"cron cannot read a path like {paths.launcher()!r}")
    for job in jobs:
        table.new(command=f"{start} {' '.join(job.arguments)} >/dev/null 2>&1").setall(job.time)
    return "\n".join(line.render() for line in table)


def _quote(path: str) -> str:
    """Quote a path for cron. A % stays outside the quotes, where every cron drops its backslash."""
    return "%".join(part and shlex.quote(part) for part in path.split("%"))
