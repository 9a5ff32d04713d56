"""Running the agents by hand or from cron, and undoing what they did."""

from hitherto import config
from hitherto.agents import runner
from hitherto.agents.runner import Report
from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.model import AGENTS


def improve(
    agent: str = "all", *, dry_run: bool = False, undo: bool = False, project: Folder = None
) -> Report:
    """Run one of the overnight agents now, or all of them, and return what they changed.

    They work on every project unless one is named. ``undo`` takes back their latest run.
    """
    access.refuse_if_off()
    if agent not in (*AGENTS, "all"):
        raise HithertoError(f"There is no agent {agent[:40]!r}. Choose {', '.join(AGENTS)} or all.")
    settings = config.load()
    chosen = [name for name in AGENTS if agent in (name, "all")]
    enabled = [name for name in chosen if name in settings.enabled_agents]
    with access.changing() as db:
        only = access.project_id(db, project) if project else None
        if undo:
            return runner.undo(db, chosen, only, dry_run)
        return (runner.rehearse if dry_run else runner.run)(db, settings, enabled, only)
