"""What holds for every client, on a session that the real one recorded."""

import json
import os
from pathlib import Path

import pytest

from hitherto import clients
from hitherto.capture import transcripts
from hitherto.installer import parts
from hitherto.installer.receipt import Receipt
from tests.support.machine import write
from tests.support.shared import RECORDED


@pytest.fixture(params=clients.NAMES)
def client(request):
    return clients.get(request.param)


@pytest.fixture
def recorded(client):
    return str(next((RECORDED / client.name).glob("tools.*")))


def read(client, path, cursor=""):
    reader = client.reader()()
    *_, cursor = reader.read(path, cursor, is_growing=True)
    assert reader.problems == []
    return reader, cursor


def test_its_transcript_is_told_from_the_others(client, recorded):
    assert transcripts.detect(recorded) == client.name


def test_its_session_is_read_in_neutral_terms(client, recorded):
    reader, _ = read(client, recorded)
    (session,) = reader.sessions.values()
    assert session.client == client.name and session.folders[0].startswith("/home/dev/")
    episodes = list(reader.episodes.values())
    assert (episodes[0].kind, episodes[0].actor) == ("prompt", "job")  # it was run headless
    assert (episodes[-1].kind, episodes[-1].actor) == ("reply", "assistant")
    calls = {(call.action, call.outcome) for call in episodes if call.kind == "call"}
    assert {("run", "ok"), ("run", "failed")} <= calls
    assert any(call.action in ("edit", "write") and call.path for call in episodes)


def test_a_read_goes_on_from_its_cursor_and_gives_the_same_refs(client, recorded):
    whole, cursor = read(client, recorded)
    assert read(client, recorded, cursor)[0].episodes == {}
    assert read(client, recorded)[0].episodes == whole.episodes


def test_its_history_is_found_and_greets_it(prebuilt, client, recorded):
    folder = read(client, recorded)[0].sessions.popitem()[1].folders[0]
    kept = Path(client.home(client.transcript_folders[0]), "any", os.path.basename(recorded))
    write(kept, Path(recorded).read_bytes().replace(folder.encode(), bytes(prebuilt.home / "shop")))
    shop = prebuilt.repository("shop")
    assert prebuilt.json("install", "--yes")["imported"]["added"] > 3
    assert "Last session" in prebuilt.json("briefing", "--project", shop)["text"]


def test_each_event_has_a_moment_and_a_reply_that_is_json(client):
    assert {"greeting", "prompt", "call", "subagent", "end"} <= set(client.moments.values())
    for name, moment in client.moments.items():
        event = client.event(json.dumps({"hook_event_name": name, "cwd": "/shop"}).encode())
        assert (event.moment, event.folder) == (moment, "/shop")
        assert (
            'a "quoted"\nline'
            in json.loads(client.reply(event, 'a "quoted"\nline', ""))[
                "hookSpecificOutput"
            ].values()
        )
        assert client.reply(event, "", "") == ""


def test_its_set_up_is_done_once_and_leaves_no_file(machine, client):
    Path(client.home()).mkdir(parents=True)
    before, receipt, ours = machine.snapshot(), Receipt(), client.parts(client.home())
    for part in ours:
        parts.add(part, receipt).apply()
        assert parts.add(part, receipt) is None
    for part in ours:
        for step in filter(None, parts.removals(part, receipt)):
            step.apply()
    assert machine.snapshot() == before
