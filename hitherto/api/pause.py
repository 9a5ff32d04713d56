"""Keeping a project's sessions out of memory for a while."""

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.store import projects


def set_paused(project: Folder, paused: bool) -> str:
    """Pause or resume a project, and return its name."""
    with access.maintained() as db:  # which settles the side of the switch that each turn is on
        checkout, policy = access.checkout(db, project), access.policy_of(db)
        found = policy.register(checkout)
        policy.set_paused(checkout, paused)
        projects.mark_stale(db, found)
        return projects.get(db, found).name
