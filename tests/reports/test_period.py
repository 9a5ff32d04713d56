"""A period's report can be pasted as it is, and misses nothing that git has."""

import os
import subprocess

import pytest

from hitherto import forget, recall, remember
from hitherto.api import projects
from hitherto.api.briefing import report
from hitherto.api.import_ import import_history
from tests.support.history import on
from tests.support.machine import git
from tests.support.secrets import TOKEN

PR = "https://github.com/team/shop/pull/41"


def commit(folder, day, message, author="Dev"):
    when = f"2026-03-{day:02d}T10:00:05Z"
    command = [
        "git",
        "-C",
        folder,
        "-c",
        f"user.name={author}",
        "-c",
        "user.email=d@example.invalid",
    ]
    env = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    subprocess.run([*command, "commit", "-q", "--allow-empty", "-m", message], env=env, check=True)


def test_a_week_is_told_by_thread(machine, shop, now):
    on(machine, shop, 2).work("Build the cart")
    tax = (
        on(machine, shop, 16, branch="tax")
        .work("Charge tax on every order")
        .commit("abc1234", "Add the rate")
    )
    tax.bash("gh pr create --fill", PR).reply("It is open.")
    on(machine, shop, 17, branch="tax").work("Round the tax to whole cents").commit(
        "abc1235", "Round half up"
    )
    on(machine, shop, 19).user("Mend the tests").bash("pytest", "1 failed", error=True).reply("No.")
    commit(shop, 18, "Charge tax (#41)")
    commit(shop, 18, "Drop the fax button (#40)", "Ann")
    commit(shop, 19, "Mend a typo", "Ann")
    import_history()
    remember("Prices exclude tax", kind="decision")
    assert machine.json("briefing", "--since", "7d")["text"].splitlines() == [
        "# 13 Mar to 20 Mar 2026",
        "",
        "## shop",
        "",
        "- **Charge tax on every order** (16 Mar to 17 Mar; `tax`; PR 41; merged)",
        "  - Asked: Round the tax to whole cents",
        "  - Committed:",
        "    - Add the rate",
        "    - Round half up",
        "- **Mend the tests** (19 Mar)",
        "  - Open: The last run of `pytest` failed",
        "- Decided: Prices exclude tax",
        "- Merged: PR 40: Drop the fax button",
        "- Other commits by Ann: Mend a typo",
    ]


def test_a_long_session_gives_each_of_its_days_in_the_period_and_no_other(machine, shop, now):
    session = on(machine, shop, 2)
    for day, thing in enumerate(("cart", "till", "scale", "door", "sign", "roof", "yard"), 2):
        session.clock = on(machine, shop, day).clock
        session.work(f"Build the {thing}").commit(f"abc123{day}", f"Add the {thing}")
    import_history()
    text = report(since="2026-03-03", until="2026-03-07")
    assert "cart" not in text and "yard" not in text
    for thing in ("till", "scale", "door", "sign", "roof"):
        assert f"Build the {thing}" in text and f"Add the {thing}" in text


def test_all_projects_are_told_but_for_those_kept_out(machine, shop, now):
    for folder in (shop, machine.repository("kiosk"), machine.repository("secret")):
        on(machine, folder, 19).work(f"Paint the {folder.name}")
    import_history()
    machine.configure('exclude = ["~/secret"]')
    text = report(since="7d", all_projects=True)
    assert "## shop" in text and "## kiosk" in text and "secret" not in text
    assert "kiosk" not in report(since="7d")
    assert "No work is recorded" in machine.run("briefing", "--until", "2026-01-01").stdout


def test_the_log_brings_back_no_secret_nothing_forgotten_and_no_markup(machine, shop, now):
    commit(shop, 18, f"Set the token {TOKEN}")
    commit(shop, 18, "Hire the zebra")
    commit(shop, 19, "Show ![x](http://example.invalid/x) <img src=x>")
    import_history(source="git")
    forget(recall("zebra")[0].ref, apply=True)
    text = report(since="7d")
    assert "Set the token" in text and TOKEN not in text and "zebra" not in text
    assert "![x]\\(http" in text and "\\<img" in text


@pytest.mark.parametrize("purge", [False, True])
@pytest.mark.parametrize("shown", ["[main abc1234] Feed the llama at noon", ""])
def test_a_forgotten_sessions_commit_does_not_return_from_git(machine, shop, now, purge, shown):
    commit(shop, 17, "Feed the llama at noon")  # with another hash, as after a rebase
    session = on(machine, shop, 17).work("Look after the animals")
    session.bash('git commit -qam "Feed the llama at noon"', shown)
    import_history()
    forget(session=session.id[:8], apply=True, purge=purge)
    commit(shop, 18, "Mend a typo")
    import_history()
    assert "typo" in (text := report(since="7d")) and "llama" not in text
    assert not recall("llama")


def test_a_number_in_a_subject_makes_no_merge_of_work_on_a_branch(machine, shop, now):
    git(shop, "checkout", "-b", "wip")
    commit(shop, 18, "Mend the crash (#12)")
    on(machine, shop, 2).work("Build the cart")
    import_history()
    assert report(since="7d").endswith("- Commits by Dev: Mend the crash (#12)")


def test_the_commits_of_each_clone_are_told_unless_it_is_excluded(machine, shop, now):
    fork = machine.repository("fork", "git@example.invalid:dev/fork.git")
    for folder in (shop, fork):
        on(machine, folder, 17).work(f"Paint the {folder.name}")
        commit(folder, 18, f"Sand the {folder.name}")
    import_history()
    projects.merge("fork", "shop")
    assert "Sand the fork" in (text := report(since="7d")) and "Sand the shop" in text
    machine.configure('exclude = ["~/fork"]')
    assert "Sand the fork" not in report(since="7d")


def test_an_erased_text_does_not_return_from_git(machine, shop, now):
    commit(shop, 18, "Send the invoice to Quaggamart", "Zed Okapison")
    import_history(source="git")
    for text in ("Quaggamart", "Okapison"):
        forget(text=text, apply=True, purge=True)
    text = report(since="7d")
    assert "Send the invoice" in text and "Quaggamart" not in text and "Okapison" not in text


def test_a_commit_in_an_excluded_subfolder_is_not_reported(machine, shop, now):
    commit(shop, 17, "Round the totals", "Dev")
    (shop / "clients").mkdir()
    (shop / "clients/terms.md").write_text("Net 30")
    git(shop, "add", ".")
    commit(shop, 18, "Agree terms with Quaggamart", "Dev")
    import_history(source="git")
    assert "Quaggamart" in report(since="7d")
    machine.configure(f'exclude = ["{shop}/clients"]')
    text = report(since="7d")
    assert "Round the totals" in text and "Quaggamart" not in text
