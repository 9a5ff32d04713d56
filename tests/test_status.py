import json

import pytest

from tests.support.machine import write


def test_a_fresh_install_is_healthy(installed):
    checks = installed.checks(code=0)
    assert {"runtime", "hooks", "instructions", "schedule", "store", "backlog"} <= checks.keys()
    assert "never ran" in checks["agents"]["detail"]
    installed.run("improve", "briefing")
    assert "briefing ran" in installed.run("--status").stdout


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
