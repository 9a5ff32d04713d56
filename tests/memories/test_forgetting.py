import sqlite3
from contextlib import closing

import pytest

from hitherto import HithertoError, forget, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.events import post
from hitherto.api.import_ import import_history
from hitherto.api.link import link
from hitherto.api.read import read
from tests.support.machine import write

FACT = "The vault code word is Zanzibar"


@pytest.fixture
def told(machine, shop, monkeypatch):
    """A session in which the user told a fact, and the memory written from it."""
    session = machine.session(shop).work("Cache the station list")
    session.record("ai-title", aiTitle="Zanzibar notes").user(f"Please note: {FACT}!")
    import_history()
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CODE_SESSION_ID", session.id)
        ref = remember(FACT, kind="decision", key="zanzibar", tag="zanzibar").ref
    session.reply("Noted, your code word for the vault: zanzibar.").work("Add tide alerts")
    import_history()
    return session, ref, read(ref).record.cites[0].ref


def test_a_preview_changes_nothing(machine, told):
    _, ref, episode = told
    shown = machine.run("forget", episode).stdout
    assert episode in shown and ref in shown and "--apply" in shown
    assert not forget(ref, purge=True).applied
    assert read(ref).record.state == read(episode).record.state == "active"


def test_retiring_a_memory_can_be_undone(machine, told):
    _, ref, _ = told
    forget(ref, apply=True)
    assert ref not in briefing() and ref not in [hit.ref for hit in recall("zanzibar")]
    assert not list(machine.data.glob("memory/*/*/decision_*"))
    machine.run("forget", ref, "--undo")
    assert ref in briefing() and list(machine.data.glob("memory/*/*/decision_*"))


def test_a_memory_goes_stale_with_its_last_support_only(machine, shop, told):
    session, ref, episode = told
    derived = remember("Something that follows").ref
    link(derived, "cites", ref)
    assert [item.ref for item in forget(episode, apply=True).dependents] == [ref, derived]
    assert read(derived).record.state == "stale"
    assert episode not in [hit.ref for hit in recall("please note zanzibar")]
    forget(episode, undo=True)
    assert read(ref).record.state == read(derived).record.state == "active"
    other = machine.session(shop).user("Said once more")
    import_history()
    machine.run("remember", FACT, env={"CLAUDE_CODE_SESSION_ID": other.id})
    assert forget(session=session.id, apply=True).dependents == []
    assert "station" not in briefing() and recall("station") == []
    import_history(session.path)
    assert recall("station") == []


@pytest.mark.parametrize("target", ["memory", "episode", "session"])
def test_a_purge_leaves_no_byte_and_a_rescan_brings_nothing_back(machine, shop, told, target):
    session, ref, episode = told
    link(remember("A neighbour").ref, "see", ref)
    post(f"fyi: {FACT}")
    write(machine.data / "backups/hitherto-format-0.db", FACT)
    write(machine.data / "logs/hitherto.log", FACT)
    arguments = {"memory": [ref], "episode": [episode], "session": ["--session", session.id]}
    with closing(sqlite3.connect(machine.data / "hitherto.db")) as idle:  # keeps the WAL alive
        idle.execute("SELECT * FROM meta").fetchall()
        report = machine.json("forget", *arguments[target], "--apply", "--purge")
        assert b"zanzibar" not in machine.stored_bytes().lower()
    assert "transcripts" in " ".join(report["out_of_reach"])
    import_history(session.path)
    machine.run("improve")
    assert b"zanzibar" not in machine.stored_bytes().lower()
    assert not list(machine.data.rglob("*zanzibar*"))
    assert bool(recall("station")) == (target != "session")
    with pytest.raises(HithertoError):
        read(ref)
    assert machine.sql("PRAGMA foreign_key_check") == []


def test_a_purge_takes_earlier_versions_and_history_that_is_read_later(machine, shop):
    old = machine.session(shop).user(f"By the way, {FACT.lower()}.").user("Add tide alerts")
    remember(FACT, key="word")
    remember("It has changed", key="word")
    forget("word", apply=True, purge=True)
    assert import_history(old.path).added == 1
    assert b"zanzibar" not in machine.stored_bytes().lower()


def test_a_purge_spares_a_memory_that_only_contains_the_words(shop):
    ref, other = remember("use Redis").ref, remember("Never use Redis for orders").ref
    assert other in " ".join(forget(ref, apply=True, purge=True).out_of_reach)
    assert read(other).record.state == "active"


@pytest.mark.parametrize(
    "options", [{}, {"ref": "nope"}, {"session": "nope"}, {"ref": "a", "session": "b"}]
)
def test_bad_targets(shop, options):
    with pytest.raises(HithertoError):
        forget(**options, apply=True)


def test_purging_a_few_common_words_spares_what_only_shares_them(machine, shop):
    session = machine.session(shop).user("Is the migration done?")
    import_history()
    twin = remember("done", kind="artifact", key="task-9").ref
    report = forget(remember("done", kind="artifact", key="task-7").ref, apply=True, purge=True)
    assert (len(report.memories), report.episodes) == (1, [])
    assert twin in report.out_of_reach[0]
    assert import_history(session.user("The deploy is done").path).added == 1


def test_a_purge_finds_the_rule_without_its_reasons(machine, shop):
    machine.session(shop).work(FACT)
    import_history()
    forget(remember(f"{FACT}\n\nWhy: we need one").ref, apply=True, purge=True)
    assert b"zanzibar" not in machine.stored_bytes().lower()
