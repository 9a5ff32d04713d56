"""What is told of work that has since been merged, reverted or deleted."""

import pytest

from hitherto import recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.system import git as real_git
from tests.support.decisions import RULING, TASK, settle
from tests.support.history import findings, greeted, night, on
from tests.support.machine import git, write

pytestmark = pytest.mark.usefixtures("now", "shop")

SUBJECT = "Add surge thresholds"
PLAN = "Implement the following plan:\n# Plan: Compress the prompts\nUse zstd for every prompt."


@pytest.fixture(autouse=True)
def _in_march(monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-03-03T10:05:00Z")


def commit(shop, subject=SUBJECT, path="surge.py"):
    git(shop, "add", write(shop / path, subject))
    git(shop, "commit", "-m", subject)
    return git(shop, "log", "-1", "--format=%h").strip()


def open_pull_request(machine, shop):
    git(shop, "switch", "-c", "surge")
    session = on(machine, shop, 3, branch="surge").user("Send an alert at the flood mark")
    session.edit("surge.py").commit(commit(shop), SUBJECT)
    session.bash("gh pr create -f", "https://github.com/acme/tide/pull/41")
    session.reply("It is committed.\n\nShall I push this to PR 41?")
    git(shop, "switch", "main")


def state(query, kind):
    import_history()
    hit = recall(query, kind=kind)[0]
    assert hit.reverted == (hit.state == "reverted")
    return hit.state


@pytest.mark.parametrize(
    "message",
    [None, "Surge alerts (#41)", f"Surge alerts\n\n* {SUBJECT}\n", SUBJECT],
    ids=["merge", "squash", "listed", "rebase"],
)
def test_a_merge_ends_the_offer_to_push(installed, shop, monkeypatch, message):
    open_pull_request(installed, shop)
    assert "Shall I push" in installed.greeting(shop)
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-03-07T10:00:00Z")
    commit(shop, message) if message else git(shop, "merge", "surge")
    told = installed.greeting(shop)
    assert "Merged since" in told and "push" not in told


@pytest.mark.parametrize("branch", ["main", "surge"])
def test_a_pull_request_of_a_commit_on_the_local_trunk_is_not_merged_yet(machine, shop, branch):
    git(shop, "update-ref", "refs/remotes/origin/main", "HEAD")
    session = on(machine, shop, 3, branch=branch).work("Send alerts").commit(commit(shop), SUBJECT)
    session.bash("gh pr create -f", "https://github.com/acme/tide/pull/41")
    import_history()
    assert "Merged" not in briefing()
    commit(shop, "Surge alerts (#41)")
    assert "Merged since" in briefing()


def test_a_mention_of_a_pull_request_is_no_merge(machine, shop):
    open_pull_request(machine, shop)
    commit(shop, "Prepare for alerts (#41 needs this)")
    import_history()
    assert "Merged" not in briefing()


def test_a_check_that_failed_on_work_after_the_merged_commit_is_still_told(machine, shop):
    session = on(machine, shop, 3, branch="surge").work("Send alerts").commit(commit(shop), SUBJECT)
    session.user("Add ebb alerts").edit("ebb.py").bash("pytest", "FAILED test_ebb.py", error=True)
    import_history()
    assert "Merged since" in briefing() and "test_ebb.py" in briefing()


def test_another_commit_with_a_common_subject_is_no_merge(machine, shop, monkeypatch):
    on(machine, shop, 3, branch="surge").work("Send alerts").commit("1234abc", "Fix lint")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-03-07T10:00:00Z")
    commit(shop, "Fix lint")
    import_history()
    assert "Merged" not in briefing()


def test_a_push_to_a_trunk_of_another_name_is_no_merge(machine, shop):
    git(shop, "branch", "-m", "next")
    session = on(machine, shop, 3, branch="next").work("Send alerts").commit(commit(shop), SUBJECT)
    session.reply("Shall I tag it?")
    git(shop, "update-ref", "refs/remotes/origin/next", "HEAD")
    git(shop, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/next")
    import_history()
    assert "Merged" not in briefing() and "tag it" in briefing()


def test_git_is_asked_only_when_the_repository_changed(machine, shop, monkeypatch):
    open_pull_request(machine, shop)
    import_history(), briefing()
    asked, run = [], real_git.run
    monkeypatch.setattr(real_git, "run", lambda *given: asked.append(given) or run(*given))
    on(machine, shop, 4).work("Cache the station list")
    import_history(), briefing()
    assert asked == []
    git(shop, "merge", "surge")
    assert "PR 41, merged" in briefing() and asked


def test_a_trunk_leads_with_recent_work_and_a_branch_with_its_own(machine, shop):
    on(machine, shop, 1).work("Cache the station list")
    on(machine, shop, 2, branch="tides").work("Add tide alerts")
    on(machine, shop, 18, branch="icons").work("Draw the new icons")
    import_history()
    assert "icons" in greeted("  Asked")[0]
    git(shop, "switch", "-c", "tides")
    assert "tide alerts" in greeted("  Asked")[0]


def test_a_pitfall_goes_with_the_file_that_it_names(machine, shop):
    commit(shop, path="tools/seed.py")
    for day in (4, 5):
        session = on(machine, shop, day).user("Seed the database").edit("tools/seed.py")
        session.bash("python tools/seed.py", "ModuleNotFoundError: No module named 'tide'", True)
        session.bash("uv run python tools/seed.py", "Seeded")
    night()
    assert greeted("Pitfall") and greeted("  Edited")
    git(shop, "mv", "tools", "scripts"), git(shop, "commit", "-m", "Move the tools")
    assert "tools/seed.py" not in briefing()


def test_a_session_that_names_no_task_gets_no_line(machine, shop):
    on(machine, shop, 1).work("Cache the station list")
    on(machine, shop, 2).bash("pytest", "FAILED test_a.py", error=True).reply('{"findings": []}')
    import_history()
    assert "station" in greeted("  Asked")[0] and greeted("Also") == []


@pytest.mark.parametrize(
    "fragment", ["it should be below the header", "or no, do the third", "level=INFO msg=a b c"]
)
def test_a_commit_names_the_task_that_a_fragment_set(machine, shop, fragment):
    on(machine, shop, 1).work(fragment).commit("1234abc", SUBJECT)
    on(machine, shop, 2).work("Cache the station list")
    import_history()
    assert f'"{SUBJECT}"' in greeted("Also")[0]


def test_a_plan_that_the_user_reverted_is_marked_and_never_the_headline(machine, shop):
    session = on(machine, shop, 3).user(PLAN).edit("prompts.py").reply("Prompts now use zstd.")
    session.work("I've reverted your changes - only skip the empty evaluators", "skip.py")
    assert state("zstd", "plan") == state("zstd", "reply") == "reverted"
    assert state("evaluators", "prompt") == "active"
    assert recall("do prompts use zstd?", answer=True).answer is None
    assert '"Compress the prompts" (reverted since)' in briefing()
    assert greeted("  Edited") == ["  Edited: skip.py"]
    on(machine, shop, 4).work("Cache the station list")
    night()
    assert "Compress" not in greeted("Also")[0]
    assert "I've reverted your changes" in findings("outcome")[0].text and greeted("Warning") == []


def test_an_order_to_revert_counts_once_it_is_carried_out(machine, shop):
    session = on(machine, shop, 3).user(PLAN).edit("prompts.py").user("can you revert this change?")
    assert state("zstd", "plan") == "active"
    session.bash("git restore prompts.py")
    assert state("zstd", "plan") == "reverted"


@pytest.mark.parametrize(
    "prompt", ["when they press escape, undo it", "The theme is bad, revert it"]
)
def test_an_order_to_undo_something_else_leaves_the_last_task(machine, shop, prompt):
    on(machine, shop, 3).user(PLAN).edit("prompts.py").work(prompt)
    assert state("zstd", "plan") == "active"


def test_a_revert_that_is_undone_restores_the_work(machine, shop):
    session = on(machine, shop, 3).user(PLAN).edit("prompts.py")
    session.work("revert that", "prompts.py").work("sorry, undo that", "prompts.py")
    assert state("zstd", "plan") == "active"


def test_one_reverted_commit_of_two_leaves_the_request_standing(machine, shop):
    session = on(machine, shop, 3).user(PLAN).edit("a.py").commit(commit(shop), SUBJECT)
    session.edit("b.py").commit(commit(shop, "Pad the frames", "b.py"), "Pad the frames")
    git(shop, "revert", "--no-edit", "HEAD")
    assert state("zstd", "plan") == "active"
    assert ["reverted" in line for line in greeted("  Committed")] == [False, True]


def test_a_reverted_conclusion_is_no_hint_until_it_is_reapplied(machine, shop, monkeypatch):
    settle(on(machine, shop, 3)).edit("surge.py").commit("1234abc", SUBJECT)
    commit(shop)  # with another hash, as after a rebase
    on(machine, shop, 4).work("Cache the station list")
    import_history()
    for day, is_told in [(6, False), (7, True)]:
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"2026-03-0{day}T10:00:00Z")
        git(shop, "revert", "--no-edit", "HEAD")
        assert (RULING in briefing(task=TASK)) == is_told


def test_a_decision_that_the_model_noted_goes_with_its_work(machine, shop, monkeypatch):
    session = on(machine, shop, 3).user(PLAN).edit("prompts.py")
    import_history()
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CODE_SESSION_ID", session.id)
        remember("Prompts are compressed with zstd", kind="decision")
    assert greeted("Decided")
    session.user("I reverted all of that.").reply("Understood.")
    assert state("zstd", "decision") == "reverted" and greeted("Decided") == []


def test_the_daily_briefing_is_about_work_that_is_still_open(machine, shop):
    open_pull_request(machine, shop)
    on(machine, shop, 19, branch="surge").work("Word the alert better")
    night()
    page = machine.data / "memory/global/daily_briefing.md"
    assert findings("thread") and "Thread on branch surge" in page.read_text()
    assert page.read_text().count("agents") == 1
    git(shop, "merge", "surge")
    night()
    assert "Thread" not in page.read_text()
