import json
import shutil

import pytest
from packaging import tags

from hitherto import status
from tests.support.machine import write
from tests.support.shared import RECORDED


def test_a_fresh_install_is_healthy(installed):
    checks = installed.checks(code=0)
    assert {"runtime", "hooks", "instructions", "schedule", "store", "backlog"} <= checks.keys()
    assert "never ran" in checks["agents"]["detail"]
    installed.run("improve", "briefing")
    assert "briefing ran" in installed.run("--status").stdout


def test_libraries_that_an_upgrade_of_python_has_left_behind_are_named(installed, monkeypatch):
    monkeypatch.setattr(tags, "sys_tags", lambda: [tags.Tag("py3", "none", "any")])
    runtime, *_ = status.check_all()
    assert runtime.state == "fail" and "another Python. Run ./install.sh" in runtime.detail


def test_no_cron_is_a_choice_and_not_a_problem(prebuilt):
    prebuilt.run("install", "--yes", "--no-cron")
    assert not prebuilt.crontab.exists()
    assert prebuilt.checks(code=0)["schedule"]["state"] == "ok"


def disable_hooks(machine):
    settings = json.loads(machine.settings.read_text()) | {"disableAllHooks": True}
    write(machine.settings, json.dumps(settings))


@pytest.mark.parametrize(
    ("damage", "name", "code", "cure"),
    [
        (lambda m: write(m.settings, "{}"), "hooks", 1, "hitherto install"),
        (lambda m: write(m.settings, "{"), "hooks", 1, "correct it"),
        (disable_hooks, "hooks", 1, "disableAllHooks"),
        (lambda m: m.claude_md.unlink(), "instructions", 3, "hitherto install"),
        (lambda m: m.crontab.unlink(), "schedule", 3, "hitherto install"),
        (lambda m: m.configure("exlude = []"), "config", 1, "exclude"),
        (lambda m: (m.data / "bin/hitherto").unlink(), "runtime", 1, "install.sh"),
        (lambda m: write(m.data / "hitherto.db", "junk" * 999), "store", 1, "hitherto repair"),
        (
            lambda m: m.sql("INSERT INTO aliases VALUES ('/x', 9, '')"),
            "store",
            1,
            "hitherto repair",
        ),
    ],
)
def test_each_problem_comes_with_its_cure(installed, damage, name, code, cure):
    damage(installed)
    check = installed.checks(code=code)[name]
    assert check["state"] == {1: "fail", 3: "warn"}[code]
    assert cure in check["detail"]


def test_a_mistake_in_the_settings_is_told_once(installed):
    installed.configure('retention_days = "30"')
    checks = installed.checks(code=1)
    assert [name for name, check in checks.items() if "quotes" in check["detail"]] == ["config"]
    assert checks["sync"]["state"] == "fail" and "config.toml" in checks["sync"]["detail"]


def test_a_clients_new_format_is_named_once_it_is_much_of_recent_work(installed, shop):
    session = installed.session(shop).record("hologram")
    for number in range(12):
        session.work(f"Task {number}")
    assert installed.checks(code=0)["formats"]["state"] == "ok"
    for _ in range(6):  # the counts add up over several reads
        session.record("hologram").start_call("Teleport", to="prod").result("ok")
    detail = installed.checks(code=3)["formats"]["detail"]
    assert "'hologram' (7), 'Teleport' (6)" in detail and "Claude Code" in detail
    for number in range(10):
        installed.session(shop).work(f"Later task {number}")
    installed.checks(code=0)


def test_the_recorded_sessions_hold_nothing_unknown(installed):
    shutil.copytree(RECORDED / "claude", installed.home / ".claude/projects/shop")
    shutil.copytree(RECORDED / "codex", installed.home / ".codex/sessions")
    assert installed.json("import")["added"]
    assert installed.checks(code=3)["formats"]["state"] == "ok"  # Codex is not set up
    assert installed.sql("SELECT DISTINCT unknown FROM transcripts WHERE known") == [("{}",)]
