"""What the user asks for in many sessions. It is told as a count, and never becomes a rule."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hitherto.agents import findings, history
from hitherto.agents.findings import Finding
from hitherto.agents.history import Past
from hitherto.english import orders
from hitherto.english.orders import Order
from hitherto.quoting import quote

SESSIONS = 3
SHARE = 0.04  # of all sessions
CORE = 3  # words, with which the wordings of one request all begin


class Asked(NamedTuple):
    order: Order
    ref: str
    is_aside: bool  # it came with another task, or after one


def find(sessions: Iterator[Past]) -> Iterator[Finding]:
    by_core: dict[tuple[str, ...], dict[int, Asked]] = defaultdict(dict)
    wordings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)  # of the core alone
    total = 0
    for past in (past for past in sessions if not past.session.scripted):
        total += 1
        for asked in _asked_in(past):
            order = asked.order
            for length in range(1, min(len(order.things), CORE) + 1):
                by_core[order.verb, *order.things[:length]].setdefault(past.session.id, asked)
            if asked.is_aside and len(order.things) <= CORE:
                wordings[order.verb, *order.things][order.text] += 1
    told: set[Asked] = set()
    for core in sorted(wordings, key=len):
        asking = list(by_core[core].values())
        is_usual = len(asking) >= max(SESSIONS, SHARE * total) and wordings[core].total() > 1
        if is_usual and told.isdisjoint(asking):
            told.update(asking)
            refs = tuple(one.ref for one in asking)
            ((wording, _),) = wordings[core].most_common(1)
            text = f"Asked for in {len(asking)} of {total} sessions: {quote(wording)}"
            importance = findings.importance_of(len(asking))
            yield Finding("request", " ".join(core), text, refs, importance=importance)


def _asked_in(past: Past) -> Iterator[Asked]:
    said = filter(history.is_users_word, past.episodes)
    for number, prompt in enumerate(said):
        if prompt.kind == "prompt" and history.may_state_rules(prompt):
            for order in orders.of(prompt.text):
                yield Asked(order, prompt.ref, order.is_added or number > 0)
