"""A prompt: a few records of past work if it calls for them, else nothing."""

from hitherto import clock
from hitherto.clients import HookEvent
from hitherto.english import intents
from hitherto.hooks import ledger
from hitherto.quoting import quote
from hitherto.search import candidates, excerpt, hints
from hitherto.search.query import Candidate, Query
from hitherto.store import Store, sessions
from hitherto.store.injections import Offer

EXCERPT = 380  # three of them, with their labels, fit the budget
PROMPT = 3000  # characters that are looked at

_LABELS = {"prompt": "user said", "reply": "reply", "call": "tool call"}


def offer(db: Store, project: int, event: HookEvent) -> tuple[str, list[Offer]]:
    prompt = event.client.typed(event.prompt)
    is_command = prompt.startswith("/") and prompt.partition(" ")[0].count("/") == 1
    if is_command or not prompt or intents.is_follow_up(prompt):
        return "", []
    query, seen = Query(prompt[:PROMPT], project), ledger.seen(event.session)
    own = next(iter(sessions.find(db, project, name=event.session)), None)
    if is_opening := ledger.TASK not in seen and not (own and own.substance):
        ledger.note_seen(event.session, [ledger.TASK])
    chosen = hints.choose(db, query, own.id if own else 0, is_opening, seen)
    offers = [Offer(c.ref, _line(db, query, c), _reason(held)) for c, held in chosen]
    return "the opening prompt" if is_opening else "a later prompt", offers


def _reason(held: list[str]) -> str:
    return f"shares rare words: {', '.join(held)}" if held else "ranks beside a close match"


def _line(db: Store, query: Query, found: Candidate) -> str:
    label = f"{found.kind} memory" if found.is_memory else _LABELS.get(found.kind, found.kind)
    label += " (disputed)" if found.state == "disputed" else ""
    text = candidates.text_of(db, found.id)
    for mark in ("**", "```", "### ", "## "):
        text = text.replace(mark, "")
    text = excerpt.around(text, query.words, EXCERPT)
    return f"- {clock.day(found.time)}, {label}: {quote(text)} [{found.ref}]"
