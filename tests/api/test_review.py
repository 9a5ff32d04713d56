import pytest

from hitherto import remember
from tests.support.history import night, on, stated
from tests.support.terminal import converse

DOWN = "\x1b[B"


@pytest.fixture
def candidate(machine, shop, now):
    on(machine, shop, 1).work("Fix the build. Use pnpm, not npm.")
    night()
    return stated("candidate")[0].ref


@pytest.fixture
def dispute(shop):
    return [remember(f"We use {name}").ref for name in ("MySQL", "Postgres")]


def test_candidates_and_disputes_are_listed_with_their_evidence(machine, candidate, dispute):
    first, second = machine.json("review")["questions"]
    assert {first["ref"], first["rivals"][0]["ref"]} == set(dispute)
    assert second["ref"] == candidate and "Fix the build" in second["evidence"][0]["text"]
    assert "Fix the build" in machine.run("review").stdout


@pytest.mark.parametrize("words", [(), ("--text", "Install with pnpm")])
def test_an_accepted_candidate_holds_and_keeps_its_evidence(machine, candidate, words, now):
    assert machine.json("review", "--accept", candidate, *words)["state"] == "active"
    now("2026-09-01T12:00:00Z")
    night()
    (memory,) = stated()
    assert memory.text == (words[1] if words else "Use pnpm, not npm.") and memory.cites


def test_a_rejected_candidate_is_not_proposed_again(machine, shop, candidate):
    machine.run("review", "--reject", candidate)
    on(machine, shop, 2).work("We use pnpm in this repo.")
    night()
    assert stated() == stated("candidate") == []


@pytest.mark.parametrize(
    ("flag", "left"), [("accept", [0]), ("reject", [1]), ("keep-both", [1, 0])]
)
def test_a_dispute_is_settled(machine, dispute, flag, left):
    machine.run("review", f"--{flag}", dispute[0])
    assert [memory.ref for memory in stated()] == [dispute[side] for side in left]


def test_what_is_not_open_cannot_be_settled(machine, shop):
    ref = remember("We use MySQL").ref
    assert "neither a candidate" in machine.run("review", "--reject", ref, code=1).stderr


def test_the_walk_in_a_terminal(candidate, dispute):
    answers = [
        ("Dispute 1...Stop", f"{DOWN}\r"),
        ("Candidate 2...Stop", f"{DOWN * 3}\r"),
        ("Accept as:", " Ever.\r"),
    ]
    converse("review", answers=answers)
    assert {m.text for m in stated()} == {"We use Postgres", "Use pnpm, not npm. Ever."}


def test_undoing_a_rejection_does_not_accept_the_rule(machine, shop):
    on(machine, shop, 2).user("Use pnpm, not npm.")
    night()
    (question,) = machine.json("review")["questions"]
    machine.run("review", "--reject", question["ref"])
    machine.run("forget", question["ref"], "--undo")
    assert machine.json("read", question["ref"])["state"] == "candidate"


def test_a_coexists_link_settles_a_dispute(machine, shop):
    one, other = (machine.json("remember", f"We use {db}")["ref"] for db in ("MySQL", "Postgres"))
    machine.run("link", one, "coexists", other)
    assert machine.json("review")["questions"] == []


@pytest.mark.parametrize(
    ("text", "left"), [("Invoices are numbered by year", 0), ("We use MariaDB", 1)]
)
def test_an_edit_ends_a_dispute_unless_it_clashes_too(machine, dispute, text, left):
    remember(text, key=dispute[0])
    assert len(machine.json("review")["questions"]) == left
    assert len(stated("disputed")) == 2 * left


def test_the_walk_skips_what_an_earlier_answer_has_settled(machine):
    first, second, third = (remember(text).ref for text in ("Tabs", "Kubernetes", "Fridays"))
    for other in (first, third):
        machine.run("link", second, "contradicts", other)
    converse("review", answers=[("Dispute 1...Stop", f"{DOWN}\r")])
    assert {memory.ref for memory in stated()} == {first, third}
