"""From a line to its commit, session, request and reasons."""

import pytest

from hitherto import HithertoError, forget, remember
from hitherto.api.import_ import import_history
from hitherto.api.why import why
from tests.support.machine import git, write

LINE = "LABELS_PER_PAGE = 10\n"
REST = "".join(f"def unchanged_{number}(): pass\n" for number in range(9))
REQUEST = "The label printer drops the end of long orders"
REASON = "Pages hold ten labels, because the printer's buffer takes only 4 KB at a time."
SUBJECT = "Print labels in pages"


def commit(shop, message, session=None):
    git(shop, "add", ".")
    git(shop, "commit", "-m", message, *[f"--date={s.clock[0]:%FT%TZ}" for s in [session] if s])
    return git(shop, "rev-parse", "HEAD").strip()


@pytest.fixture
def session(machine, shop):
    write(shop / "labels.py", REST)
    commit(shop, "Begin the labels")
    git(shop, "checkout", "-b", "pages")
    made = machine.session(shop).work("Translate the login page", "login.py")
    made.user(REQUEST).edit("labels.py", new=LINE).reply(REASON).user("commit it")
    write(shop / "labels.py", LINE + REST)
    made.commit(commit(shop, SUBJECT, made)[:7], SUBJECT).reply("Committed.")
    import_history()
    return made


def told(place):
    return [(reason.kind, reason.text) for reason in why(place).reasons]


def test_a_line_leads_to_its_commit_session_request_and_reason(machine, shop, session):
    assert told("labels.py:1") == [("commit", SUBJECT), ("request", REQUEST), ("settled", REASON)]
    sha = git(shop, "rev-parse", "HEAD").strip()
    for reason in machine.json("why", "labels.py:1")["reasons"]:
        assert (reason["commit"], reason["session"]) == (sha, session.id)
        assert reason["ref"] and reason["time"]
    assert f"Made in session {session.id[:8]}\n" in machine.run("why", "labels.py:1").stdout


@pytest.mark.parametrize("how", ["rename", "rebase", "squash"])
def test_it_survives(shop, session, how):
    git(shop, "checkout", "main")
    write(shop / "other.py", "x = 1\n")
    commit(shop, "Move on")
    if how == "squash":
        git(shop, "merge", "--squash", "pages")
        commit(shop, f"Printing (#7)\n\n* {SUBJECT}\n\n* Tidy up")
    else:
        git(shop, "rebase", "main", "pages")
    if how == "rename":
        git(shop, "mv", "labels.py", "stickers é.py")
        commit(shop, "Call them stickers")
    assert ("request", REQUEST) in told("stickers é.py:1" if how == "rename" else "labels.py:1")


def test_it_says_when_it_does_not_know(machine, session):
    assert told("labels.py:5") == [("commit", "Begin the labels")]
    assert "is not known" in machine.run("why", "labels.py:5").stdout


def test_a_line_that_is_not_committed_leads_to_the_edit_that_holds_it(machine, shop, session):
    machine.session(shop).user("Make the margin wider").edit("labels.py", new="MARGIN_IN_MM = 4")
    write(shop / "labels.py", f"MARGIN_IN_MM = 4\nBY_HAND_ONLY = 5\n{LINE}{REST}")
    import_history()
    assert told("labels.py:1") == [("request", "Make the margin wider")]
    assert told("labels.py:2") == [] and why("labels.py:2").unknown


def test_a_file_has_only_the_decisions_that_still_stand(shop, session):
    remember("labels.py must stay ASCII", kind="decision")
    assert {("memory", "labels.py must stay ASCII"), ("settled", REASON)} <= set(told("labels.py"))
    write(shop / "labels.py", REST)
    commit(shop, "The new printer has no limit")
    assert ("settled", REASON) not in told("labels.py")


def test_what_was_forgotten_is_not_told(session):
    forget(session=session.id, apply=True)
    assert told("labels.py:1") == [("commit", SUBJECT)]


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("labels.py:11", "has lines 1 to 10"),
        ("labels.py:0", "has lines 1 to 10"),
        ("--all", "There is no file"),
        (".", "is a folder"),
        ("../loose.py:1", "not in a git repository"),
        ("new.py", "git has no lines"),
    ],
)
def test_bad_input_gets_one_clear_message(shop, session, place, message):
    for path in (shop / "new.py", shop.parent / "loose.py"):
        write(path, "x = 1\n")
    with pytest.raises(HithertoError, match=message):
        why(place)


def test_a_session_is_not_blamed_for_a_later_commit_of_the_same_name(machine, shop):
    made = machine.session(shop, at="2026-03-01T10:00:00Z").user("Add a margin").edit("labels.py")
    write(shop / "labels.py", "MARGIN = 4\n")
    commit(shop, "wip", made)
    made.commit("abc1234", "wip")  # its hash from before a rebase
    write(shop / "labels.py", "MARGIN = 4\nBY_HAND_ONLY = 5\n")
    git(shop, "commit", "-am", "wip", "--date=2026-03-20T10:00:00Z")
    import_history()
    assert ("request", "Add a margin") in told("labels.py:1")
    assert told("labels.py:2") == [("commit", "wip")]


def test_a_missing_list_of_revisions_to_ignore_does_not_stop_it(shop, session):
    git(shop, "config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    assert ("request", REQUEST) in told("labels.py:1")


def test_it_prints_an_id_that_tells_the_session_from_others(machine, shop, session):
    alike = machine.session(shop)
    alike.id = f"{session.id[:8]}-zzzz{session.id[13:]}"
    alike.path = alike.path.with_stem(alike.id)
    alike.work("Round the totals")
    import_history()
    assert f"Made in session {session.id[:13]}\n" in machine.run("why", "labels.py:1").stdout


def test_a_purged_sessions_commit_is_not_quoted(session):
    forget(session=session.id, apply=True, purge=True)
    assert told("labels.py:1") == [("commit", "")]
