import pytest

from hitherto import HithertoError, forget, remember
from hitherto.api import changes, review
from hitherto.api.link import link
from hitherto.api.mute import list_muted, mute
from hitherto.api.read import list_memories
from hitherto.api.remember import move
from tests.support.machines import Machines

VERBS = {
    "an edit that ends a pin": lambda m: remember("The API port is 9090", key=m["plain"]),
    "a forgetting with a dependent": lambda m: forget(m["plain"], apply=True),
    "a settled dispute": lambda m: review.accept(m["rival"]),
    "an old statement said again": lambda m: remember("The timeout is 5 seconds", key=m["old"]),
    "a move and a mute": lambda m: (move(m["plain"], None), mute(m["pinned"])),
}


def everything():
    found = list_memories(state="all", limit=100).memories
    return {m.ref: (m.text, m.state, m.pinned, m.scope) for m in found}, list_muted()


def fill():
    made = {
        "pinned": remember("The API port is 8080", pin=True).ref,
        "plain": remember("Prices exclude tax").ref,
        "disputed": remember("We use MySQL", pin=True).ref,
        "rival": remember("We use Postgres").ref,
        "old": remember("The timeout is 5 seconds").ref,
        "new": remember("The timeout is 9 seconds").ref,
    }
    link(remember("Invoices add it at the end", pin=True).ref, "cites", made["plain"])
    return made


@pytest.mark.parametrize("verb", VERBS.values(), ids=VERBS)
def test_a_change_is_seen_first_and_undone_whole_on_both_machines(machine, monkeypatch, verb):
    machines = Machines(machine, monkeypatch)
    machines.on("desk")
    made, before = fill(), everything()
    seen = changes.attempt(lambda: verb(made), lambda _: False)
    assert everything() == before
    change = changes.attempt(lambda: verb(made), lambda _: True)
    differing = {ref for ref, now in everything()[0].items() if now != before[0][ref]}
    assert differing and {effect.ref for effect in seen.effects} == differing
    machines.sync("desk", "laptop", "desk")
    changes.undo(change)
    assert everything() == before
    machines.sync("desk", "laptop")
    assert everything() == before


def test_an_undo_does_not_override_a_later_change(shop):
    ref = remember("Prices exclude tax").ref
    change = changes.attempt(lambda: remember("Prices include tax", key=ref), lambda _: True)
    remember("Prices include tax and shipping", key=ref)
    with pytest.raises(HithertoError, match="changed again"):
        changes.undo(change)
