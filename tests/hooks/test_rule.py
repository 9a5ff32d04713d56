"""Asking the session's model to note what may be a lasting rule."""

import pytest

from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.stats import stats
from hitherto.hooks.moments.rule import REQUEST
from tests.hooks.test_hints import respond
from tests.support.imports import ALLOWED, modules_loaded_by

RULE = "no, we use pnpm here"


@pytest.fixture(autouse=True)
def known(machine, shop):
    machine.session(shop).work("Polish the login page")
    import_history()


def is_asked(shop, prompt, session="new"):
    return REQUEST in respond("UserPromptSubmit", shop, session, prompt=prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        RULE,
        "Add the cart. And please don’t write docstrings for tests",
        "can you always run the linter first?",
        "Actually, put the orders in MySQL",
        "Fix this:\n" + "a line of a log\n" * 100 + "From now on run the tests first.",
    ],
)
def test_a_likely_rule_correction_or_reversal_is_put_to_the_model(shop, prompt):
    assert is_asked(shop, prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "Add a cart",
        "no just commit and push",
        "I allow you to commit with --no-verify, never mind the hooks",
        "Why do we always use pnpm?",
        "Fix this\n```\nAlways use tabs\n```",
        "What does it mean?\n> Never use tabs",
        "Look:\n" + "Never use tabs.\n" * 100 + "Fix that.",
        "/review never skip a file",
        f"<task-notification>{RULE}</task-notification>",
    ],
)
def test_a_task_a_question_a_permission_and_a_paste_are_not(shop, prompt):
    assert not is_asked(shop, prompt)


def test_a_session_is_asked_at_most_twice(shop):
    assert [is_asked(shop, RULE) for _ in range(3)] == [True, True, False]
    assert is_asked(shop, RULE, "another")
    assert [(one.moment, one.sessions) for one in stats().injected] == [("rule", 2)]


def test_it_is_no_part_of_a_briefing_and_goes_with_the_hints(machine, shop):
    assert REQUEST not in briefing(task=RULE)
    machine.configure("hints = false")
    import_history()
    assert not is_asked(shop, RULE)


def test_asking_costs_the_hook_no_import(installed, shop):
    fields = {"prompt": RULE, "session_id": "new"}
    assert modules_loaded_by(installed, "UserPromptSubmit", shop, "`remember`", **fields) <= ALLOWED
