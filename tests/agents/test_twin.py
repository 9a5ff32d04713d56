"""The twin's page, and the overview across projects."""

import time

import pytest

from hitherto import forget, remember
from tests.support.history import greeted, night, on

pytestmark = pytest.mark.usefixtures("now", "shop")


def page(machine, name):
    return (machine.data / "memory/global" / name).read_text()


def test_the_twin_counts_and_only_habits_reach_the_greeting(machine, shop, monkeypatch):
    monkeypatch.setenv("TZ", "<+13>-13")
    time.tzset()
    said = remember("Keep commit subjects under 50 characters", kind="preference").ref
    for day in (1, 2, 3):
        on(machine, shop, day).work("Add tide alerts").bash("uv run pytest -q", "3 passed")
    night()
    twin = page(machine, "digital_twin.md")
    assert '"Keep commit subjects under 50 characters"' in twin
    assert "Python in 3" in twin and "uv in 3" in twin and "23:00    3" in twin
    assert "`uv run pytest` (3 of 3 sessions)" in greeted("Habit")[0]
    assert "Python" not in machine.json("briefing")["text"]
    forget(said, apply=True)
    assert "commit subjects" not in page(machine, "digital_twin.md")


def test_two_sessions_make_no_habit_and_a_bypass_never_does(machine, shop):
    for day in (1, 2, 3, 4):
        session = on(machine, shop, day).work("Add tide alerts").bash("git push --no-verify")
        if day < 3:
            session.bash("pytest")
    night()
    assert greeted("Habit") == []


@pytest.mark.parametrize("pushes", [False, True])
def test_never_pushing_is_a_habit_only_if_no_session_pushed(machine, shop, pushes):
    for day in (1, 2, 3):
        on(machine, shop, day).work("Add tide alerts").user("commit it").commit(
            f"abc123{day}", "Add"
        )
    if pushes:
        on(machine, shop, 4).user("push it").bash("git push")
    night()
    assert bool(greeted("Habit")) != pushes


def test_the_overview_has_yesterday_threads_blockers_and_changes(machine, shop):
    error = "Exit code 1\nOperationalError: connection refused by ledger-db"
    for day, task in ((18, "Add surge thresholds"), (19, "Send the surge alerts")):
        on(machine, shop, day, branch="surge").work(task).bash("make migrate", error, error=True)
    on(machine, machine.repository("atlas"), 19).work("Draw the coast line")
    night()
    _, *sections = page(machine, "daily_briefing.md").split("## ")
    yesterday, threads, blockers = sections
    assert "coast line" in yesterday and "surge alerts" in yesterday
    assert "thresholds" not in yesterday
    assert "branch surge" in threads and "ledger-db" in blockers
    assert "the agents made" in blockers.splitlines()[-1]
    assert "In shop: Blocker" in machine.json("briefing", "--project", machine.home)["text"]


@pytest.mark.parametrize(
    ("prompt", "commits", "is_habit"),
    [
        ("Looks good, commit", True, True),
        ("can you commit this?", True, True),
        ("commit it", False, False),
        ("Make the commit-msg hook accept ticket numbers", True, False),
        ("Which commit broke the build?", True, False),
        ("commit messages should name the ticket", True, False),
        ("don't commit yet", True, False),
    ],
)
def test_asking_for_the_commit_takes_a_request_and_a_commit(
    machine, shop, prompt, commits, is_habit
):
    for day in (1, 2, 3):
        session = on(machine, shop, day).work("Add tide alerts").user(prompt)
        if commits:
            session.commit(f"abc123{day}", "Add")
    night()
    assert bool(greeted("Habit")) == is_habit
