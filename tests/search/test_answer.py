"""An answer quotes what was concluded and still stands, or there is none."""

import pytest

from hitherto import forget, recall, remember
from hitherto.api.import_ import import_history
from tests.support.machine import git

WHY = "why does the gauge drift?"
COLD = "The gauge drifts because the cold shrinks its spring."


def answer(question=WHY, **options):
    found = recall(question, answer=True, **options).answer
    return found and found.text


def commit(shop, message, time):
    git(shop, "commit", "--allow-empty", f"--date={time}", "-m", message)


def test_answer_gives_a_passage_or_says_that_there_is_none(machine, shop):
    session = machine.session(shop).user("Why does the gauge drift?")
    session.reply("I looked at the logs. The gauge drifts because salt coats it. Shall I go on?")
    import_history()
    answer = machine.json("recall", "why does the gauge drift?", "--answer")["answer"]
    assert answer["text"] == "I looked at the logs. The gauge drifts because salt coats it."
    assert "salt" in machine.json("read", answer["ref"])["text"]
    assert recall("who signed the gauge supplier contract?", answer=True).answer is None
    assert "no answer" in machine.run("recall", "zebras", "--answer").stdout


def test_answer_abstains_on_a_look_alike_and_follows_a_chain(shop):
    for text in ("The staging database runs on port 5433", "Priya owns the billing service"):
        remember(text)
    remember("Priya works at Northwind")
    for question in ("what port does the production database run on?", "who owns search?"):
        assert recall(question, answer=True).answer is None
    assert "Priya owns" in recall("who is the owner of billing?", answer=True).answer.text
    two_hops = "where does the owner of the billing service work?"
    assert recall(two_hops, answer=True).answer.text == "Priya works at Northwind"


@pytest.mark.parametrize(
    "go_on",
    [
        lambda session: session.bash("cat gauge.log"),
        lambda session: session.user("No, it was warm all week"),
        lambda session: session.user("I heated it and it still happens"),
    ],
    ids=["work", "contradiction", "no cure"],
)
def test_a_reply_that_settled_nothing_is_no_answer(machine, shop, go_on):
    session = machine.session(shop).user("Why does the gauge drift?").reply(COLD)
    import_history()
    assert answer() == COLD
    go_on(session)
    import_history()
    assert answer() is None


def test_a_debate_is_answered_from_its_end(machine, shop):
    session = machine.session(shop).user("Why does the gauge drift?")
    session.reply("The gauge probably drifts because of the cold.").user("Look closer")
    import_history()
    assert answer() is None
    session.bash("cat gauge.log").reply("Salt coats the gauge, so it drifts.")
    import_history()
    assert answer() == "Salt coats the gauge, so it drifts."


def test_rewound_work_is_no_answer(machine, shop):
    session = machine.session(shop).user("Open the logs").reply("They are open.", uuid="open")
    session.user("Why does the gauge drift?", parentUuid="open").reply(COLD)
    import_history()
    assert answer() == COLD
    session.user("Close the logs", parentUuid="open").reply("They are closed.")
    import_history()
    assert answer() is None


def test_what_the_user_stated_is_an_answer(machine, shop):
    machine.session(shop).user("The gauge is rinsed every Friday").reply("Understood.")
    import_history()
    assert answer("when is the gauge rinsed?") == "The gauge is rinsed every Friday"


def test_a_name_that_no_record_holds_gets_no_answer(shop):
    remember("The nightly backup of the ledger is copied to the Oslo bucket")
    assert answer("where is the nightly backup of the ledger copied?")
    assert answer("where is the nightly backup of the Zephyr ledger copied?") is None


def test_a_later_commit_amends_what_holds(shop):
    first = "Print the barcode on shipping labels\n\nShipping labels show a barcode at the top."
    commit(shop, first, "2026-01-05T10:00Z")
    commit(shop, "Drop the barcode from labels\n\nNo scanner reads it.", "2026-02-05T10:00Z")
    import_history(source="git")
    question = "do labels show a barcode?"
    assert answer(question) == "Drop the barcode from labels: No scanner reads it."
    assert answer(question, as_of="2026-01-20").startswith("Print the barcode")
    assert answer("why did shipping labels show a barcode?").startswith("Print the barcode")


def test_a_commit_that_a_session_made_is_quoted_by_its_message(machine, shop):
    reason = "The printer drops whatever its small buffer cannot hold, with no error."
    message = f"Print labels in pages\n\n{reason}"
    session = machine.session(shop).user("commit it")
    commit(shop, message, f"{session.clock[0]:%FT%TZ}")
    session.bash(f"git commit -m '{message}'", "[main 1a2b3c4] Print labels in pages")
    import_history()
    import_history(source="git")
    found = recall("why are labels printed in pages?", answer=True).answer
    assert found.text == f"Print labels in pages: {reason}"
    forget(found.ref, apply=True)
    assert answer("why are labels printed in pages?") is None


def test_a_question_in_the_present_tense_gets_the_latest_first(machine, shop):
    old = "The upload limit for photos is 5 MB, and photos over the upload limit are refused."
    new = "I raised the upload limit, and it is 20 MB for photos and for all other files."
    for at, text in (("2026-01-05T10:00Z", old), ("2026-02-05T10:00Z", new)):
        machine.session(shop, at=at).user("Look at the server").reply(text)
    import_history()
    question = "what is the upload limit for photos?"
    assert recall(question)[0].text == answer(question) == new
