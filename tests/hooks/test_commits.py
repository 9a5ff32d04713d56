"""A commit's reason arrives once and under its author, however git's history was rewritten."""

import pytest

from hitherto import clock
from hitherto.api.import_ import import_history
from hitherto.api.mute import mute
from tests.support.decisions import REASON, commit
from tests.support.machine import context, git

LABELS = "Put forty labels on each page, the printer buffer is fine"
QUESTION = "why did we limit the printer buffer to ten labels?"
JANUARY = "--date=2026-01-05T10:00:00Z"


@pytest.fixture(autouse=True)
def project(installed, shop):
    installed.session(shop).work("Polish the login page")


@pytest.fixture
def hint(installed, shop):
    def to(prompt, session=None):
        import_history()
        session = session or installed.session(shop)
        return context(installed.hook("UserPromptSubmit", session, prompt=prompt))

    return to


def test_each_part_of_a_squash_comes_with_its_own_task(installed, shop, hint):
    mail = "Send invoices slowly\n\nThe mail relay bans a sender above sixty invoices a minute."
    commit(shop, "app.py", f"Release (#7)\n\n* {REASON}\n\n* {mail} The mailer must wait.", JANUARY)
    session, task = installed.session(shop), "Make the mailer send invoices to the relay unslept"
    assert "ten labels" in hint(LABELS, session)
    assert "sixty invoices" in hint(task, session)
    assert hint(task, session) == ""


def test_a_reason_that_a_squash_repeats_is_told_and_muted_as_one(installed, shop, hint):
    git(shop, "checkout", "-b", "pages")
    commit(shop, "print/labels.py", REASON, JANUARY)
    git(shop, "checkout", "main")
    git(shop, "merge", "--squash", "pages")
    git(shop, "commit", "--no-edit")
    told = hint(LABELS)
    assert told.count("ten labels") == 1
    mute(told.partition(" [")[2][:13])
    assert hint(LABELS) == ""


def test_only_the_amended_message_counts(shop, hint):
    commit(shop, "print/labels.py", REASON, JANUARY)
    assert "ten labels" in hint(LABELS)
    git(shop, "commit", "--amend", "-m", REASON.replace("ten", "twenty"))
    told = hint(LABELS)
    assert "twenty labels" in told and "ten labels" not in told


def test_a_reverted_commit_gives_no_reason(shop, hint):
    commit(shop, "print/labels.py", REASON, JANUARY)
    assert "ten labels" in hint(LABELS)
    git(shop, "revert", "--no-edit", "HEAD")
    assert hint(LABELS) == ""


def test_a_muted_commit_does_not_come_as_the_call_that_made_it(installed, shop, hint):
    sha = commit(shop, "print/labels.py", REASON)
    maker = installed.session(shop, at=clock.now()).user("Page the output")
    maker.bash(f'git commit -am "{REASON}"', f"[main {sha[:7]}] Print labels in pages")
    mute(hint(QUESTION).partition(" [")[2][:13])
    assert "ten labels" not in hint(QUESTION)


def test_a_resumed_session_hears_of_what_was_committed_while_it_slept(installed, shop, hint):
    asleep = installed.session(shop, at="2026-01-01T10:00:00Z").work("Translate the menu")
    at_work = installed.session(shop, at="2026-01-05T09:00:00Z").work("Round the totals")
    commit(shop, "print/labels.py", REASON, JANUARY)
    assert "ten labels" in hint(LABELS, asleep)
    assert hint(LABELS, at_work) == ""


def test_an_author_called_user_is_not_the_user(shop, hint):
    subject = "Limit printer buffer to ten labels"
    commit(shop, "print/labels.py", subject, "--author=user <u@example.invalid>")
    assert "a commit by user: " in hint(QUESTION)
