"""What a new session is told, and the report of a period."""

from datetime import timedelta

from hitherto import clients, clock
from hitherto.api import access, options
from hitherto.api.access import Folder
from hitherto.api.options import When
from hitherto.clients import HookEvent
from hitherto.hooks import deliver, moments, team
from hitherto.hooks.deliver import Offering
from hitherto.hooks.moments import Listener
from hitherto.store import Store, greetings
from hitherto.store.browsing import Filter
from hitherto.store.injections import Offer
from hitherto.system.checkout import Checkout
from hitherto.views import greeting, recent


def briefing(project: Folder = None, task: str = "") -> str:
    """The greeting that a session in the folder would get now, and the hints for its first task."""
    with access.opened() as db:
        checkout, policy = access.checkout(db, project), access.policy_of(db)
        if not policy.allows(checkout):
            return ""
        found = project if isinstance(project, int) else policy.register(checkout)
        access.team_notes(db, project)
        shared = team.offers(db, checkout, found)
        told = _greeting(db, found, greetings.lead(db, found, checkout.branch), shared)
        return deliver.text_of(told + (_hints(db, found, checkout, task, told) if task else []))


def report(
    project: Folder = None, since: When = None, until: When = None, all_projects: bool = False
) -> str:
    """What was done in a period, as Markdown. Without a beginning, it covers seven days."""
    from hitherto.reports import period  # which the greeting need not wait for

    first, last = options.period(since, until)
    first = first or options.start_of(clock.local(min(last, clock.now())).date() - timedelta(6))
    with access.opened() as db:
        wanted = access.project_ids(db, project, all_projects)
        policy = access.policy_of(db)
        kept_out = policy.kept_out_projects()
        allowed = Filter([p for p in wanted if p not in kept_out], first, last)
        return period.report(db, allowed, policy)


def latest_briefing() -> str:
    with access.opened() as db:
        latest = recent.of_each_project(db)
        return deliver.text_of(_greeting(db, latest[0].project_id, "", [])) if latest else ""


def _greeting(db: Store, project: int, lead: str, shared: list[Offer]) -> list[Offer]:
    made = greeting.render(db, project, lead)
    return deliver.framed(Offering("greeting", "", made.offers + shared, made.subject))


def _hints(db: Store, project: int, place: Checkout, task: str, told: list[Offer]) -> list[Offer]:
    event = HookEvent(clients.get(clients.USUAL), {"prompt": task, "cwd": place.folder})
    listener = Listener(db, project, place, event)
    listener.told.seen = {offer.ref for offer in told if offer.is_whole}
    hints: list[Offer] = []
    for moment in moments.IN_TURN["prompt"]:
        offering = moments.offer(moment, listener)
        hints += deliver.framed(offering.less(listener.told.seen))
        listener.told.seen |= deliver.names(hints)
    return hints
