"""Conclusions, cures and mutes on a second machine."""

import random
import re
import shutil
from pathlib import Path

import pytest

from hitherto import clients, forget, improve, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.export import to_file
from hitherto.api.import_ import import_history
from hitherto.api.mute import list_muted, mute
from hitherto.api.pause import set_paused
from hitherto.api.read import read
from hitherto.api.sync import sync
from hitherto.api.why import why
from hitherto.clients import HookEvent
from hitherto.config import Mem0
from hitherto.hooks import moments
from hitherto.mirrors.mem0 import items
from hitherto.store import db as store
from tests.support import decisions
from tests.support.decisions import RULING, TASK, commit, settle
from tests.support.machine import git
from tests.support.machines import PROJECT, Machines, states
from tests.support.terminal import converse

REQUEST = "Uploads to the billing proxy hang after a quiet minute"
REASON = "Keep-alive is off now, because the Quillhaven proxy drops idle sockets without a reset."
ERROR = "ModuleNotFoundError: No module named 'marzipan'"


@pytest.fixture
def machines(machine, monkeypatch):
    several = Machines(machine, monkeypatch)
    several.on("desk")
    return several


@pytest.fixture
def session(machines):
    """On the desktop: a ruling, a reason and a cure."""
    made = settle(machines.machine.session(Path.cwd())).edit("refunds.py")
    made.commit("abc1234", "Send refunds to the card").reply("Done.").user(REQUEST)
    made.bash("pytest", ERROR, error=True).bash("pip install marzipan").bash("pytest", "3 passed")
    made.bash("grep marmalade notes.txt").edit("client.py").reply(REASON)
    import_history()
    return made


def hint(task=TASK):
    return briefing(task=task).partition("past records that may bear")[2]


def cure(machines):
    return moments.hint(machines.machine.session(Path.cwd()).failure("pytest", ERROR))


def last_ref(text):
    return re.findall(r"\[(e[0-9a-f]{12})\]", text)[-1]


def without_refs(text):
    return re.sub(r"\[e[0-9a-f]{12}\]", "", text)


def test_the_second_machine_gets_the_same_hints_and_no_raw_episode(machines, session):
    expected = [without_refs(text) for text in (hint(), cure(machines))]
    assert RULING in expected[0] and "pip install marzipan" in expected[1]
    machines.sync("desk", "lap")
    assert [without_refs(text) for text in (hint(), cure(machines))] == expected
    assert read(last_ref(hint())).record.text == RULING
    assert "drops idle sockets" in hint("why is keep-alive off?")
    assert REASON in [hit.text for hit in recall("keep-alive")]
    assert "marmalade" not in machines.published() and "voucher" not in machines.published()
    assert [machines.sync(name).sent for name in ("lap", "desk")] == [0, 0]


def test_the_agents_learn_nothing_from_an_extract(machines):
    for _ in "123":
        made = machines.machine.session(Path.cwd())
        made.work("From now on, never deploy on Fridays, because nobody is on call at the weekend.")
    import_history()
    improve()
    learnt = states()
    machines.sync("desk", "lap")
    improve()
    assert recall("deploy on Fridays", kind="prompt") and states().keys() <= learnt.keys()
    assert machines.machine.sql("SELECT count(*) FROM memories") == [(1,)]


@pytest.mark.parametrize("how", ["as it is", "rebased", "after another task", "by hand"])
def test_why_gives_the_request_and_the_reason(machines, how):
    subject, there = "Turn keep-alive off for the proxy", machines.on("lap")
    made = machines.machine.session(machines.on("desk")).user(REQUEST).edit("client.py")
    made.reply(REASON)
    if how == "after another task":
        made.work("Translate the login page into Finnish", "login.py")
    sha = commit(there, "client.py", subject, f"--date={made.clock[0]:%FT%TZ}")
    if how == "by hand":
        git(there, "commit", "--amend", "--no-edit", "--date=1 hour ago")
        sha = ""
    else:
        made.user("commit it").commit(sha[:7] if how == "as it is" else "1234567", subject)
    import_history()
    machines.sync("desk", "lap")
    found = why("client.py:1")
    assert [reason.text for reason in found.reasons] == [subject, REQUEST, REASON]
    assert (found.reasons[-1].session, found.reasons[-1].is_sure) == (made.id, bool(sha))
    assert read(found.reasons[-1].ref).record.text == REASON and not found.unknown


def assert_nowhere(machines, *words):
    machines.sync("desk", "lap", "desk")
    for name in ("desk", "lap", "new"):
        machines.sync(name)
        everything = machines.machine.stored_bytes().decode(errors="replace") + machines.published()
        assert [word for word in words if word in everything.lower()] == []


@pytest.mark.parametrize("where", ["desk", "lap"])
def test_an_erased_text_leaves_every_machine_and_the_rest_stays(machines, session, where):
    machines.sync("desk", "lap", where)
    for text in ("Quillhaven", "marzipan", "chargeback"):
        forget(text=text, apply=True, purge=True)
    machines.sync(where)
    assert not re.search("Quillhaven|marzipan|chargeback", machines.published())
    assert_nowhere(machines, "quillhaven", "marzipan", "chargeback")
    assert "counts that as a [erased]" in hint()


@pytest.mark.parametrize("where", ["desk", "lap"])
def test_a_purged_memory_takes_the_extracts_that_say_it(machines, session, where):
    ref = remember(REASON).ref
    machines.sync("desk", "lap", where)
    forget(ref, apply=True, purge=True)
    machines.sync(where)
    assert "Quillhaven" not in git(machines.remote, "grep", "-h", "", "hitherto", "--", "extracts")
    assert_nowhere(machines, "quillhaven")
    assert RULING in hint()


@pytest.mark.parametrize("what", ["episode", "session"])
def test_a_purge_where_it_ran_reaches_the_others(machines, session, what):
    machines.sync("desk", "lap", "desk")
    named = {"ref": recall("chargeback")[0].ref} if what == "episode" else {"session": session.id}
    forget(**named, apply=True, purge=True)
    assert_nowhere(machines, "chargeback")


def test_the_purge_of_an_extract_takes_its_episode_too(machines, session):
    machines.sync("desk", "third", "lap")
    forget(last_ref(hint()), apply=True, purge=True)
    machines.sync("lap", "third")
    assert "chargeback" not in machines.published()
    assert b"chargeback" not in machines.machine.stored_bytes()
    assert_nowhere(machines, "chargeback")
    assert recall("keep-alive")


@pytest.mark.parametrize("holder", ["where it ran", "an export"])
def test_a_purged_session_goes_wherever_it_is_whole(machines, session, holder):
    to_file(saved := machines.machine.root / "all.jsonl")
    machines.sync("desk", "third", "lap")
    if holder == "an export":
        import_history(saved)
        machines.on("desk")
    forget(session=session.id, apply=True, purge=True)
    sync()
    assert not re.search("chargeback|billing", machines.published())
    machines.sync("third")
    assert b"chargeback" not in machines.machine.stored_bytes()
    machines.on("desk")
    session.work("More on the chargeback")
    assert_nowhere(machines, "chargeback", "marmalade", "billing")
    machines.on("desk")
    shutil.rmtree(machines.machine.data)
    machines.sync("desk")
    import_history()
    assert not recall("marmalade")


def test_a_session_that_is_only_forgotten_elsewhere_stays_where_it_ran(machines, session):
    machines.sync("desk", "lap")
    forget(session=session.id, apply=True)
    machines.sync("lap", "desk")
    assert recall("marmalade")


def test_forgetting_and_its_undoing_follow(machines, session):
    machines.sync("desk", "lap", "desk")
    ref = recall("chargeback")[0].ref
    for options, is_told in (({"apply": True}, False), ({"undo": True}, True)):
        machines.on("desk")
        forget(ref, **options)
        machines.sync("desk", "lap")
        assert (RULING in hint()) == is_told


def test_a_project_that_is_kept_out_on_one_machine_purges_nothing(machines, session):
    machines.on("lap")
    machines.machine.configure(f'exclude = ["{Path.cwd()}"]')
    machines.sync("desk", "lap", "desk", "third")
    assert RULING in hint()


@pytest.mark.parametrize("how", ["clone", "worktree", "subfolder"])
def test_a_session_in_a_folder_that_is_now_excluded_stays_here(machines, session, how):
    other = machines.machine.home / "clients/shop"
    if how == "clone":
        machines.machine.repository("clients/shop", PROJECT)
    elif how == "worktree":
        git(Path.cwd(), "worktree", "add", other)
    else:
        (other := Path.cwd() / "clients/shop").mkdir(parents=True)
    machines.machine.session(other).user("Bill Zanzibar by the hour").edit("a.py").reply(REASON)
    import_history()
    newest = machines.machine.repository("new/shop", PROJECT)  # which is the main folder
    machines.machine.session(newest).work("Translate the login page", "login.py")
    import_history()
    machines.machine.configure(f'exclude = ["{other.parent}"]')
    machines.sync("desk")
    assert "Zanzibar" not in machines.published() and RULING in machines.published()
    with store.connect() as db:
        mirrored = str(items.lag(db, Mem0(tool_calls=True)).unsent)
    assert not re.search(r"Zanzibar|\ba\.py", mirrored) and "refunds.py" in mirrored
    machines.machine.configure("")
    machines.sync("desk")
    assert "Zanzibar" in machines.published()


def test_a_paused_project_sends_nothing_new(machines, session):
    machines.sync("desk")
    session.user("Rename the ledger table").edit("ledger.py")
    session.reply(
        "It is called journal now, because the auditors in Zanzibar use that word for it."
    )
    session.user("thanks").reply("Any time.")
    import_history()
    set_paused(None, True)
    machines.sync("desk")
    assert not re.search("Zanzibar|ledger", machines.published()) and RULING in machines.published()
    for text in (REASON, REQUEST):
        assert text in machines.published()
        forget(next(hit.ref for hit in recall(text) if hit.text == text), apply=True)
        machines.sync("desk")
        assert text not in machines.published()
    set_paused(None, False)
    machines.sync("desk")
    assert "Zanzibar" in machines.published()


def test_the_session_itself_replaces_its_extracts(machines, session):
    to_file(machines.machine.root / "all.jsonl")
    machines.sync("desk", "lap")
    import_history(machines.machine.root / "all.jsonl")
    machines.sync("lap", "desk", "lap")
    assert machines.machine.sql("SELECT ref FROM episodes WHERE via = 'sync'") == []
    assert hint().count(RULING) == 1


def test_a_damaged_file_is_named_and_costs_nothing(machines, session):
    machines.sync("desk", "lap")
    clone = machines.machine.root / "clone"
    git(machines.machine.root, "clone", "--branch=hitherto", machines.remote, clone)
    (path,) = clone.glob("extracts/*")
    path.write_text(path.read_text()[:90])
    git(clone, "commit", "-am", "Cut")
    git(clone, "push")
    assert path.name in sync()[0].problems[0] and RULING in hint()
    machines.on("desk")
    sync()
    machines.sync("new")
    assert RULING in hint()


@pytest.mark.parametrize("where", ["desk", "lap"])
@pytest.mark.parametrize("what", ["conclusion", "cure", "session", "memory"])
def test_a_mute_and_its_undoing_travel(machines, session, where, what):
    rule = remember("Logs go to Loki", pin=True).ref
    other = {"desk": "lap", "lap": "desk"}[where]
    told = {
        "conclusion": lambda: hint() * (RULING in hint()),
        "cure": lambda: cure(machines),
        "session": lambda: "".join(re.findall("Last session.*", briefing())),
        "memory": lambda: "Loki" * ("Loki" in briefing()),
    }[what]
    machines.sync("desk", "lap", where)
    mute(rule if what == "memory" else last_ref(told()))
    machines.on("desk")
    session.work("Then translate the login page")  # which replaces its summary
    import_history()
    for name in (where, other, where, other):
        machines.sync(name)
        assert not told()
    for muted in list_muted():
        mute(muted.ref, undo=True)
    machines.sync(other, where, other)
    for name in (where, other):
        machines.sync(name)
        assert told() and list_muted() == []


def test_a_muted_pitfall_has_no_cure_elsewhere(machines):
    for _ in "123":
        made = machines.machine.session(Path.cwd()).user(REQUEST).bash("pytest", ERROR, error=True)
        made.bash("pip install marzipan").bash("pytest", "3 passed")
    import_history()
    improve("patterns")
    machines.sync("desk", "lap")
    assert cure(machines)
    machines.on("desk")
    mute(recall("marzipan", tag="pitfall")[0].ref)
    machines.sync("desk", "lap")
    assert not cure(machines)


def test_after_the_release_nothing_more_leaves_until_the_user_agrees(machines, release):
    run = machines.machine.run
    settle(machines.machine.session(Path.cwd())).edit("refunds.py").reply("Done.")
    release("import")
    release("sync", machines.remote)
    for arguments in ((), (machines.remote,), ("--yes",)):
        assert "None of that leaves until you agree" in run("sync", *arguments).stderr
    improve()
    assert not git(machines.remote, "ls-tree", "hitherto", "extracts")
    assert "--conclusions" in machines.machine.checks(code=1)["sync"]["detail"]
    assert run("sync", "--conclusions").stderr == ""
    machines.sync("lap")
    assert RULING in hint()
    machines.on("desk")
    run("sync", "--no-conclusions")
    assert run("sync").stderr == "" and not git(machines.remote, "ls-tree", "hitherto", "extracts")
    machines.sync("lap")
    assert RULING not in hint()


def test_a_machine_on_the_release_neither_minds_nor_damages_them(machines, session, release):
    mute(remember("Logs go to Loki").ref)
    sent = machines.sync("desk").sent
    ours = git(machines.remote, "ls-tree", "hitherto", "extracts", "mutes")
    machines.on("old")
    release("remember", "Prices exclude tax")
    (done,) = release("sync", machines.remote)["mirrors"]
    assert (done["error"], done["problems"], done["sent"], done["received"]) == (
        "",
        [],
        1,
        sent - 1,
    )
    assert git(machines.remote, "ls-tree", "hitherto", "extracts", "mutes") == ours
    assert "Last session on" in release("briefing")["text"]
    secret = release("remember", RULING)["ref"]
    release("sync")
    machines.sync("desk")
    machines.on("old")
    release("forget", secret, "--apply", "--purge")
    release("sync")
    machines.sync("desk", "lap")
    assert {"Logs go to Loki", "Prices exclude tax"} <= states().keys()
    assert "drops idle sockets" in hint("why is keep-alive off?") and RULING not in hint()


@pytest.mark.parametrize("seed", range(3))
def test_three_machines_agree_on_what_is_muted_and_a_copy_does_no_harm(machines, seed):
    chance, names = random.Random(seed), ("desk", "lap", "spare")
    refs = [remember(text).ref for text in ("Logs go to Loki", "Prices exclude tax")]
    machines.sync(*names)
    shutil.copytree(machines.machine.data, backup := machines.machine.root / "backup")
    for _ in range(16):
        machines.on(name := chance.choice(names))
        ref = chance.choice(refs)
        mute(ref, undo=ref in [one.ref for one in list_muted()])
        if chance.random() < 0.5:
            machines.sync(name)
    machines.sync(*names, *names)
    muted = list_muted()
    shutil.rmtree(machines.machine.data)
    shutil.copytree(backup, machines.machine.data)
    for name in reversed(names):
        assert machines.sync(name).sent == 0 and list_muted() == muted


def test_a_terminal_asks_before_more_leaves_and_before_joining_others(machines, release):
    settle(machines.machine.session(Path.cwd())).edit("refunds.py").reply("Done.")
    release("import")
    release("sync", machines.remote)
    converse("sync", answers=[("Send those too?", "y")])
    machines.on("lap")
    converse("sync", machines.remote, answers=[("Are all of those yours?", "y")])
    assert RULING in hint()


def test_a_muted_commit_is_muted_in_the_other_clone(machines):
    desk, lap = machines.on("desk"), machines.on("lap")
    commit(desk, "labels.py", decisions.REASON, "--date=2026-01-05T10:00:00Z")
    task = "Put forty labels on each page, the printer buffer is fine"
    git(lap, "fetch", desk, "main")
    git(lap, "reset", "--hard", "FETCH_HEAD")
    for name in ("lap", "desk"):
        machines.machine.session(machines.on(name)).work("Translate the login page")
        import_history()
        import_history(source="git")
        assert "4 KB" in hint(task)
    mute(last_ref(hint(task)))
    machines.sync("desk", "lap")
    assert "4 KB" not in hint(task)


def test_a_session_that_has_just_arrived_is_told_once(machines, session):
    machines.sync("desk", "lap")

    def told(prompt):
        name = machines.machine.session(Path.cwd()).id
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": name, "prompt": prompt}
        return moments.hint(HookEvent(clients.get("claude"), payload | {"cwd": str(Path.cwd())}))

    for prompt in (
        "Why did we turn keep-alive off for the billing proxy uploads?",
        "Uploads to the billing proxy hang again, fix the idle sockets in client.py",
        "What did we decide about refunds last time?",
    ):
        text = told(prompt)
        assert (text.count(REQUEST), text.count("Quillhaven")) == (1, 1), text
    assert RULING in told(TASK)  # which the summary lacks
