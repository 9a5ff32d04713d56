"""The command that resumes a session is exact, or the list says why there is none."""

import subprocess

import pytest

from hitherto.api.import_ import import_history
from hitherto.api.sessions import list_sessions
from tests.support.machine import write
from tests.support.rollout import Rollout
from tests.support.terminal import converse


@pytest.fixture(autouse=True)
def clients(machine):
    """Stand-ins that print where and how they were started."""
    for name in ("claude", "codex"):
        script = f'#!/bin/sh\necho "{name}|$PWD|$CLAUDE_CONFIG_DIR|$*"'
        write(machine.root / "bin" / name, script).chmod(0o755)


def only(folder):
    (entry,) = list_sessions(project=folder).sessions
    return entry


def started(entry):
    return subprocess.check_output(entry.resume, shell=True, text=True).splitlines()


def test_it_starts_in_the_folder_where_the_session_began_whatever_its_name(machine):
    folder = machine.repository("Ann's $(touch x) shop") / "front end"
    folder.mkdir()
    session = machine.session(folder).work("Build the cart")
    import_history()
    assert started(only(folder)) == [f"claude|{folder}||--resume {session.id}"]


def test_it_names_the_profile_that_holds_the_session(machine, shop, monkeypatch):
    profile = machine.home / "work profile"
    session = machine.session(shop)
    session.path = profile / "projects" / session.path.parent.name / session.path.name
    session.work("Build the cart")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(profile))
    import_history()
    entry = only(shop)
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert started(entry) == [f"claude|{shop}|{profile}|--resume {session.id}"]


def test_a_removed_worktree_gives_way_to_its_repository(machine, shop):
    machine.session(shop / ".claude/worktrees/tax").work("Charge tax")
    import_history()
    assert started(only(shop))[0].startswith(f"claude|{shop}|") and "is gone" in only(shop).note


def test_a_deleted_transcript_is_said_and_the_session_can_still_be_read(machine, shop):
    session = machine.session(shop).work("Build the cart")
    import_history()
    session.path.unlink()
    assert only(shop).resume is None
    said = machine.run("read", session.id).stdout
    assert "Claude Code has deleted its transcript" in said and "That is in place." in said


def test_a_compressed_or_archived_rollout_is_not_taken_for_deleted(machine, shop):
    rollout = Rollout(machine, shop).user("Build the cart").reply("Done.")
    import_history()
    packed = rollout.path.rename(f"{rollout.path}.zst")
    assert started(only(shop)) == [f"codex|{shop}||resume {rollout.id}"]
    write(machine.home / ".codex/archived_sessions" / rollout.path.name, packed.read_bytes())
    packed.unlink()
    assert [line.split("|")[3].split()[0] for line in started(only(shop))] == [
        "unarchive",
        "resume",
    ]


def test_an_id_that_could_pass_for_an_option_gets_no_command(machine, shop):
    Rollout(machine, shop, id="--help").user("Build the cart").reply("Done.")
    import_history()
    assert only(shop).resume is None


@pytest.mark.parametrize(("keys", "is_resumed"), [("\x1b[B\r", True), ("\x03", False)])
def test_in_a_terminal_the_chosen_session_is_resumed(machine, shop, keys, is_resumed):
    older = machine.session(shop).work("Build the cart")
    machine.session(shop).work("Charge tax")
    import_history()
    shown = converse("sessions", answers=[("Resume a session?...Build the cart", keys)])
    assert (f"claude|{shop}||--resume {older.id}" in shown) == ("claude|" in shown) == is_resumed


@pytest.mark.parametrize("name", ["tab\there 100%", "it's\ntwo lines\n"])
def test_it_works_as_it_is_printed_when_the_folder_has_control_characters(machine, name):
    folder = machine.repository(name)
    session = machine.session(folder).work("Build the cart")
    import_history()
    command = only(folder).resume
    assert command.isprintable()
    said = subprocess.check_output(command, shell=True, text=True)
    assert said == f"claude|{folder}||--resume {session.id}\n"
