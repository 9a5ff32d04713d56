import gzip
import json
import shutil

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hitherto.api.import_ import import_history
from hitherto.clients import lines
from hitherto.errors import HithertoError
from tests.support.machine import write
from tests.support.shared import RECORDED, corpus


def stored(machine, columns="kind, text"):
    import_history()
    return machine.sql(f"SELECT {columns} FROM episodes ORDER BY time, id")


def test_only_what_a_person_typed_is_a_prompt(machine, shop):
    session = machine.session(shop)
    session.user("<task-notification>done</task-notification>").user("Note", isMeta=True)
    session.user("Look around", isSidechain=True).user("Tick", origin={"kind": "cron"})
    session.user("<command-name>/exit</command-name>").user("[Request interrupted by user]")
    session.user("<system-reminder>Be nice</system-reminder>Fix the login")
    session.user('<pasted_content id="1">Trace</pasted_content id="1">')
    session.user("<command-name>/review</command-name><command-args>PR 4</command-args>")
    session.user("Implement the following plan:\n\n# Tides")
    assert stored(machine) == [
        ("prompt", "Fix the login"),
        ("prompt", "Trace"),
        ("prompt", "/review PR 4"),
        ("plan", "# Tides"),
    ]


def test_corrections_answers_and_queued_messages_are_prompts(machine, shop):
    session = machine.session(shop).start_call("Bash", command="rm -r build")
    session.result("The user doesn't want to proceed. So, the user said:\nkeep it", error=True)
    session.start_call("AskUserQuestion").result(toolUseResult={"answers": {"Which?": "Blue"}})
    for text, attached in (("also lint", False), ("and format", True)):
        session.record("queue-operation", operation="enqueue", content=text)
        session.record("queue-operation", operation="remove")
        if attached:
            attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": text}
            session.record("attachment", attachment=attachment)
        session.reply("Will do.")
    prompts = [text for kind, text in stored(machine) if kind == "prompt"]
    assert prompts == ["keep it", "Which? Blue", "also lint", "and format"]


def test_a_call_keeps_what_it_did_and_never_what_it_read(machine, shop):
    session = machine.session(shop).edit("a.py", new="same\nadded", old="same\nremoved")
    session.start_call("Read", file_path=f"{shop}/b.py").result("file contents")
    session.bash("cat b.py", "file contents").bash("hitherto recall tides", "old news")
    noise = "passed\n" * 500
    session.bash("pytest | tail -999", f"first\n{noise}FAILED test_x.py::test_a\n{noise}last")
    edit, read, cat, test = stored(machine, "path, text, outcome, output")
    assert edit == ("a.py", "added", "ok", "")
    assert (read, cat) == (("b.py", "", "ok", ""), ("", "cat b.py", "ok", ""))
    assert test[2] == "failed" and len(test[3]) < 1200
    assert all(line in test[3] for line in ("first", "test_a", "last"))


def test_recorded_subagent_resume_and_compaction(machine):
    assert import_history(RECORDED / "claude").problems == []
    assert machine.json("stats")["sessions"] == 3
    texts = machine.sql("SELECT actor, kind, text FROM episodes")
    assert ("subagent", "call", "ls") in texts
    assert ("job", "prompt", "/note ship on Friday") in texts
    assert not any(text == "List the files." for _, kind, text in texts if kind == "prompt")
    assert any(kind == "summary" and "chose SQLite" in text for _, kind, text in texts)
    assert b"Memory for the subagent" not in machine.stored_bytes()
    assert import_history(RECORDED / "claude").added == 0


def test_a_fork_adds_only_what_is_new(machine, shop):
    origin = machine.session(shop).work("Cache the station list")
    fork = machine.session(shop)
    fork.raw(origin.path.read_text().replace(origin.id, fork.id)).user("Try it with Redis")
    assert len(stored(machine)) == 4


def test_a_rewritten_transcript_is_read_again(machine, shop):
    session = machine.session(shop).work("Cache the station list")
    import_history()
    session.path.write_text("")
    session.user("Start over with tides")
    assert stored(machine)[-1] == ("prompt", "Start over with tides")


@given(st.lists(st.integers(0, 44_000), max_size=6))
def test_reading_in_any_pieces_equals_reading_whole(machine, cuts):
    whole = (RECORDED / "claude/tools.jsonl").read_bytes()
    results = []
    for sizes in ([], sorted(cuts)):
        shutil.rmtree(machine.data, ignore_errors=True)
        for size in [*sizes, len(whole)]:
            write(machine.home / ".claude/projects/shop/one.jsonl", whole[:size])
            assert import_history().problems == []
        queries = ("* FROM episodes", "rowid, * FROM search", "digest FROM sessions")
        results.append([machine.sql(f"SELECT {query}") for query in queries])
    assert results[0] == results[1]


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4) | st.just("\ud800\0"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("type"), inner),
    max_leaves=4,
)


@given(junk, st.sampled_from(["type", "message", "uuid", "timestamp", "cwd", "sessionId"]))
@example("\ud800\0", "cwd")
@example("\ud800", "sessionId")
def test_a_misshapen_record_costs_no_other(machine, shop, value, field):
    session = machine.session(shop).user("The first prompt")
    session.record("user", **{"message": {"content": "Odd"}, field: value}).user("The last prompt")
    assert import_history(session.path).added >= 2


def test_two_records_on_a_line_and_a_line_past_the_limit(machine, shop, monkeypatch):
    monkeypatch.setattr(lines, "LINE_LIMIT", 2000)
    session = machine.session(shop).user("One thing")
    session.path.write_text(session.path.read_text().rstrip())
    session.user("Another").user("x" * 3000).user("A third")
    imported = import_history(session.path)
    assert imported.added == 3
    assert "line 2: is longer than the limit" in imported.problems[0]


def test_a_huge_prompt_keeps_its_head_and_tail(machine, shop):
    machine.session(shop).user("head " + "é " * 500_000 + "tail")
    ((text,),) = stored(machine, "text")
    assert text.startswith("head") and text.endswith("tail") and len(text.encode()) <= 65_536


def test_a_dry_run_counts_and_stores_nothing(machine, shop):
    session = machine.session(shop).work("Cache the station list")
    assert machine.json("import", session.path, "--dry-run")["added"] == 3
    assert not any(machine.json("stats").values())


def plain(**changes):
    row = {"id": 1, "session": "s", "time": "2025-03-19T10:00:00Z", "actor": "user", "text": "Tide"}
    return json.dumps(row | changes)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff\r\n" + plain() + "\r\n\r\n",
        plain().replace('"text"', '"Text"').replace("user", "User"),
        plain(time="2025-03-19 11:00:00+01:00"),
        plain(time="19 March 2025 10:00"),
        plain(time="03/19/2025 10:00 am"),
        plain(time=1742378400000),
    ],
)
def test_plain_lines_however_they_are_saved(machine, shop, text):
    import_history(write(shop / "chat.txt", text))
    assert stored(machine, "record_id, time, kind") == [("1", "2025-03-19T10:00:00.000Z", "prompt")]


def test_a_bad_plain_line_is_named_and_the_rest_comes_in(shop):
    text = "\n".join([plain(), plain(id=2, time="03/04/2025"), plain(id=3, text=None)])
    imported = import_history(write(shop / "chat.jsonl", text))
    assert (imported.added, imported.skipped) == (1, 2)
    assert "line 2: '03/04/2025' could be more than one date" in imported.problems[0]
    assert "line 3: has no 'text'" in imported.problems[1]


@pytest.mark.parametrize("name", ["missing.jsonl", "notes.txt", "."])
def test_what_cannot_be_imported_says_why(shop, name):
    write(shop / "notes.txt", "hello")
    with pytest.raises(HithertoError, match=r"does not exist|known formats"):
        import_history(shop / name)


def test_the_corpus_comes_in_whole_once_and_small(machine):
    folder = corpus("claude-transcripts")
    imported = import_history(folder)
    assert imported.problems == []
    assert machine.json("stats")["sessions"] == 85
    assert import_history(folder).added == 0
    size = sum(path.stat().st_size for path in folder.rglob("*.jsonl"))
    assert (machine.data / "hitherto.db").stat().st_size < size / 4
    labels = (corpus("labels") / "prompts.jsonl").read_text().splitlines()
    typed = {row[0] for row in machine.sql("SELECT record_id FROM episodes WHERE actor = 'user'")}
    assert {json.loads(label)["uuid"] for label in labels} <= typed


def test_text_that_is_not_utf8_is_refused_by_name(machine, shop):
    row = '{"id": 1, "session": "a", "time": "2026-03-02", "actor": "user", "text": "Señor Muñoz"}'
    bad = write(machine.root / "talks/old.jsonl", row.encode("cp1252"))
    assert f"{bad} is not UTF-8" in machine.run("import", bad, code=1).stderr
    write(bad.with_name("new.jsonl"), row)
    imported = machine.json("import", bad.parent)
    assert imported["added"] == 1 and f"{bad} is not UTF-8" in imported["problems"][0]
    with bad.open() as file:
        assert "not UTF-8" in machine.run("remember", "-", stdin=file, code=1).stderr


def test_a_transcript_of_an_unknown_kind_is_named_and_stays_unread(installed, shop):
    unknown = installed.session(shop).raw('{"speaker": "user", "said": "Cache the stations"}\n')
    installed.session(shop).raw('{"type": "file-history-snapshot", "messageId": "1"}\n')
    detail = installed.checks(code=3)["backlog"]["detail"]
    assert "1 transcript of an unknown kind" in detail and unknown.path.name in detail
    assert unknown.path.name in installed.json("import")["problems"][0]
    unknown.work("Add tide alerts")
    installed.checks(code=0)


@pytest.mark.parametrize("name", ["rollout-a.jsonl", "rollout-a.jsonl.gz"])
def test_a_rollout_that_is_no_json_at_all_is_named(installed, name):
    rollout = gzip.compress((RECORDED / "codex/tools.jsonl").read_bytes(), mtime=0)
    write(installed.home / ".codex/sessions/2026" / name, rollout)
    assert name in installed.checks(code=3)["backlog"]["detail"]


def test_a_rollout_that_begins_with_a_blank_line_is_read_live(installed, shop):
    rollout = (RECORDED / "codex/tools.jsonl").read_bytes()
    write(installed.home / ".codex/sessions/2026/rollout-a.jsonl", b"\n" + rollout)
    assert installed.json("stats")["episodes"] > 3


@pytest.mark.parametrize("time", [-1e17, 1e30, float("nan"), "9999-12-31"])
def test_a_line_with_an_impossible_time_costs_only_itself(machine, shop, time):
    line = {"id": 1, "session": "s", "actor": "user", "text": "Tides?"}
    lines = [json.dumps(line | {"time": given}) + "\n" for given in (time, "2026-03-09")]
    write(shop / "talk.jsonl", "".join(lines))
    assert machine.json("import", "talk.jsonl")["added"] == 1


def test_a_folder_with_an_impossible_name_stops_no_import(machine):
    machine.session(machine.home / ("a" * 5000)).work("Add tide alerts")
    assert machine.json("import")["added"] == 3
