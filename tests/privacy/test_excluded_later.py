"""What was stored from a folder before it was excluded."""

import io
from pathlib import Path

import pytest

from hitherto import recall, remember
from hitherto.api import projects
from hitherto.api.briefing import report
from hitherto.api.export import to_stream
from hitherto.api.import_ import import_history
from hitherto.api.pause import set_paused
from hitherto.api.sessions import list_sessions
from hitherto.config import Mem0
from hitherto.mirrors.mem0 import items
from hitherto.privacy.policy import keep_out
from hitherto.store import db as store
from tests.support.machine import write
from tests.support.machines import PROJECT, Machines

SECRET, PLAIN = "Zanzibar is billed by the hour", "Quokka pages are cached"


@pytest.fixture
def machines(machine, monkeypatch):
    several = Machines(machine, monkeypatch)
    several.on("desk")
    machine.session(Path.cwd()).work("Translate the login page", "login.py")
    import_history()
    remember(PLAIN, kind="decision")
    return several


def remember_in(machines, session, text, **options):
    with machines.monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CODE_SESSION_ID", session.id)
        remember(text, kind="decision", **options)


def passed_on(machines):
    """All that leaves, or is told of all projects, by each way."""
    machines.sync("desk")
    to_stream(exported := io.BytesIO())
    with store.connect() as db:
        mirrored = str(items.lag(db, Mem0()).unsent)
    return {
        "sync": machines.published(),
        "export": exported.getvalue().decode(),
        "mem0": mirrored,
        "recall": str(recall("Zanzibar Quokka", all_projects=True)),
        "report": report(all_projects=True),
    }


def assert_only_the_rest_leaves(machines):
    for way, text in passed_on(machines).items():
        assert "Zanzibar" not in text and "clients/" not in text and PLAIN in text, way


@pytest.mark.parametrize("scope", ["project", "global"])
def test_what_a_session_learnt_stays_here_with_it(machines, scope):
    session = machines.machine.session(Path.cwd()).user("Read it").edit("clients/rates.py")
    import_history()
    remember_in(machines, session, SECRET, scope=scope)
    machines.machine.configure(f'exclude = ["{Path.cwd()}/clients"]')
    assert_only_the_rest_leaves(machines)
    machines.machine.configure("")
    assert SECRET in passed_on(machines)["sync"]


def test_so_does_what_it_learnt_in_the_turn_that_strayed(machines):
    machines.machine.configure('exclude = ["~/clients"]')
    session = machines.machine.session(Path.cwd()).user("Read it")
    remember_in(machines, session, SECRET)
    session.bash("cat ~/clients/rates.md").reply("Noted.")
    import_history()
    assert_only_the_rest_leaves(machines)


def test_a_pause_that_is_over_holds_back_no_memory(machines):
    machines.machine.configure('exclude = ["~/clients"]')
    session = machines.machine.session(Path.cwd()).user("Read it")
    remember_in(machines, session, SECRET)
    set_paused(None, True)
    session.reply("Noted.")
    keep_out(session.id)  # as capture does
    set_paused(None, False)
    assert SECRET in passed_on(machines)["export"]


@pytest.mark.parametrize("how", ["a clone", "merged in", "merged into"])
def test_an_excluded_clone_takes_only_its_own_share(machines, how):
    other = machines.machine.repository("work/shop2", PROJECT if how == "a clone" else None)
    machines.machine.session(other).work("Bill Zanzibar by the hour", "rates.py")
    import_history()
    remember(SECRET, kind="decision", project=other)
    import_history(write(other / "AGENTS.md", "Never call Zanzibar on a Friday"))
    if how != "a clone":
        projects.merge(*map(str, [other, Path.cwd()][:: 1 if how == "merged in" else -1]))
    machines.machine.configure(f'exclude = ["{other}"]')
    assert_only_the_rest_leaves(machines)
    listed = str(list_sessions(all_projects=True))
    assert "login" in listed and "Zanzibar" not in listed


def test_another_machines_session_is_not_excluded_with_a_clone(machines):
    machines.sync("desk")
    lap = machines.on("lap")
    remember("Logs go to Loki")
    machines.sync("lap")
    remember("Tags are signed", project=machines.machine.repository("lap-new/shop", PROJECT))
    machines.machine.configure(f'exclude = ["{lap}"]')
    assert "login" in str(list_sessions(all_projects=True))
