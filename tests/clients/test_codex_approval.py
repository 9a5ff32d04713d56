"""`status` reminds the user for as long as the real Codex skips any hook of ours."""

import json

import pytest

from hitherto import clients
from tests.support.client import ask_codex
from tests.support.machine import write

THEIRS = {"hooks": [{"type": "command", "command": "say done"}]}


@pytest.fixture
def hooks_file(prebuilt):
    """Behind a symlink, as in a folder of dotfiles, and with a hook of the user's."""
    folder = write(prebuilt.home / "dot filés/config.toml", "").parent
    (prebuilt.home / ".codex").symlink_to(folder)
    path = write(folder / "hooks.json", json.dumps({"hooks": {"Stop": [THEIRS]}}))
    prebuilt.run("install", "--yes")
    return path


def listed(machine):
    return ask_codex(machine, "hooks/list", cwds=[machine.home])["data"][0]["hooks"]


def approve(machine, hooks, **more):
    states = {hook["key"]: {"trusted_hash": hook["currentHash"], **more} for hook in hooks}
    edit = {"keyPath": "hooks.state", "value": states, "mergeStrategy": "upsert"}
    ask_codex(machine, "config/batchWrite", edits=[edit])


def skipped(machine):
    """The events whose hook of ours Codex does not run. The reminder must agree."""
    events = {
        hook["command"].split()[-4]
        for hook in listed(machine)
        if "hitherto" in hook["command"]
        and not (hook["trustStatus"] == "trusted" and hook["enabled"])
    }
    codex = clients.get("codex")
    reminder = codex.reminder(codex.home())
    assert bool(reminder) == bool(events)
    assert events == set(codex.moments) or events == {e for e in codex.moments if e in reminder}
    return events


def test_the_reminder_stays_until_the_last_hook_is_approved(prebuilt, hooks_file):
    hooks = listed(prebuilt)
    approve(prebuilt, [hook for hook in hooks if hook["command"] == "say done"])
    assert "approve our hooks" in prebuilt.checks(code=0)["codex"]["detail"]
    approve(prebuilt, [hook for hook in hooks if hook["eventName"] != "sessionEnd"])
    assert skipped(prebuilt) == {"SessionEnd"}
    assert "SessionEnd" in prebuilt.checks(code=0)["codex"]["detail"]
    approve(prebuilt, hooks)
    assert skipped(prebuilt) == set()
    assert "/hooks" not in prebuilt.checks(code=0)["codex"]["detail"]


def test_a_hook_that_is_moved_edited_or_switched_off_is_named(prebuilt, hooks_file):
    approve(prebuilt, listed(prebuilt))
    document = json.loads(hooks_file.read_text())
    document["hooks"]["Stop"].reverse()
    document["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 20
    document["hooks"]["PostToolUse"][0]["matcher"] = "Bash|Café"
    write(hooks_file, json.dumps(document))
    assert skipped(prebuilt) == {"Stop", "SessionStart", "PostToolUse"}
    hooks = listed(prebuilt)
    approve(prebuilt, hooks)
    approve(prebuilt, [hook for hook in hooks if hook["eventName"] == "sessionEnd"], enabled=False)
    assert skipped(prebuilt) == {"SessionEnd"}


def test_an_upgrade_that_adds_a_hook_says_that_it_needs_approval(prebuilt, hooks_file):
    document = json.loads(hooks_file.read_text())
    del document["hooks"]["SessionEnd"]
    write(hooks_file, json.dumps(document))
    approve(prebuilt, listed(prebuilt))
    assert "SessionEnd" in prebuilt.run("install", "--yes").stderr
    assert skipped(prebuilt) == {"SessionEnd"}


@pytest.mark.parametrize("config", ["hooks = ", "hooks = 1", "[hooks]\nstate = [1]"])
def test_a_config_that_cannot_be_read_approves_nothing(hooks_file, config):
    write(hooks_file.with_name("config.toml"), config)
    assert "approve our hooks" in clients.get("codex").reminder(str(hooks_file.parent))
