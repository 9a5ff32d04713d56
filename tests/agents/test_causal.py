import pytest

from hitherto import forget, remember
from hitherto.api.read import read
from tests.support.history import findings, greeted, night, on
from tests.support.machine import git, write

pytestmark = pytest.mark.usefixtures("now", "shop")

DECISION = "Recycle connections hourly with pool_recycle"


def commit(shop, monkeypatch, day, *arguments):
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"2026-03-{day:02d}T10:05:00Z")
    git(shop, *arguments)
    return git(shop, "log", "-1", "--format=%h").strip()


@pytest.fixture
def decision(now):
    return remember(DECISION, kind="decision", valid_from="2026-03-03T09:00Z").ref


def implement(machine, shop, monkeypatch, branch="main"):
    git(shop, "add", write(shop / "engine.py", "pool_recycle = 3600"))
    sha = commit(shop, monkeypatch, 3, "commit", "-m", "Recycle connections")
    session = on(machine, shop, 3, branch=branch).user("Stop the stale connections")
    session.edit("engine.py", "pool_recycle = 3600").bash("pytest", "3 passed")
    session.bash("git commit -am 'Recycle connections'", f"[{branch} {sha}] Recycle connections")
    return session, sha


def test_passing_checks_and_a_merge_raise_importance_once(machine, shop, monkeypatch, decision):
    git(shop, "switch", "-c", "pool")
    _, sha = implement(machine, shop, monkeypatch, "pool")
    night()
    assert read(decision).record.importance == 0.6
    git(shop, "switch", "main"), git(shop, "merge", "pool")
    night()
    (outcome,) = findings("outcome")
    assert all(part in outcome.text for part in (DECISION, sha, "`pytest` passing", "merge of"))
    assert night() == [] and read(decision).record.importance == 0.7
    assert greeted("Warning") == []


def test_a_revert_in_the_repository_turns_it_into_a_warning(machine, shop, monkeypatch, decision):
    _, sha = implement(machine, shop, monkeypatch)
    revert = commit(shop, monkeypatch, 6, "revert", "--no-edit", sha)
    night()
    (line,) = greeted("Warning")
    assert DECISION in line and f"a revert of {sha} in {revert} on 6 Mar 2026" in line
    assert read(decision).record.state == "active" and greeted("Decided") == []
    commit(shop, monkeypatch, 7, "revert", "--no-edit", revert)
    night()
    assert greeted("Warning") == [] and len(greeted("Decided")) == 1


def test_a_later_error_that_names_what_it_added(machine, shop, monkeypatch, decision):
    implement(machine, shop, monkeypatch)
    later = on(machine, shop, 5).user("Deploy says\nTypeError: invalid argument pool_recycle")
    later.edit("engine.py", "pass").bash("pytest", "3 passed")
    night()
    (warning,) = findings("warning")
    assert DECISION in warning.text and "an error naming `pool_recycle` on 5 Mar" in warning.text
    forget(session=later.id, apply=True)
    assert greeted("Warning") == []


def test_shared_words_and_a_reply_that_says_done_link_nothing(machine, shop):
    ref = remember("Use a connection pool for the database", kind="decision").ref
    on(machine, shop, 20).work("Use a connection pool for the database").reply("Done.")
    on(machine, shop, 21).user("Error: the database connection pool is broken").edit("app.py")
    assert night("causal") == [] and read(ref).record.importance == 0.5


def test_importance_stays_within_bounds(machine, shop, monkeypatch):
    ref = remember(DECISION, kind="decision", importance=0.95, valid_from="2026-03-03").ref
    _, sha = implement(machine, shop, monkeypatch)
    commit(shop, monkeypatch, 6, "revert", "--no-edit", sha)
    night()
    assert read(ref).record.importance == 1


def test_a_forgotten_decision_takes_its_warning_along(machine, shop, monkeypatch, decision):
    _, sha = implement(machine, shop, monkeypatch)
    commit(shop, monkeypatch, 6, "revert", "--no-edit", sha)
    night()
    forget(decision, apply=True)
    night()
    assert findings("warning") == []


def test_a_revert_of_head_is_read_from_the_transcript(machine, shop, decision):
    session = on(machine, shop, 3).user("Stop the stale connections")
    session.edit("engine.py", "pool_recycle = 3600")
    session.bash("git commit -am 'Recycle'", "[main 1234abc] Recycle")
    on(machine, shop, 4).user("Undo that work").bash(
        "git revert HEAD --no-edit", '[main 5678def] Revert "Recycle"'
    )
    night()
    assert "a revert of 1234abc" in greeted("Warning")[0]


def test_a_request_or_a_broken_ban_is_no_warning(machine, shop):
    remember("Never use legacy_auth", kind="decision", valid_from="2026-03-01T09:00Z")
    on(machine, shop, 2).user("Add a login").edit("a.py", "legacy_auth(order_total)")
    on(machine, shop, 3).user("Add error handling for order_total").edit("a.py")
    on(machine, shop, 4).user("Run it").bash("python a.py", "NameError: legacy_auth", error=True)
    night()
    assert findings("warning") == []


def test_a_revert_does_not_blame_another_commit_with_the_same_subject(machine, shop):
    on(machine, shop, 1).work("Bump the linter").commit("aaaaaa1", "Update dependencies")
    on(machine, shop, 10).work("Bump the framework").commit("bbbbbb2", "Update dependencies")
    undone = '[main cccccc3] Revert "Update dependencies"'
    on(machine, shop, 11).user("Undo the framework bump").bash("git revert bbbbbb2", undone)
    night()
    (warning,) = findings("warning")
    assert "a revert of bbbbbb2" in warning.text


def test_a_name_that_was_changed_and_changed_back(machine, shop):
    on(machine, shop, 1).work("Rename fetch_all to load_all")
    on(machine, shop, 2).work("The repo has been renamed to `tidepool`, so replace `tide-pool`")
    on(machine, shop, 3).work("Rename load_all to read_all")
    assert night("causal") == []
    on(machine, shop, 4).work("We renamed the repo from acme/tidepool to acme/tide-pool")
    night()
    (line,) = greeted("Warning")
    assert "to `tidepool` on 2 Mar" in line and "back to `tide-pool` on 4 Mar" in line
    on(machine, shop, 19).work("Draw the new icons")
    night()
    assert greeted("Warning") == [] and findings("warning")
