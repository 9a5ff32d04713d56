"""Windows's scheduled tasks. Only XML can have one run on battery, and make up for a missed run.

See learn.microsoft.com/windows/win32/taskschd/task-scheduler-schema.
"""

import getpass
from pathlib import Path

from hitherto.errors import HithertoError
from hitherto.system import launcher, paths, programs
from hitherto.system.schedulers import Job, Unavailable

TITLE, COMMAND = "the Task Scheduler", "schtasks"
_DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
# With no zone, the time is local. With no user named, the task is that of whoever registers it.
_TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.3" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>One of Hitherto's overnight agents. `hitherto uninstall` removes it.</Description>
  </RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2026-01-01T{hour:02}:{minute:02}:00</StartBoundary>
      {days}
    </CalendarTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>{program}</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""
_DAILY = "<ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>"
_WEEKLY = (
    "<ScheduleByWeek><WeeksInterval>1</WeeksInterval>"
    "<DaysOfWeek><{}/></DaysOfWeek></ScheduleByWeek>"
)


def file(job: Job) -> Path:
    return Path(paths.home("tasks", f"{job.agent}.xml"))


def definition(job: Job) -> bytes:
    from html import escape
    from subprocess import list2cmdline

    hour, minute, weekday = job.calendar
    program, *arguments = *launcher.windowless(), *job.arguments
    return _TASK.format(
        hour=hour,
        minute=minute,
        days=_DAILY if weekday is None else _WEEKLY.format(_DAYS[weekday]),
        program=escape(list2cmdline([program]), quote=False),
        arguments=escape(list2cmdline(arguments), quote=False),
    ).encode("utf-16")


def knows(job: Job) -> bool:
    return not _run("/query", "/tn", name(job)).code


def register(job: Job) -> None:
    done = _run("/create", "/f", "/tn", name(job), "/xml", str(file(job)))
    if done.code:
        raise HithertoError(f"schtasks said {done.last_line!r}. Mend that, or use --no-cron.")


def unregister(job: Job) -> None:
    if knows(job) and (done := _run("/delete", "/f", "/tn", name(job))).code:
        raise HithertoError(f"schtasks said {done.last_line!r}. Delete {name(job)} yourself.")


def name(job: Job) -> str:
    """The task's name. It has the user's, since all users of a machine share one list."""
    return f"Hitherto {job.agent} ({getpass.getuser()})"


def _run(*arguments: str) -> programs.Done:
    if not (command := programs.find(COMMAND)):
        raise Unavailable(f"there is no `{COMMAND}` command")
    return programs.run(command, *arguments)
