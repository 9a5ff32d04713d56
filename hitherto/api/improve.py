"""Running the agents by hand or from cron, and undoing what they did."""

from hitherto import config, log, rereading
from hitherto.agents import runner, timetable
from hitherto.agents.consolidate import asking
from hitherto.agents.runner import Report
from hitherto.api import access, sync
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.model import AGENTS


def improve(
    agent: str = "all", *, dry_run: bool = False, undo: bool = False, project: Folder = None
) -> Report:
    """Run one of the overnight agents now, or all of them, and return what they changed.

    They work on every project unless one is named. ``undo`` takes back their latest run.
    """
    if agent not in (*AGENTS, "all"):
        raise HithertoError(f"There is no agent {agent[:40]!r}. Choose {', '.join(AGENTS)} or all.")
    chosen = [name for name in AGENTS if agent in (name, "all")]
    enabled = [name for name in config.load().enabled_agents if name in chosen]
    with access.changing() as db:
        only = access.project_id(db, project) if project else None
        if undo:
            return runner.undo(db, chosen, only, dry_run)
        if dry_run:
            return runner.rehearse(db, enabled, only)
        rereading.finish(db)
        report = runner.run(db, enabled, only)
        if not project and (not sync.overnight(db, config.load()) or asking.has_stopped(db)):
            # A session may have the network, the ssh keys or the keychain that cron lacks.
            timetable.call_early(db)
        return report


def make_up_missed_runs() -> int:
    """The detached process that a new session starts when cron has not done the night's work."""
    try:
        with access.changing() as db:
            missed = timetable.missed(db, config.load())
            others = [name for name in config.load().enabled_agents if name not in missed]
            if "consolidate" in others and asking.has_stopped(db):
                runner.run(db, ["consolidate"])
            runner.run(db, missed, only_missed=True)
            sync.overnight(db, config.load())
    except Exception as error:
        log.error("making up for missed runs failed", error)
        return 1
    return 0
