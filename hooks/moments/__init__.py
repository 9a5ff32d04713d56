"""The moments at which memory may speak, a module for each."""

from hitherto.clients import HookEvent
from hitherto.hooks import waiting
from hitherto.hooks.deliver import Offering, deliver
from hitherto.hooks.ledger import Ledger
from hitherto.privacy.policy import Policy
from hitherto.store import Store, extracts, identity, mutes, notable, state, team
from hitherto.store import db as store
from hitherto.system import spawn
from hitherto.system.checkout import Checkout

PATIENCE = 0.5  # seconds; readers only wait while the store is being closed, recovered or vacuumed
IN_TURN = {
    "call": ("failure", "file", "company"),
    "failure": ("failure",),
    "prompt": ("arrival", "prompt", "file", "rule"),
    "subagent": ("subagent",),
}


class Listener:
    """The model of a session, or one of its subagents, with what it must not be told."""

    def __init__(self, db: Store, project: int, place: Checkout, event: HookEvent) -> None:
        self.db, self.project, self.place, self.event = db, project, place, event
        self.told = Ledger(event.session, event.agent)
        self.shared = team.present(db, place, project)
        self.muted = mutes.in_all_forms(db)
        self.muted |= extracts.with_counterparts(notable.withdrawn(db, project))
        self.muted |= team.absent(db, project, self.shared)
        self.waiting = waiting.read(event.session)

    @property
    def unwanted(self) -> set[str]:
        return self.told.seen | self.muted


def hint(event: HookEvent) -> str:
    """The text for any moment but the greeting."""
    db, place = store.connect_if_current(PATIENCE), Checkout(event.folder)
    if db is None:
        return ""
    if not state.has_current_settings(db):
        spawn.run(place.folder, seconds=0.8)
    project = identity.identify(db, place)
    is_wanted = state.has_current_settings(db) and not state.get(db, "no_hints")
    if not (project and is_wanted and Policy(db).allows(place)):
        return ""
    if team.has_news(db, place, project):  # as after a pull, or a switch of branch
        spawn.run(place.folder, seconds=0.8)
    listener, text, arrived = Listener(db, project, place, event), "", ""
    for moment in IN_TURN[event.moment]:
        if moment != "failure" or event.command:
            offering = offer(moment, listener).beyond(arrived)
            more = deliver(offering, project, event.session, listener.told, before=text)
            text = "\n".join(filter(None, [text, more]))
            arrived = more if moment == "arrival" else arrived
    waiting.write(db, project, event.session, listener.waiting, listener.unwanted, event.agent)
    return text


def offer(moment: str, listener: Listener) -> Offering:
    """What a moment has to say. Its module is imported only now, to spare the other hooks."""
    made: Offering = __import__(f"{__name__}.{moment}", fromlist=["offer"]).offer(listener)
    return made
