"""What a hook starts the worker for. Each job is a detached process, and returns its exit code."""

import os

from hitherto import clients, config, log, worker
from hitherto.capture import backlog
from hitherto.capture.intake import Intake
from hitherto.hooks import ledger
from hitherto.importers import live_sources
from hitherto.mirrors.team import following
from hitherto.privacy.policy import Policy
from hitherto.search import semantic
from hitherto.store import (
    Store,
    greetings,
    identity,
    projects,
)
from hitherto.store import db as store
from hitherto.system import locks, paths, spawn
from hitherto.system.checkout import Checkout
from hitherto.views import refresh


def main(
    folder: str = "", transcript: str = "", compacted_session: str = "", client: str = clients.USUAL
) -> int:
    """The detached process that hooks start, when a greeting or a hint needs it.

    Given a folder, it prepares that greeting first, then closes its output as the signal that
    the hook can go on.
    """
    try:
        with store.connect() as db:
            if folder:
                with db.hurrying():
                    _prepare_greeting(db, Checkout(folder), transcript, compacted_session, client)
                spawn.signal_the_hook()
            worker.drain(db)  # which waits for a turn's worker, since that renders nothing
            ledger.prune()
            _embed(db)
    except Exception as error:
        worker.report(error)
        return 1
    return 0


def at_end(folder: str, transcript: str, client: str) -> int:
    """Catch up after a session, and have the greeting ready for the next one in its folder."""
    from hitherto.hooks.moments import greeting

    if failed := main():
        return failed
    try:
        greeting.prepare(client, folder, transcript)
    except Exception as error:
        log.error("preparing the next greeting failed", error)
    return 0


def after_turn() -> int:
    """Store and digest what a turn has added. The views wait for a session's end or start."""
    try:
        with store.connect() as db:
            worker.catch_up(db, patience=0, is_mid_session=True)
            _embed(db)
    except Exception as error:
        worker.report(error)
        return 1
    return 0


def _embed(db: Store) -> None:
    with locks.held("embedding") as locked:  # its own, so that capture never waits for it
        if locked:
            semantic.catch_up(db, config.load(), insist=False)


def _prepare_greeting(
    db: Store, checkout: Checkout, transcript: str, compacted: str, client: str
) -> None:
    def this_folder_first(db: Store) -> list[str]:
        behind = backlog.nearby(db, transcript)
        beside = [p for p in behind if paths.is_inside(p, os.path.dirname(transcript) or "/")]
        return behind if len(behind) < 10 else beside

    with locks.held("worker", store.PATIENCE) as locked:
        if not locked:
            return
        worker.one_pass(db, this_folder_first)
    if (policy := Policy(db, config.load().excluded_folders)).is_excluded(checkout):
        return  # not even its name is stored
    following.follow(db, policy, checkout)
    project = _store_greeting(db, checkout, compacted, client)
    if live_sources.has_moved(db, project):  # the first prompt may need a commit's reason
        with locks.held("worker") as locked:
            if locked:
                live_sources.read_log(Intake(db, config.load()), project)
                _store_greeting(db, checkout, compacted, client)


def _store_greeting(db: Store, checkout: Checkout, compacted: str, client: str) -> int:
    """Render and store a folder's greeting. Returns the folder's project."""
    from hitherto.views import greeting

    with db.writing():
        project = identity.register(db, checkout)
        if projects.get(db, project).stale:
            refresh.refresh(db, project)
        lead = greetings.lead(db, project, checkout.branch, compacted)
        greetings.put(db, project, lead, client, greeting.render(db, project, lead, client))
    return project
