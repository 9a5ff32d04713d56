"""What benchmarks/reliability.py found."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitherto import remember
from hitherto.store import db as store
from hitherto.store import state
from hitherto.system import files

# Runs a command, and dies just before a change to the disk whose path ends in a certain way.
KILLED = """
import os, sys
from hitherto.cli import main
event, ending = sys.argv.pop(1), sys.argv.pop(1)
def die(name, details):
    if name == event and any(str(detail).endswith(ending) for detail in details[:2]):
        os._exit(9)
sys.addaudithook(die)
main()
"""


def kill(event, ending, *arguments):
    assert subprocess.run([sys.executable, "-c", KILLED, event, ending, *arguments]).returncode == 9


def drafts(machine):
    return list(machine.home.rglob(".hitherto-*"))


def test_a_killed_write_leaves_no_copy_of_a_note(machine):
    kill("os.rename", "tuesdays.md", "remember", "Deploys go out on Tuesdays")
    assert drafts(machine)
    machine.run("list")
    assert not drafts(machine)


def test_writers_of_one_file_take_turns(machine):
    path, texts = machine.home / "page.md", [bytes([number]) * 50_000 for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: files.write(path, text), texts))
    assert path.read_bytes() in texts and os.listdir(machine.home) == ["page.md"]


def test_a_killed_install_leaves_nothing_among_the_users_files(prebuilt):
    kill("os.rename", "settings.json", "install", "--yes")
    prebuilt.run("install", "--yes")
    assert not drafts(prebuilt)


@pytest.mark.parametrize(
    ("event", "ending"),
    [("os.rmdir", ".local"), ("os.rmdir", "runtime"), ("os.remove", "hitherto.db")],
)
def test_a_second_uninstall_completes_a_killed_one(installed, event, ending):
    remember("Deploys go out on Tuesdays")
    kill(event, ending, "uninstall", "--yes", "--purge")
    installed.run("uninstall", "--yes", "--purge")
    assert not list(installed.home.iterdir())


def test_a_killed_repair_changes_nothing_and_a_second_completes_it(machine):
    ref = remember("Deploys go out on Tuesdays", scope="global").ref
    (machine.data / "hitherto.db").write_text("junk" * 999)
    kill("os.rename", "hitherto.db", "repair")
    assert (machine.data / "hitherto.db").read_text() == "junk" * 999
    assert machine.json("repair")["restored"] == [ref]


def test_the_wal_is_merged_before_closing_would_lock_the_hooks_out(machine):
    with store.connect():  # so that the other is not the last to close
        with store.connect() as db:
            state.put(db, "word", "zanzibar")
        assert b"zanzibar" in (machine.data / "hitherto.db").read_bytes()
