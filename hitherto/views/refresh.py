"""Rendering a project's views whenever it has news. What renders is imported only then."""

from hitherto import clients
from hitherto.config import Config
from hitherto.store import Store, greetings, projects, sessions, state
from hitherto.system import paths
from hitherto.system.checkout import Checkout
from hitherto.views import pages

BATCH = 20  # sessions that are digested in one transaction


def digests(db: Store) -> None:
    """Digest the sessions that have news. Between batches, others can write."""
    for known in projects.every(db):
        if known.stale or projects.has_git_news(db, known.id):
            from hitherto.views import fates

            fates.update(db, known)
        while sessions.undigested(db, known.id, 1):
            with db.writing():
                _digest(db, known.id, BATCH)


def stale_projects(db: Store, config: Config, with_pages: bool) -> None:
    stale = [project.id for project in projects.every(db) if project.stale]
    for project in stale:
        with db.writing():
            refresh(db, project)
            if with_pages:
                pages.write_sessions(db, config, project)
                pages.update_index(db, config, project)
    if stale or state.get(db, "stale"):
        with db.writing():
            if with_pages:
                pages.write_global(db, config)
            state.put(db, "stale", "")
            if home := projects.find(db, Checkout(paths.user_home())):
                refresh(db, home)  # its greeting is the overview of all the others


def session_pages(db: Store, config: Config) -> None:
    """Write the pages of sessions ahead of the other views, which stay stale."""
    for project in projects.every(db):
        if project.stale:
            with db.writing():
                pages.write_sessions(db, config, project.id)


def refresh(db: Store, project: int) -> None:
    """Prepare the greetings that are likely to be wanted; others are rendered on demand."""
    from hitherto.views import greeting, recent

    _digest(db, project)
    greetings.drop(db, project)
    branches = {session.branch for session in recent.of_project(db, project, 5)}
    for lead in {greetings.lead(db, project, branch) for branch in {"", *branches}}:
        for client in greeting.used_clients(db):
            greetings.put(db, project, lead, client, greeting.render(db, project, lead, client))
    briefly = greeting.for_subagents(db, project)
    greetings.put(db, project, greetings.SUBAGENT, clients.USUAL, briefly)
    projects.mark_rendered(db, project)


def _digest(db: Store, project: int, most: int = -1) -> None:
    from hitherto.memories import citations
    from hitherto.views import digesting

    citations.from_transcripts(db)  # first: it looks at the sessions that lack a digest
    digesting.update(db, project, most)
