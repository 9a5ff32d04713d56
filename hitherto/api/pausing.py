"""Keeping a project's sessions out of memory for a while."""

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.capture import pauses
from hitherto.store import projects


def set_paused(project: Folder, paused: bool) -> str:
    """Pause or resume a project, and return its name."""
    with access.opened() as db:  # draining first settles which side of the switch each turn is on
        checkout = access.checkout(db, project)
        found = projects.register(db, checkout)
        pauses.set_paused(checkout, projects.key(db, found), paused)
        projects.mark_stale(db, found)
        return projects.name(db, found)
