import signal
import subprocess
import sys

import pytest

from hitherto import config, forget, improve, recall, remember
from hitherto.agents import runner, timetable
from hitherto.api.import_ import import_history
from hitherto.model import AGENTS
from hitherto.store import db as store
from hitherto.store import episodes
from hitherto.system import locks
from tests.support.history import findings, night, on, stated, trip
from tests.support.machine import eventually, write

pytestmark = pytest.mark.usefixtures("now", "shop")

STATES = "SELECT kind, state, importance, text FROM memories_with_text ORDER BY text"


@pytest.fixture
def history(machine, shop, now):
    for day in (1, 2):
        trip(machine, shop, day).work("We use pnpm.")
    remember("Use pytest for the unit tests", author="claude")
    remember("For the unit tests, use pytest", author="claude")
    import_history()


def test_a_dry_run_reports_what_the_real_one_does_and_changes_nothing(machine, history):
    before = machine.sql(STATES), machine.sql("SELECT * FROM runs")
    proposed = night(dry_run=True)
    assert "would be made" in machine.run("improve", "--dry-run").stdout
    assert (machine.sql(STATES), machine.sql("SELECT * FROM runs")) == before
    assert not (machine.data / "backups").exists()
    assert {change for change in night() if not change.startswith("render")} <= set(proposed)


def test_a_run_is_logged_and_can_be_undone_for_good(machine, history):
    before = {memory.ref for memory in stated()}
    changed = {change.ref for change in improve()} - {""}
    logged = {event["ref"] for event in machine.json("events", "--limit", 100)["events"]}
    assert len(changed) == 3 and changed <= logged
    assert {change.ref for change in improve(undo=True)} == changed
    for _ in range(2):
        assert {memory.ref for memory in stated()} == before and findings("pitfall") == []
        night()


def test_undo_leaves_what_the_user_has_changed_since(history):
    improve()
    (rule,) = (memory for memory in stated() if "pnpm" in memory.text)
    remember("Use pnpm everywhere", key=rule.ref)
    improve(undo=True)
    assert "Use pnpm everywhere" in [memory.text for memory in stated()]


def test_undo_does_not_reach_past_a_run_that_the_user_took_over(machine, shop, history, now):
    night()
    now("2026-03-27T12:00:00Z")
    on(machine, shop, 25).work("No emojis in commit messages.")
    night("consolidate")
    forget(stated("candidate")[0].ref, apply=True)
    assert improve(undo=True) == [] and findings("pitfall")
    assert improve(undo=True) and not findings("pitfall")


def test_nothing_is_deleted_by_a_setting_that_changed_during_the_run(machine, history, monkeypatch):
    def propose(snapshot, real=runner.PROPOSERS["consolidate"]):
        machine.configure("retention_days = 365")
        return real(snapshot)

    machine.configure("retention_days = 3")
    monkeypatch.setitem(runner.PROPOSERS, "consolidate", propose)
    assert "prune" not in {change.action for change in improve()}


def test_a_killed_run_or_one_for_a_single_project_makes_up_for_nothing(
    installed, shop, history, now
):
    now("2026-03-29T12:00:00Z")
    subprocess.run([sys.executable, "-c", KILLED, "0"])
    improve(project=shop)
    with store.connect() as db:
        assert timetable.missed(db, config.load()) == list(AGENTS)


def test_a_second_runner_steps_aside(machine, history):
    with locks.held("consolidate"):
        report = machine.json("improve")
    assert report["busy"] == ["consolidate"]
    assert "patterns" in {change["agent"] for change in report["changes"]}


def test_one_failing_agent_does_not_stop_the_others(installed, history, monkeypatch):
    installed.expects_a_crash = True
    monkeypatch.setitem(runner.PROPOSERS, "consolidate", lambda snapshot: 1 / 0)
    assert [failure.agent for failure in improve("consolidate").failures] == ["consolidate"]
    detail = installed.checks(code=3)["agents"]["detail"]
    assert "consolidate failed" in detail and "patterns never ran" in detail
    assert "patterns" in {change.agent for change in improve()}
    installed.run("improve")
    installed.checks(code=0)


KILLED = """
import os, sys, hitherto
from hitherto.agents import journal
real, calls = journal.write, iter(range(int(sys.argv[1])))
journal.write = lambda *given: os.kill(os.getpid(), 9) if next(calls, -1) < 0 else real(*given)
hitherto.improve()
"""


@pytest.mark.parametrize("writes", [0, 2, 3])
def test_a_killed_run_leaves_no_damage(machine, history, writes):
    assert subprocess.run([sys.executable, "-c", KILLED, str(writes)]).returncode == -signal.SIGKILL
    assert "did not finish" in machine.checks(code=1)["agents"]["detail"]
    night()
    assert len(stated()) == 2 and len(findings("pitfall")) == 1
    assert machine.checks(code=1)["store"]["state"] == "ok"


def test_an_agent_can_be_turned_off(machine, history):
    machine.configure("[agents]\nconsolidate = false")
    assert "consolidate" not in {change.agent for change in improve()}


def test_the_five_cron_lines_run_in_a_bare_environment(installed):
    lines = [line.split(None, 5) for line in installed.crontab.read_text().splitlines()[1:-1]]
    assert {line[5].split()[-3]: " ".join(line[:5]) for line in lines} == {
        "consolidate": "0 1 * * *",
        "briefing": "30 5 * * *",
        "patterns": "0 23 * * *",
        "twin": "0 2 * * 0",
        "causal": "0 23 * * 5",
    }
    for line in lines:
        subprocess.run(["/bin/sh", "-c", line[5]], env={"PATH": "/usr/bin:/bin"}, check=True)
    assert set(installed.sql("SELECT agent, error FROM runs")) >= {(a, "") for a in AGENTS}


def test_missed_nights_are_made_up_for_once(prebuilt, shop, now):
    (prebuilt.root / "bin/crontab").unlink()
    prebuilt.run("install", "--yes")
    prebuilt.greeting(shop)
    prebuilt.settle()
    assert prebuilt.sql("SELECT * FROM runs") == []
    now("2026-03-29T12:00:00Z")
    ran = "SELECT agent FROM runs WHERE error = '' AND agent != 'upkeep'"
    for _ in range(3):
        prebuilt.greeting(shop)
    assert eventually(lambda: len(prebuilt.sql(ran)) >= 5)
    prebuilt.settle()
    prebuilt.greeting(shop)
    assert sorted(prebuilt.sql(ran)) == sorted((agent,) for agent in AGENTS)


def test_backups_and_logs_rotate(machine, shop, now):
    on(machine, shop, 1).work("Add tide alerts for the harbour")
    for day in range(20, 26):
        now(f"2026-03-{day}T01:00:00Z")
        write(machine.data / "logs/hitherto.log", "a failing job\n" * 20_000)
        night("briefing")
    backups = sorted(machine.data.glob("backups/*"))
    assert [path.name for path in backups] == [f"hitherto-2026-03-{d}.db" for d in (23, 24, 25)]
    assert [path.name for path in machine.data.glob("logs/*")] == ["hitherto.log.1"]
    assert backups[0].stat().st_mode & 0o77 == 0


def test_the_night_merges_the_index_and_finds_the_same(machine, shop):
    for day in (1, 2, 3):
        on(machine, shop, day).work(f"Add tide alerts for harbour {day}")
    import_history()
    pieces, found = "SELECT count(DISTINCT segid) FROM search_idx", recall("tide alerts")
    assert machine.sql(pieces) != [(1,)]
    night("briefing")
    assert machine.sql(pieces) == [(1,)]
    assert found and recall("tide alerts") == found


def test_a_store_that_fails_the_known_query_is_reported_and_not_backed_up(machine, shop):
    on(machine, shop, 1).work("Add tide alerts for the harbour")
    import_history()
    machine.sql("DELETE FROM search")
    assert "Search misses" in machine.run("improve", code=1).stderr
    assert not list(machine.data.glob("backups/*"))


def test_a_night_with_nothing_new_reads_no_session(machine, shop, monkeypatch):
    on(machine, shop, 2).work("Cache the station list")
    night()
    read, real = [], episodes.of_session
    monkeypatch.setattr(episodes, "of_session", lambda db, row: read.append(row) or real(db, row))
    assert improve() == [] and read == []
    remember("Logs go to Loki")
    improve()
    assert read
