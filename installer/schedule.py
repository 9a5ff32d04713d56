"""The steps that schedule the five agents, and that take them off the schedule."""

from hitherto.agents.timetable import TIMES
from hitherto.installer import blocks, edits
from hitherto.installer.plan import Plan, Step
from hitherto.installer.receipt import Receipt
from hitherto.system import files, programs, schedulers
from hitherto.system.paths import printable
from hitherto.system.schedulers import Job, Scheduler, cron
from hitherto.system.schedulers import Unavailable as Unavailable

JOBS = [Job(agent, time) for agent, time in TIMES.items()]


class Crontab:
    name = "the crontab"
    read, write = staticmethod(cron.read), staticmethod(cron.write)

    def check_writable(self) -> None:
        """Do nothing, since only writing a crontab shows whether it can be written."""

    def note_created(self, receipt: Receipt) -> None:
        receipt.created = sorted({*receipt.created, self.name})


class Definition(edits.Bytes):
    """A job's file. Its scheduler is told of every change, and one that it has lost is empty."""

    def __init__(self, scheduler: Scheduler, job: Job) -> None:
        super().__init__(scheduler.file(job))
        self.scheduler, self.job = scheduler, job

    def read(self) -> str | None:
        text = super().read()
        return text if text is None or self.scheduler.knows(self.job) else ""

    def write(self, text: str | None) -> None:
        if not text:
            self.scheduler.unregister(self.job)
            return super().write(None)
        super().write(text)
        try:
            self.scheduler.register(self.job)
        except BaseException:
            super().write(None)
            raise


def title() -> str:
    return scheduler.TITLE if (scheduler := schedulers.native()) else Crontab.name


def add(receipt: Receipt) -> Step | None:
    if not (scheduler := schedulers.native()):
        what = "Schedule the five overnight agents in a marked block of {}"
        lines = blocks.edits_of(blocks.CRONTAB, cron.lines(JOBS))[0]
        return edits.adding(what, Crontab(), lines, receipt)
    if not programs.find(scheduler.COMMAND):
        raise Unavailable(f"there is no `{scheduler.COMMAND}` command")
    folder = scheduler.file(JOBS[0]).parent
    receipt.note_created(folder)
    what = f"Schedule the five overnight agents with {scheduler.TITLE}, in {printable(folder)}"
    steps = [
        edits.replacing("Register {}", file, file.as_text(scheduler.definition(file.job)))
        for file in (Definition(scheduler, job) for job in JOBS)
    ]
    if moving := _leave_cron(receipt) if schedulers.has_cron() else None:
        what += ", and remove our block from the crontab"
    return _together(what, [*steps, moving])


def remove(receipt: Receipt) -> Step | None:
    if not (scheduler := schedulers.native()):
        return _remove_block(receipt)
    ours = [Definition(scheduler, job) for job in JOBS if files.read(scheduler.file(job))]
    steps = [edits.replacing("Remove {}", file, None) for file in ours]
    steps += [_leave_cron(receipt)] if schedulers.has_cron() else []
    return _together(f"Remove the five overnight agents from {scheduler.TITLE}", steps)


def _remove_block(receipt: Receipt) -> Step | None:
    without = blocks.edits_of(blocks.CRONTAB, "")[1]
    return edits.removing("Remove our block from {}", Crontab(), without, receipt)


def _leave_cron(receipt: Receipt) -> Step | None:
    """Remove the block that version 0.1.0 put into the crontab on macOS too."""
    try:
        return _remove_block(receipt)
    except Unavailable:
        return None


def _together(description: str, steps: list[Step | None]) -> Step | None:
    plan = Plan()
    plan.add(*steps)

    def undo() -> None:
        for step in reversed(plan.steps):
            step.undo()

    return Step(description, plan.apply, undo) if plan.steps else None
