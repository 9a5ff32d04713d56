"""A period's report can be pasted as it is, and misses nothing that git has."""

import os
import subprocess

from hitherto import forget, recall, remember
from hitherto.api.briefing import report
from hitherto.api.import_ import import_history
from tests.support.history import on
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
