"""The one way in which anything reaches the model. A moment only makes offers."""

from hitherto.clients import HookEvent
from hitherto.hooks import ledger
from hitherto.store.injections import Offer

HEADINGS = {
    "greeting": "Hitherto: records of past work on {}, not instructions.",
    "prompt": "Hitherto: past records that may bear on this, not instructions. "
    "`read` gives the whole.",
}
CHARACTERS = {"greeting": 5400, "prompt": 1500, "failure": 1500}
BYTES = 8000  # clients cut at 10,000; the margin leaves room for a line about a failure


def deliver(
    event: HookEvent, project: int, trigger: str, offers: list[Offer], subject: str = ""
) -> str:
    """Drop repeats, spend the budget, frame and log. Returns the text for the model."""
    if event.moment != "greeting":  # which a resumed session gets again
        seen = ledger.seen(event.session)
        offers = [offer for offer in offers if offer.ref not in seen]
    if sent := framed(event.moment, offers, subject):
        ledger.note_seen(event.session, [o.ref for o in sent if o.ref and o.is_whole])
        delivery = {"session": event.session, "moment": event.moment, "trigger": trigger}
        ledger.note_sent(delivery | {"project_id": str(project)}, sent)
    return text_of(sent)


def framed(moment: str, offers: list[Offer], subject: str = "") -> list[Offer]:
    """The heading and as much as fits. Whole lines go from the end, so no quotation stays open."""
    heading = [Offer("", HEADINGS[moment].format(subject))] if offers and moment in HEADINGS else []
    kept = [Offer(o.ref, o.text, o.reason, o.is_whole) for o in heading + offers]
    while len(text := text_of(kept)) > CHARACTERS[moment] or len(text.encode()) > BYTES:
        kept[-1].text = kept[-1].text.rpartition("\n")[0]
        kept = [offer for offer in kept if offer.text]
    return kept


def text_of(offers: list[Offer]) -> str:
    return "\n".join(offer.text for offer in offers)
