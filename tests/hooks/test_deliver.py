"""The log of what sessions were told."""

import pytest

from hitherto import forget, improve, remember
from hitherto.api.import_ import import_history
from tests.support.machine import context

RULE = "Invoices are numbered by the ledger service"


def logged(machine):
    machine.run("stats")  # which stores what the hooks have noted
    return machine.sql("SELECT ref, text, trigger, reason, size FROM injections ORDER BY id")


@pytest.fixture
def told(installed, shop):
    session = installed.session(shop).work("Cache the station list")
    import_history()
    ref = remember(RULE, kind="decision").ref
    output = installed.hook("SessionStart", installed.session(shop), source="startup")
    return session, ref, context(output)


def test_the_log_keeps_the_words_of_the_time_with_trigger_and_reasons(installed, told):
    _, ref, greeting = told
    remember("Invoices are numbered by hand", key=ref)
    rows = logged(installed)
    assert "\n".join(row[1] for row in rows) == greeting and RULE in greeting
    assert all(trigger == "startup" and size == len(text) for _, text, trigger, _, size in rows)
    assert [row[3] for row in rows if row[0]] == ["the last session", "among the best of its kind"]


@pytest.mark.parametrize("what", ["memory", "session", "text"])
def test_a_purge_reaches_the_log_and_leaves_the_rest(installed, told, what):
    session, ref, _ = told
    named = {"memory": {"ref": ref}, "session": {"session": session.id}, "text": {"text": "ledger"}}
    forget(**named[what], apply=True, purge=True)
    gone, kept = ("station", "ledger") if what == "session" else ("ledger", "station")
    assert gone.encode() not in installed.stored_bytes()
    assert kept in str(logged(installed))


def test_retention_reaches_the_log(installed, told, monkeypatch):
    assert logged(installed)
    installed.configure("retention_days = 30")
    monkeypatch.setenv("HITHERTO_NOW", "2099-01-01T00:00:00Z")
    improve("consolidate")
    assert logged(installed) == []


@pytest.mark.parametrize("what", ["session", "text"])
def test_a_purge_reaches_what_set_off_a_hint(installed, shop, what):
    remember("Ask finance before you change anything in ledger/", kind="reference")
    session = installed.session(shop).user("Look around")
    installed.hook("UserPromptSubmit", session, prompt="go on")
    read = {"file_path": str(shop / "ledger/layoffs.csv")}
    assert installed.hook("PostToolUse", session, tool_name="Read", tool_input=read)
    assert "layoffs" in str(logged(installed))
    forget(**{what: session.id if what == "session" else "layoffs"}, apply=True, purge=True)
    assert b"layoffs" not in installed.stored_bytes()
