"""Which sessions are still running. Their hooks note it, and the store has what they changed."""

from hitherto.hooks import waiting
from hitherto.hooks.ledger import Ledger
from hitherto.store import Store, recent
from hitherto.store.injections import Offer
from hitherto.store.recent import Recent

MARK = " (still running)"


def others(db: Store, project: int | None, own: str) -> list[Recent]:
    return [one for one in recent.sessions(db, project) if one.name != own and _runs(one)]


def mark(db: Store, project: int, own: str, offers: list[Offer]) -> None:
    """Mark each session that still runs, in the first line that a greeting has for it."""
    refs = {one.ref for one in others(db, project, own)}
    for offer in (offer for offer in offers if offer.ref in refs):
        offer.text = offer.text.replace(f" [{offer.ref}]", f"{MARK} [{offer.ref}]", 1)


def tell_the_launcher(db: Store) -> None:
    found = others(db, None, "")
    waiting.write_changed({one.name: [t.path for t in recent.touches(db, one.id)] for one in found})


def _runs(session: Recent) -> bool:
    return Ledger(session.name).is_running
