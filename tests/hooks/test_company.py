"""Sessions that run at the same time hear of each other's changes."""

import pytest

from hitherto import clock
from tests.support.machine import context, eventually, git


@pytest.fixture
def other(installed, shop):
    """It is at work in another worktree."""
    tree = installed.home / "shop-tips"
    git(shop, "worktree", "add", "-b", "tips", tree)
    session = installed.session(tree, branch="tips", at=clock.now())
    installed.hook("SessionStart", session, source="startup")
    return session.user("Add tips to the receipt").edit("till/receipt.py")


@pytest.fixture
def own(installed, shop, other):
    session = installed.session(shop, at=clock.now())
    installed.run("stats")
    return session


def call(machine, session, tool, path):
    given = {"file_path": str(session.folder / path)}
    return context(machine.hook("PostToolUse", session, tool_name=tool, tool_input=given))


@pytest.mark.parametrize("tool", ["Read", "Edit"])
def test_a_session_is_told_once_with_the_others_task_and_branch(installed, own, other, tool):
    assert call(installed, own, "Read", "docs/receipt.py") == ""
    hint = call(installed, own, tool, "till/receipt.py")
    assert 'on branch tips, in a session on "Add tips to the receipt"' in hint
    assert call(installed, own, tool, "till/receipt.py") == ""
    assert call(installed, other, "Read", "till/receipt.py") == ""


def test_a_patch_and_a_command_name_the_file_too(installed, shop, own):
    patch = "*** Begin Patch\n*** Update File: till/receipt.py\n+x\n*** End Patch"
    for tool, command in (("apply_patch", patch), ("Bash", "sed -i s/a/b/ till/receipt.py")):
        given = {"tool_name": tool, "tool_input": {"command": command}}
        assert "tips" in context(installed.hook("PostToolUse", installed.session(shop), **given))


def test_an_edit_in_mid_turn_becomes_known_without_a_stop(installed, own, other):
    installed.hook("SessionStart", own.user("Round the totals"), source="startup")
    installed.run("stats")
    call(installed, other.edit("till/totals.py"), "Edit", "till/totals.py")
    assert eventually(lambda: "tips" in call(installed, own, "Read", "till/totals.py"))


def test_the_greeting_marks_a_session_only_while_it_runs(installed, shop, own, other):
    assert "(still running) [e" in installed.greeting(shop)
    installed.hook("SessionEnd", other)
    assert "tips" in (greeting := installed.greeting(shop)) and "running" not in greeting
    assert call(installed, own, "Read", "till/receipt.py") == ""


def test_one_that_was_killed_long_ago_or_works_elsewhere_is_no_company(installed, own, monkeypatch):
    elsewhere = installed.session(installed.repository("tide"))
    installed.hook("SessionStart", elsewhere, source="startup")
    assert call(installed, elsewhere, "Read", "till/receipt.py") == ""
    monkeypatch.setenv("HITHERTO_NOW", clock.shift(clock.now(), days=0.2))
    assert call(installed, own, "Read", "till/receipt.py") == ""


def test_each_file_of_one_command_is_told(installed, own, other):
    other.bash("sed -i s/a/b/ till/tax.py till/tips.py")
    installed.run("stats")
    for path in ("till/tax.py", "till/tips.py"):
        assert path in call(installed, own, "Read", path)
