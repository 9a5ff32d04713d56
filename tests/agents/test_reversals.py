"""Decisions that the user takes back in chat."""

from itertools import cycle

import pytest

from hitherto import improve, remember
from hitherto.api.briefing import briefing
from hitherto.api.link import link
from tests.support.history import night, on, stated
from tests.support.machines import states

pytestmark = pytest.mark.usefixtures("now", "shop")

DECIDED = "We decided to use Redis for the cache."
REVERSALS = [
    "Actually, let's use SQLite for the cache instead.",
    "actually use Memcached for the cache",
    "Scratch that. Keep the cache in Memcached. Then add a test.",
    "Actually we're dropping Redis.",
    "Actually, let's not use Redis.",
    "Hmm, actually let's use SQLite instead",
    "We've decided to use Memcached for the cache.",
]


@pytest.mark.parametrize(("prompt", "author"), [*zip(REVERSALS, cycle(["claude", "user"]))])
def test_a_reversal_ends_or_disputes_what_was_remembered(machine, shop, prompt, author):
    remember(DECIDED, kind="decision", author=author, valid_from="2026-03-01")
    on(machine, shop, 2).work(prompt)
    night()
    found = states()
    assert (found.pop(DECIDED), *found.values()) in [("disputed",) * 2, ("superseded", "active")]
    assert author != "user" or "disputed" in briefing().lower()
    assert night() == []


@pytest.mark.parametrize(("prompt", "is_active_first"), [*zip(REVERSALS, cycle([True, False]))])
def test_a_reversal_ends_what_was_overheard(machine, shop, prompt, is_active_first):
    for day in (1, 2):
        on(machine, shop, day).work(DECIDED)
    if is_active_first:
        night()
        assert [memory.text for memory in stated()] == [DECIDED]
    on(machine, shop, 3).work(prompt)
    night()
    assert DECIDED not in [memory.text for memory in stated()]
    assert night() == []


@pytest.mark.parametrize(
    ("day", "prompt"),
    [
        (1, REVERSALS[0]),
        (9, "Actually, should we use SQLite for the cache instead?"),
        (9, "Actually, use SQLite for the cache for now"),
        (9, "Actually, use SQLite for the sessions"),
        (9, "Actually, use Memcached for the cache in staging"),
        (9, "the cache doesn't use Redis anymore, can you fix"),
        (9, 'Print the host instead of "Redis for the cache"'),
        (9, "Print the host rather than “Redis for the cache”"),
        (9, "Now add a test for the Redis cache"),
        (9, "The review says:\nActually, use SQLite for the cache instead."),
    ],
)
def test_what_came_before_it_or_is_no_reversal_leaves_a_decision(machine, shop, day, prompt):
    remember(DECIDED, kind="decision", valid_from="2026-03-05")
    on(machine, shop, day).work(prompt)
    night()
    assert [memory.text for memory in stated()] == [DECIDED]


@pytest.mark.parametrize("how", ["keep both", "keep the old", "undo"])
def test_a_settled_reversal_stays_settled(machine, shop, how):
    old = remember(DECIDED, kind="decision", valid_from="2026-03-01").ref
    on(machine, shop, 2).work(REVERSALS[0])
    night("consolidate")
    (new,) = {memory.ref for memory in stated("disputed")} - {old}
    if how == "undo":
        improve("consolidate", undo=True)
    else:
        link(old, "coexists" if how == "keep both" else "supersedes", new)
    on(machine, shop, 3).work("Add tide alerts")
    night()
    assert states()[DECIDED] == "active"


@pytest.mark.parametrize(
    ("rule", "prompt", "holds"),
    [
        (
            "Always add a changelog entry.",
            "You don't need to add a changelog entry any more",
            False,
        ),
        ("Never use default exports.", "Actually default exports are fine now, forget it.", False),
        ("Never edit the lockfile.", "From now on you can edit the lockfile.", False),
        ("Always add a changelog entry.", "No need to add a changelog entry for this one", True),
        ("Never skip the tests.", "The tests are fine now", True),
        ("Never use staging.", "Staging is ok now", True),
    ],
)
def test_a_lasting_permission_ends_a_rule_and_becomes_none(machine, shop, rule, prompt, holds):
    on(machine, shop, 1).work(rule)
    night()
    on(machine, shop, 2).work(prompt)
    night()
    assert [memory.text for memory in stated("all")] == [rule]
    assert bool(stated()) == holds
