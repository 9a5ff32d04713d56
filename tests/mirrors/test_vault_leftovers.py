"""What sync tools, git and editors leave in the vault changes no memory, and `status` names it."""

import os
import shutil

import pytest

from hitherto import forget, improve, remember
from hitherto.api.read import read
from tests.support.machine import write
from tests.support.machines import states

TEXT = "The retry limit is 9\nWhy: the gateway drops every tenth call"


@pytest.fixture
def note(machine, shop):
    machine.session(shop).work("Cache the station list")
    machine.run("import")
    remember("The retry limit is 5", key="retry")
    return next(machine.data.glob("memory/projects/*/project_retry.md"))


def conflict_copy(ending):
    def leave(note, old):
        copy = write(note.with_stem(note.stem + ending), note.read_text().replace("is 9", "is 2"))
        os.utime(copy, (1e9, 1e9))
        return copy

    return leave


LEFTOVERS = {
    "an old copy": lambda note, old: write(note, old),
    "an old buffer": lambda note, old: write(note, old + "Why: a typo mended\n"),
    "an old copy of format 1": lambda note, old: write(
        note, old.replace("ref_version", "x").replace("format: 2", "format: 1")
    ),
    "an old copy by another name": lambda note, old: write(note.with_name("kept.md"), old),
    "Dropbox": conflict_copy(" (Ana's conflicted copy 2026-03-01)"),
    "Drive": lambda note, old: write(note.with_stem(f"Copy of {note.stem}"), old + "More\n"),
    "a rival": lambda note, old: write(note.with_stem("b"), old.replace("is 5", "is 2")),
    "a cut at a line's end": lambda note, old: write(note, note.read_text().partition("\nWhy")[0]),
    "iCloud": conflict_copy(" 2"),
    "OneDrive": conflict_copy("-DESKTOP-4F2"),
    "Syncthing": lambda note, old: write(note.with_name("a.sync-conflict-20260301.md"), "It is 2"),
    "a page": lambda note, old: shutil.copy(
        note.with_name("MEMORY.md"), note.with_name("MEMORY 2.md")
    ),
    "a log": lambda note, old: shutil.copy(
        note.with_name("episodic_sessions.md"), note.with_name("s.md")
    ),
    "merge markers": lambda note, old: write(
        note,
        note.read_text() + "<<<<<<< HEAD\r\nUp to 3\r\n=======\r\nUp to 4\r\n>>>>>>> theirs\r\n",
    ),
    "no body": lambda note, old: write(note, note.read_text().partition("\n\n")[0]),
    "half a body": lambda note, old: write(note, note.read_text()[:-12]),
    "two bytes": lambda note, old: write(note, "--"),
}


@pytest.mark.parametrize("leave", LEFTOVERS.values(), ids=LEFTOVERS)
def test_a_leftover_changes_nothing_and_is_named(machine, note, leave):
    old = note.read_text()
    remember(TEXT, key="retry")
    left = leave(note, old)
    before = left.read_bytes()
    assert states() == {TEXT: "active"} and read("retry").record.version == 2
    check = machine.checks(code=1)["vault"]
    assert check["state"] == "warn" and left.name in check["detail"]
    assert left.read_bytes() == before
    left.unlink()
    assert machine.checks(code=1)["vault"]["state"] == "ok" and note.read_text().endswith(
        TEXT + "\n"
    )


def test_an_editor_that_never_reloads_can_save_again_and_again(note):
    buffer = note.read_text().replace("importance:", "# mine\nimportance:")
    for limit in (6, 7):
        write(note, buffer.replace("\n\nThe retry limit is 5", f"\n\nThe retry limit is {limit}"))
        assert read("retry").record.text == f"The retry limit is {limit}"


def test_an_earlier_text_can_be_typed_again_and_a_text_be_shortened(note):
    remember(TEXT, key="retry")
    write(note, note.read_text().partition("Why")[0])
    assert read("retry").record.text == "The retry limit is 9"
    write(note, note.read_text().replace("\n\nThe retry limit is 9", "\n\nThe retry limit is 5"))
    assert read("retry").record.text == "The retry limit is 5"


def test_an_old_buffer_undoes_no_pin_but_its_edit_counts(note):
    buffer = note.read_text()
    remember("The retry limit is 5", key="retry", pin=True)
    write(note, buffer.replace("importance: 0.5", "importance: 0.9"))
    assert (read("retry").record.pinned, read("retry").record.importance) == (True, 0.9)


def test_a_file_of_the_users_with_the_name_of_a_page_is_left_alone(machine, note):
    theirs = write(note.with_name("MEMORY.md"), "# My own index\n")
    remember("Logs go to Loki")
    improve()
    assert theirs.read_text() == "# My own index\n"
    assert "MEMORY.md" in machine.checks(code=1)["vault"]["detail"]


def test_a_second_store_on_one_vault_is_refused(prebuilt, shop, monkeypatch):
    vault = prebuilt.root / "dropbox"
    prebuilt.run("install", "--yes", "--memory-dir", vault)
    ref = remember("Logs go to Loki", scope="global").ref
    first, second = str(prebuilt.home), str(prebuilt.root / "second")
    monkeypatch.setenv("HOME", second)
    assert "hitherto sync" in prebuilt.run("install", "--yes", "--memory-dir", vault, code=1).stderr
    prebuilt.configure(f'memory_dir = "{vault}"')
    remember("Alerts go to Ana", scope="global")
    assert list(states()) == ["Alerts go to Ana"] and len(list(vault.glob("global/project_*"))) == 1
    assert "hitherto sync" in prebuilt.checks(code=1)["vault"]["detail"]
    prebuilt.configure("")
    improve()
    assert list(prebuilt.data.glob("memory/global/project_alerts*"))
    monkeypatch.setenv("HOME", first)
    assert list(vault.glob("global/project_logs*")) and (vault / "global/MEMORY.md").exists()
    forget(ref, apply=True)
    prebuilt.run("uninstall", "--yes")
    monkeypatch.setenv("HOME", second)
    prebuilt.run("install", "--dry-run", "--memory-dir", vault)


def test_an_old_copy_with_an_addition_undoes_no_edit_in_the_vault(note):
    old = note.read_text()
    write(note, old.replace("\n\nThe retry limit is 5", "\n\nThe retry limit is 8"))
    assert read("retry").record.version == 2
    write(note, old + "Why: the gateway\n")
    assert read("retry").record.text == "The retry limit is 8"


def test_a_pin_can_be_taken_back_from_the_same_buffer(note):
    buffer = note.read_text()
    for text, pinned in ((buffer.replace("pinned: false", "pinned: true"), True), (buffer, False)):
        write(note, text)
        assert read("retry").record.pinned == pinned


def test_a_note_that_was_written_by_hand_and_replaced_does_not_come_back(note):
    first = write(note.with_name("port.md"), "The API port is 8080")
    remember("The API port is 9090")
    write(first, "The API port is 8080")
    assert states()["The API port is 9090"] == "active"


def test_a_copy_of_our_folder_is_a_second_store(machine, monkeypatch):
    machine.configure(f'memory_dir = "{machine.root}/dropbox"')
    remember("Logs go to Loki", scope="global")
    monkeypatch.setenv("HITHERTO_HOME", str(shutil.copytree(machine.data, machine.root / "copy")))
    assert machine.checks(code=1)["vault"]["state"] == "fail"
