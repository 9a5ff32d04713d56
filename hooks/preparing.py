"""Saving a greeting that was just looked up, for `prepared.py` to give to the next session."""

import os

from hitherto import clients, clock, log, system
from hitherto.capture import backlog
from hitherto.clients import HookEvent
from hitherto.hooks import deliver, prepared, running
from hitherto.hooks.prepared import Prepared
from hitherto.store import Store, bookmarks, projects, recent, state, team
from hitherto.store.greetings import Greeting
from hitherto.system import paths
from hitherto.system.checkout import Checkout

RECHECK = 60  # seconds for which a session that has not ended is taken to be still running


def is_like_the_next(event: HookEvent) -> bool:
    is_plain = event.name == prepared.EVENT and event.source in prepared.SOURCES
    is_well = not (log.failure() or log.crashing_hooks())
    # A session that begins in a database has changed it, so no copy would hold for that one.
    is_own = event.client.name in clients.NAMES and not clients.is_in_database(event.transcript)
    is_at_start = not event.client.greets_with_prompt
    return is_plain and is_own and is_well and is_at_start and prepared.is_usable()


def made(event: HookEvent, found: Greeting, project: int, waits: str, until: str) -> Prepared:
    sent = deliver.framed(deliver.Offering("greeting", "", found.offers, found.subject))
    ready, client = Prepared(), "" if event.client.name == clients.USUAL else event.client.name
    ready.key = prepared.key_of(client, event.folder, event.transcript)
    reply = event.client.reply(event, deliver.text_of(sent), found.banner)
    ready.output = system.for_any_shell(reply)
    ready.said, ready.seen = deliver.said(sent), deliver.greeted(sent)
    ready.waits, ready.project = waits, project
    ready.until = float("inf") if until == clock.NEVER else clock.local(until).timestamp()
    return ready


def save(db: Store, ready: Prepared, event: HookEvent, checkout: Checkout, began: float) -> None:
    """Save it with every file that the look-up has read. A new one must be listed here too."""
    names = [one.name for one in recent.sessions(db, ready.project)]
    if event.session in names:
        return  # it is not marked as running for itself, but would be for the next
    if running.others(db, ready.project, ""):
        ready.until = min(ready.until, began + RECHECK)
    home = projects.get(db, ready.project).folder
    ready.place = vars(checkout)
    ready.repository = home, state.get(db, "git_stamp", str(ready.project))
    files = [paths.session_file("shown", name) for name in names] + bookmarks.named(db, 30)
    if os.path.dirname(beside := os.path.dirname(event.transcript)) in backlog.followed(db):
        files += [beside, *clients.transcripts_in(beside)]
    if notes := team.folder(checkout):
        files += [notes, *(os.path.join(notes, name) for name in team.names(notes))]
    prepared.save(ready, files, began)
