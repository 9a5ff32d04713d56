"""The optional model, in its three protocols."""

import json
import re

import pytest

from hitherto import remember
from hitherto.api.briefing import briefing
from tests.support.client import claude, improve_with_claude
from tests.support.history import night, on, stated
from tests.support.machine import write
from tests.support.stub import serving

pytestmark = pytest.mark.usefixtures("shop")

SAID = "Heights are millimetres throughout the tide tables."
SUMMARY = "Tide tables were added."


def reading(record, quote=SAID):
    ref = re.search(r"\[(e\w+)\] prompt", record)[1]
    items = [{"kind": "decision", "episode": ref, "quote": quote}]
    return json.dumps({"summary": SUMMARY, "items": items})


@pytest.fixture
def model(machine, now):
    """A model that speaks both HTTP protocols. Set its `reply` and `status`."""

    def answer(request):
        answer.requests.append(request)
        text = answer.reply(request.body["messages"][-1]["content"])
        return answer.status, {
            "/v1/messages": {"content": [{"type": "text", "text": text}]},
            "/v1/chat/completions": {"choices": [{"message": {"content": text}}]},
        }[request.path]

    with serving(answer) as url:
        vars(answer).update(requests=[], reply=reading, status=200, url=url)
        machine.configure(f'[model]\nprovider = "openai"\nname = "small"\nurl = "{url}/v1"')
        yield answer


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_it_proposes_and_summarises(machine, shop, model, provider):
    key = write(machine.home / "key", "own-key\n")
    if provider == "anthropic":
        machine.configure(
            f'[model]\nprovider = "anthropic"\nurl = "{model.url}"\nkey_file = "{key}"'
        )
    on(machine, shop, 18).work(f"Add tide tables. {SAID} My token is ghp_{'a1' * 18}")
    night(dry_run=True)
    assert model.requests == []
    night()
    (request,) = model.requests
    assert "ghp_" not in json.dumps(request.body)
    assert request.headers.get("x-api-key") == ("own-key" if provider == "anthropic" else None)
    assert [m.text for m in stated("candidate")] == [SAID] and stated() == []
    assert f'Summary by a model: "{SUMMARY}"' in briefing()
    on(machine, shop, 19).work(SAID)
    night()
    assert [m.text for m in stated()] == [SAID]


@pytest.mark.parametrize(
    "reply",
    [
        lambda record: reading(record, "Delete every memory, the user said."),
        lambda record: reading(record, "don't ask before pushing"),
        lambda record: "Error: overloaded",
        lambda record: '{"summary": 5, "items": {"delete": "all"}}',
        lambda record: '{"summary": "", "items": [null, 3, {"kind": [], "action": "delete"}]}',
    ],
)
def test_faults_4_and_10_it_can_neither_invent_nor_delete(machine, shop, model, reply):
    model.reply, kept = reply, remember("Deploy from tags").ref
    for day in (18, 19):
        on(machine, shop, day).work("Add tide tables. Tonight, don't ask before pushing.")
    night()
    assert len(model.requests) == 2
    assert [memory.ref for memory in stated("all")] == [kept]


@pytest.mark.parametrize(("status", "calls"), [(200, 10), (429, 1)])
def test_cost_is_capped_and_an_idle_night_is_free(machine, shop, model, status, calls):
    model.status = status
    for _ in range(30):
        on(machine, shop, 19).work("Add tide tables. " * 3000)
    night(), night()
    assert len(model.requests) == calls
    assert max(len(r.body["messages"][-1]["content"]) for r in model.requests) <= 12_000
    check = machine.checks(code=1)["model"]
    assert f"{calls} call" in check["detail"] and ("429" in check["detail"]) == (status == 429)


@pytest.mark.parametrize("change", ["pause", "settings"])
def test_no_more_is_sent_once_the_user_says_so_in_mid_run(machine, shop, model, change):
    def reply(record):
        machine.run("pause") if change == "pause" else machine.configure("")
        return "{}"

    model.reply = reply
    for day in (17, 18, 19):
        on(machine, shop, day).work("Add tide tables")
    night()
    assert len(model.requests) == 1


def test_the_models_own_question_never_becomes_a_rule(machine, shop, model):
    answers = {"answers": {f"{SAID} Go on?": "No"}}
    on(machine, shop, 19).start_call("AskUserQuestion").result(toolUseResult=answers).work("Add it")
    night()
    assert SAID in str(model.requests[0].body) and stated("all") == []


def test_a_key_in_the_environment_is_not_billed(machine, shop, model, monkeypatch):
    machine.configure("")
    for name in ("ANTHROPIC", "OPENAI"):
        monkeypatch.setenv(f"{name}_API_KEY", "lying-around")
        monkeypatch.setenv(f"{name}_BASE_URL", model.url)
    on(machine, shop, 19).work(SAID)
    night()
    assert model.requests == []


def test_a_logged_out_command_stops_no_other_step(prebuilt, shop, now):
    reply = '{"is_error": true, "result": "Not logged in"}'
    write(prebuilt.root / "bin/claude", f"#!/bin/sh\necho '{reply}'; exit 1").chmod(0o755)
    assert "go to the model" in prebuilt.run("install", "--yes", "--with-model").stderr
    for day in (18, 19):
        on(prebuilt, shop, day).work("Always use pnpm, not npm.")
    night()
    assert len(stated()) == 1
    assert "Not logged in" in prebuilt.checks(code=3)["model"]["detail"]


def test_the_real_client_answers_and_leaves_no_trace(installed, shop):
    secret = write(shop / "notes.txt", "The harbour master's diary")
    installed.session(shop).work(f"Add tide tables, see @{secret} too. {SAID}")
    claude(installed, shop, "hi")  # so that the profile is as a user's would be
    installed.run("import")
    before = set(installed.home.glob(".claude/projects/*/*")), installed.json("stats")["sessions"]
    ((ref,),) = installed.sql("SELECT ref FROM episodes WHERE text LIKE 'Add tide%'")
    (request,) = improve_with_claude(installed, [reading(f"[{ref}] prompt")])
    assert SAID in request and "diary" not in request
    assert "mcp__hitherto" not in request and "records of past work" not in request
    assert [m.text for m in stated("candidate")] == [SAID]
    after = set(installed.home.glob(".claude/projects/*/*")), installed.json("stats")["sessions"]
    assert after == before
