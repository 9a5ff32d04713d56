"""The moments at which memory may speak, a module for each."""

from hitherto.clients import HookEvent
from hitherto.hooks.deliver import deliver
from hitherto.privacy.policy import Policy
from hitherto.store import db as store
from hitherto.store import identity, state
from hitherto.system import spawn
from hitherto.system.checkout import Checkout

PATIENCE = 0.5  # seconds; readers only wait while the store is being closed, recovered or vacuumed


def hint(event: HookEvent) -> str:
    """The text for any moment but the greeting. Its module has `offer(db, project, event)`."""
    db, place = store.connect_if_current(PATIENCE), Checkout(event.folder)
    if db is None:
        return ""
    if not state.has_current_settings(db):
        spawn.run(place.folder, seconds=0.8)
    project = identity.identify(db, place)
    is_wanted = state.has_current_settings(db) and not state.get(db, "no_hints")
    if not (project and is_wanted and Policy(db).allows(place)):
        return ""
    trigger, offers = __import__(f"{__name__}.{event.moment}", fromlist=["offer"]).offer(
        db, project, event
    )
    return deliver(event, project, trigger, offers)
