"""One path on two machines, with different texts."""

import os
import shutil
from pathlib import Path

import pytest

from hitherto import forget
from hitherto.api import review
from hitherto.api.export import to_file
from hitherto.api.import_ import import_history
from hitherto.api.read import list_memories
from hitherto.api.sync import sync
from tests.support.machine import write
from tests.support.machines import Machines, states

TABS, SPACES = "Indent the Zanzibar code with tabs", "Indent the Quokka code with spaces"
BOTH = {TABS: "disputed", SPACES: "disputed"}


@pytest.fixture
def machines(machine, monkeypatch):
    return Machines(machine, monkeypatch)


def put(machines, name, text):
    import_history(write(machines.on(name) / "AGENTS.md", text))


def ref_of(text):
    return next(m.ref for m in list_memories(state="all").memories if m.text == text)


def everywhere(machines):
    """What both machines hold, once each has read its own file again."""
    found = []
    for name in ("desk", "lap", "desk", "lap"):
        machines.sync(name)
        import_history(Path("AGENTS.md").absolute())
        machines.sync(name)
        found.append(sorted((m.text, m.state) for m in list_memories(state="all").memories))
    assert found[-1] == found[-2] and len(dict(found[-1])) == len(found[-1])
    return dict(found[-1])


@pytest.fixture(params=["before a sync", "after a sync"])
def parted(machines, request):
    put(machines, "desk", TABS)
    machines.sync(*["desk", "lap"][: 1 + (request.param == "after a sync")])
    put(machines, "lap", SPACES)
    machines.sync("lap", "desk", "lap")
    return machines


def test_both_texts_stay_and_each_file_goes_on_feeding_its_own(parted):
    assert states() == BOTH
    put(parted, "desk", f"{TABS} only")
    put(parted, "lap", f"{SPACES} only")
    assert everywhere(parted) == {f"{TABS} only": "disputed", f"{SPACES} only": "disputed"}


def test_a_settled_dispute_stays_settled(parted):
    review.accept(ref_of(SPACES))
    assert everywhere(parted) == {TABS: "superseded", SPACES: "active"}


@pytest.mark.parametrize(("name", "text"), [("desk", SPACES), ("lap", TABS)])
def test_files_that_come_to_agree_leave_one_memory(parted, name, text):
    put(parted, name, text)
    parted.sync(name, "desk", "lap", "desk")
    assert [(m.text, m.state) for m in list_memories().memories] == [(text, "active")]


def restore(machines, name, source):
    machines.on(name)
    to_file(saved := machines.machine.root / "saved.jsonl")
    shutil.rmtree(machines.machine.data)
    if source == "an export":
        import_history(saved)
    machines.sync(name)


@pytest.mark.parametrize("source", ["the remote", "an export"])
@pytest.mark.parametrize("name", ["desk", "lap"])
def test_a_restore_doubles_nothing(parted, name, source):
    restore(parted, name, source)
    assert everywhere(parted) == BOTH


@pytest.mark.parametrize("source", ["the remote", "an export"])
@pytest.mark.parametrize(("name", "text"), [("desk", TABS), ("lap", SPACES)])
def test_a_purged_one_does_not_return_after_a_restore(parted, name, text, source):
    forget(ref_of(text), apply=True, purge=True)
    parted.sync("lap", "desk")
    restore(parted, name, source)
    os.utime("AGENTS.md")
    assert everywhere(parted) == dict.fromkeys(BOTH.keys() - {text}, "active")


@pytest.mark.parametrize("first", ["syncs", "imports"])
@pytest.mark.parametrize(("name", "text"), [("desk", TABS), ("lap", SPACES)])
def test_one_that_was_edited_and_purged_does_not_return(parted, name, text, first):
    put(parted, name, f"{text} only")
    parted.sync(name, {"desk": "lap", "lap": "desk"}[name])
    forget(ref_of(f"{text} only"), apply=True, purge=True)
    sync()
    parted.on(name)
    shutil.rmtree(parted.machine.data)
    if first == "imports":
        put(parted, name, f"{text} only")
    assert everywhere(parted) == dict.fromkeys(BOTH.keys() - {text}, "active")
    assert text not in parted.published()


@pytest.mark.parametrize("name", ["desk", "lap"])
def test_an_edit_after_a_restore_is_a_new_version(parted, name):
    restore(parted, name, "an export")
    own, other = (TABS, SPACES) if name == "desk" else (SPACES, TABS)
    put(parted, name, f"{own} only")
    assert states() == {f"{own} only": "disputed", other: "disputed"}


def test_only_another_machines_export_disputes_an_edit(machines):
    put(machines, "desk", TABS)
    to_file(saved := machines.machine.root / "saved.jsonl")
    shutil.rmtree(machines.machine.data)
    for name, expected in (("desk", {SPACES: "active"}), ("lap", BOTH)):
        machines.on(name)
        import_history(saved)
        put(machines, name, SPACES)
        assert states() == expected


def test_an_edit_of_a_text_that_both_had_is_a_new_version(machines):
    for name in ("desk", "lap"):
        put(machines, name, TABS)
    machines.sync("desk", "lap", "desk")
    put(machines, "desk", SPACES)
    assert everywhere(machines) == {SPACES: "active"}  # the laptop's file is only behind
    put(machines, "lap", SPACES)
    put(machines, "lap", f"{SPACES} only")
    assert everywhere(machines) == {f"{SPACES} only": "active"}


def test_an_edit_of_a_text_that_is_behind_overwrites_nothing(machines):
    for name in ("desk", "lap"):
        put(machines, name, "Indent as you like")
        machines.sync(name)
    put(machines, "desk", TABS)
    machines.sync("desk", "lap")
    put(machines, "lap", SPACES)
    assert everywhere(machines) == BOTH


def test_a_text_that_came_under_the_release_is_not_overwritten(machines, release):
    release("import", write(machines.on("desk") / "AGENTS.md", TABS))
    for name in ("desk", "lap"):
        machines.on(name)
        release("sync", machines.remote)
    put(machines, "lap", SPACES)
    assert everywhere(machines) == BOTH


@pytest.mark.parametrize("first", ["syncs", "imports"])
@pytest.mark.parametrize(("name", "text"), [("desk", TABS), ("lap", SPACES)])
def test_an_edit_after_its_purge_brings_nothing_back_on_a_rebuilt_store(parted, name, text, first):
    parted.on({"desk": "lap", "lap": "desk"}[name])
    forget(ref_of(text), apply=True, purge=True)
    sync()
    write(parted.on(name) / "AGENTS.md", f"{text}, always")
    shutil.rmtree(parted.machine.data)
    if first == "imports":
        import_history(Path("AGENTS.md").absolute())
    assert everywhere(parted) == dict.fromkeys(BOTH.keys() - {text}, "active")
    assert text not in parted.published()
