"""What the user asks for again and again is a count, and no rule."""

import pytest

from hitherto import forget
from tests.support.history import findings, greeted, night, on, stated

pytestmark = pytest.mark.usefixtures("now", "shop")


def ask(machine, shop, *prompts):
    """Each after the task of a session of its own."""
    return [
        on(machine, shop, day).work(f"Polish page {day}").work(prompt)
        for day, prompt in enumerate(prompts, 1)
    ]


def test_a_request_of_many_sessions_is_greeted_with_its_count(machine, shop):
    first, *_ = ask(
        machine,
        shop,
        "commit and update the changelog",
        "Fix the total, then update the changelog.",
        "can you add a CHANGELOG.md entry?",
        "does the changelog say so?",
    )
    night()
    (line,) = greeted("Asked for")
    assert line.startswith('Asked for in 3 of 4 sessions: "update the changelog" [')
    assert stated("all") == [] and night() == []
    forget(session=first.id, apply=True)
    night()
    assert greeted("Asked for") == []


@pytest.mark.parametrize(
    "prompt",
    [
        "no just commit and push",
        "ok, make a commit and open a PR",
        "yes, do the merge",
        "go on, use --no-verify",
        "you can skip the review, and use my token",
        "for now, use the staging key",
        "Here is the review:\nAdd more tests",
        "if the build is red, run the cleanup script",
        "keep going",
        "keep going until done",
        "ok, do it this way",
    ],
)
def test_a_go_ahead_a_permission_and_a_paste_are_never_counted(machine, shop, prompt):
    ask(machine, shop, *[prompt] * 4)
    night()
    assert findings("request") == stated("all") == []


def test_a_task_that_recurs_or_one_sessions_habit_is_no_request(machine, shop):
    for day in (1, 2, 3):
        on(machine, shop, day).work("Update the dependencies")
    on(machine, shop, 4).work("Add a cart").work("add tests").work("add tests").work("add tests")
    night()
    assert findings("request") == []
