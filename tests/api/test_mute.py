"""Muting, and the account of what was injected and used."""

import pytest

from hitherto import recall, remember
from hitherto.api import export
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.link import link
from hitherto.api.mute import list_muted, mute
from tests.support.decisions import RULING, TASK, settle
from tests.support.machine import context


def all_that_is_told(machine, shop):
    session, reader = machine.session(shop), machine.session(shop)
    machine.hook("UserPromptSubmit", reader, prompt="go on")
    read = {"tool_name": "Read", "tool_input": {"file_path": str(shop / "refunds.py")}}
    outputs = [
        machine.hook("UserPromptSubmit", session, prompt=TASK),
        machine.hook("PostToolUse", reader, **read),
        machine.hook("SubagentStart", session, agent_id="one"),
        machine.hook("SessionStart", session, source="startup"),
        machine.hook("UserPromptSubmit", machine.session(shop), prompt="why no chargeback credit?"),
    ]
    return list(map(context, outputs))


def test_a_muted_memory_stops_in_every_form_and_stays_in_recall(installed, shop):
    settle(installed.session(shop))
    import_history()
    ((said,),) = installed.sql("SELECT ref FROM episodes WHERE text = ?", RULING)
    ref = remember("refunds.py never gives credit, which is a chargeback", kind="decision").ref
    link(ref, "cites", said)
    assert all("chargeback" in text for text in all_that_is_told(installed, shop))
    assert installed.json("mute", ref)["muted"]
    assert "chargeback" not in str(all_that_is_told(installed, shop))
    assert {ref, said} <= {hit.ref for hit in recall("chargeback")}
    assert ref in installed.run("mute").stdout
    installed.run("mute", ref, "--undo")
    assert "chargeback" in briefing() and installed.json("mute") == {"muted": []}
    assert "is not muted" in installed.run("mute", ref, "--undo", code=1).stderr


def test_a_muted_session_leaves_the_greeting(machine, shop):
    machine.session(shop).work("Cache the station list")
    machine.session(shop).work("Draft my notice letter")
    import_history()
    mute(briefing().partition("[")[2][:13])
    assert "notice letter" not in briefing() and "station list" in briefing()


@pytest.mark.parametrize("how", ["export", "repair"])
def test_muting_outlasts_the_store(installed, shop, how):
    ref = remember("Prices exclude tax").ref
    mute(ref)
    path = installed.root / "all.jsonl"
    export.to_file(path)
    for file in installed.data.glob("hitherto.db*" if how == "repair" else "*.json"):
        file.unlink()
    if how == "repair":
        installed.run("repair")
    else:
        installed.sql("DELETE FROM mutes")
        import_history(path)
    assert [muted.ref for muted in list_muted()] == [ref] and "exclude tax" not in briefing()


def test_stats_tell_what_was_injected_what_it_cost_and_what_was_used(installed, shop):
    error = "ModuleNotFoundError: No module named 'yaml'"
    earlier = installed.session(shop).user("Run the tests").bash("pytest", error, error=True)
    earlier.bash("pip install pyyaml").bash("pytest", "3 passed")
    settle(installed.session(shop))
    import_history()
    session = installed.session(shop, at="2099-01-01T00:00:00Z")
    hint = context(installed.hook("UserPromptSubmit", session, prompt=TASK))
    failed = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": error}
    installed.hook("PostToolUseFailure", session, **failed)

    def injected():
        return {one.pop("moment"): one for one in installed.json("stats")["injected"]}

    ref = hint.partition(" [")[2][:13]
    installed.run("read", ref)
    size = len(hint.replace("\n", "", 1))
    assert injected()["prompt"] == {
        "sessions": 1,
        "items": 1,
        "characters": size,
        "read": 0,
        "run": 0,
    }
    assert injected()["failure"]["run"] == 0
    installed.run("read", ref, env={"CLAUDE_CODE_SESSION_ID": session.id})
    session.user("go on").bash("pip install pyyaml")
    assert (injected()["prompt"]["read"], injected()["failure"]["run"]) == (1, 1)
    assert "1 item to 1 session" in installed.run("stats").stdout


def test_a_muted_conclusion_does_not_come_back_as_an_excerpt_or_a_preference(installed, shop):
    settle(installed.session(shop))
    installed.session(shop).work("Polish the login page")
    import_history()
    mute(all_that_is_told(installed, shop)[0].partition(" [")[2][:13])
    assert "chargeback" not in str(all_that_is_told(installed, shop))
