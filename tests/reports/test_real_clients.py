"""The resume command, as it is printed, takes the session up again in the real client."""

import json

import pytest

from tests.support.client import ask_codex, claude, codex, resume
from tests.support.machine import write

TASK = "Paint the zebra crossing"


@pytest.fixture
def folder(machine):
    (found := machine.repository("Ann's shop") / "front end").mkdir()
    return found


def listed(machine, folder):
    machine.run("import")
    (session,) = machine.json("sessions", "--project", folder)["sessions"]
    return session


def test_in_claude_code(machine, folder):
    claude(machine, folder, TASK, ["It is striped."])
    known = {  # as for a user who has been here before
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["or-the-loopback-stub"]},
        "projects": {str(at): {"hasTrustDialogAccepted": True} for at in (folder, folder.parent)},
    }
    write(machine.home / ".claude.json", json.dumps(known))
    sent = resume(machine, "claude", listed(machine, folder)["resume"])[0]
    assert TASK in sent and "It is striped." in sent and str(folder) in sent


@pytest.mark.parametrize("is_archived", [False, True])
def test_in_codex(machine, folder, is_archived):
    codex(machine, folder, TASK, ["It is striped."])
    trusted = f'[projects."{folder.parent}"]\ntrust_level = "trusted"'
    write(machine.home / ".codex/config.toml", trusted)
    if is_archived:
        ask_codex(machine, "thread/archive", threadId=listed(machine, folder)["id"])
    sent = resume(machine, "codex", listed(machine, folder)["resume"])[0]
    assert TASK in sent and "It is striped." in sent
