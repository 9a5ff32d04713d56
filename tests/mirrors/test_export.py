import json
from pathlib import Path

import pytest

from hitherto import HithertoError, forget, improve, recall, remember
from hitherto.api import events, export, link
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.read import list_memories, read
from hitherto.api.stats import stats
from tests.support.machine import write
from tests.support.machines import Machines, states
from tests.support.shared import corpus


@pytest.fixture
def machines(machine, monkeypatch):
    several = Machines(machine, monkeypatch)
    session = machine.session(several.on("desk")).work("add surge alerts").user("a slip of the pen")
    import_history()
    forget(recall("slip pen")[0].ref, apply=True)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", session.id)
    remember("The API port is 8080", key="port", valid_from="2026-01-05")
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    remember("The API port is 9090", key="port", tag="ops", pin=True)
    remember("Answer briefly", scope="global")
    forget(remember("Logs go to Loki").ref, apply=True)
    events.post("migrating the users table")
    return several


@pytest.fixture
def exported(machines):
    return machines.machine.root / export.to_file(machines.machine.root / "all.jsonl").path


def everything():
    posts = [event.text for event in events.poll(type="note").events]
    listed = list_memories(state="all").memories
    return stats(), listed, briefing(), [hit.ref for hit in recall("surge slip port")], posts


def test_an_export_comes_back_whole_and_only_once(machines, exported):
    before = everything()
    for name, is_new in (("lap", True), ("lap", False), ("desk", False)):
        machines.on(name)
        assert bool(import_history(exported).added) == is_new
        assert everything() == before
    assert read("port").record.cites and len(read("port", history=True).history) == 2


def test_a_used_store_loses_nothing_and_gets_nothing_back_that_it_forgot(machines, exported):
    remember("The API port is 7070", key="port")
    forget(recall("answer briefly")[0].ref, apply=True, purge=True)
    assert import_history(exported).added == 0
    assert read("port").record.version == 3 and "Answer briefly" not in states()
    machines.on("lap")
    remember("The API port is 6060", key="port")
    import_history(exported)
    assert set(states("disputed")) == {"The API port is 6060", "The API port is 9090"}
    assert import_history(exported).added == 0


def test_one_project_streams_to_a_pipe_and_can_go_into_another(machines):
    machine = machines.machine
    remember("Blog posts are Markdown", project=machine.repository("blog"))
    text = machine.run("export", "--project", ".").stdout
    assert json.loads(text.split("\n")[0]) == {"format": 2, "type": "hitherto"}
    assert "9090" in text and "Blog" not in text and "briefly" not in text
    machines.on("lap")
    saved = write(machine.root / "shop.txt", "\ufeff" + text.replace("\n", "\r\n\r\n"))
    machine.run("import", saved, "--project", machine.repository("other"))
    assert "surge alerts" in briefing(machine.home / "other") and briefing() == ""


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut off"),
        (lambda text: text[: text.rindex("{")], "cut off"),
        (lambda text: text.replace('"format":2', '"format":3'), "newer Hitherto"),
        (lambda text: text.replace('"kind":"project"', '"kind":"poem"'), "damaged at line"),
        (lambda text: "\n".join(x for x in text.split("\n") if "Loki" not in x), "written"),
    ],
)
def test_a_bad_export_is_named_and_changes_nothing(machines, exported, damage, message):
    machines.on("lap")
    with pytest.raises(HithertoError, match=message):
        import_history(write(exported, damage(exported.read_text())))
    assert not any(vars(stats()).values())


def test_the_corpus_comes_back_with_equal_counts_and_equal_recall(machine, monkeypatch):
    lines = (corpus("labels") / "questions.jsonl").read_text().splitlines()

    def state():
        asked = [(row["question"], machine.root / row["project"]) for row in map(json.loads, lines)]
        return stats(), [[h.ref for h in recall(q, project=p, limit=10)] for q, p in asked]

    for folder in corpus("claude-transcripts").iterdir():
        (machine.root / folder.name).mkdir()
        import_history(folder, project=machine.root / folder.name)
    improve()
    before, path = state(), machine.root / "all.jsonl"
    export.to_file(path)
    monkeypatch.setenv("HITHERTO_HOME", str(machine.root / "second"))
    import_history(path)
    assert state() == before


def test_a_project_known_only_by_name_still_finds_its_folder(machines):
    machine = machines.machine
    write(machine.home / ".basic-memory/config.json", '{"projects": {"atlas": "~/notes"}}')
    write(machine.home / "notes/a.md", "# Tiles are cached")
    import_history(source="basic-memory")
    path = machine.root / export.to_file(machine.root / "all.jsonl").path
    machines.on("lap")
    import_history(path)
    assert recall("tiles", project=machine.repository("code/atlas"))


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_an_old_export_does_not_undo_what_sync_has_told_since(machines, exported, is_forgotten):
    (name,) = machines.machine.sql("SELECT name FROM sessions")[0]
    machines.sync("desk")
    if is_forgotten:
        forget(session=name, apply=True)
    else:
        session = machines.machine.session(Path.cwd())
        session.id = name
        session.work("then make the thresholds configurable")
        import_history()
    machines.sync("desk")
    before = machines.published()
    machines.on("lap")
    import_history(exported)
    machines.sync("lap", "lap")
    assert summaries(machines.published()) == summaries(before)


def summaries(lines):
    return [line for line in lines.split("\n") if '"type":"summary"' in line]


def test_it_never_writes_over_the_stores_log(machines):
    with pytest.raises(HithertoError, match="own files"):
        export.to_file(machines.machine.data / "hitherto.db-wal")


def test_an_older_export_takes_back_no_correction(machine, shop):
    old = remember("Deploy from tags").ref
    new = remember("Logs go to Loki", supersedes=old).ref
    export.to_file(path := machine.root / "old.jsonl")
    link.link(new, "supersedes", old, remove=True)
    import_history(path)
    assert set(states().values()) == {"active"}


def test_an_older_export_brings_back_no_summary_of_what_was_purged(machine, shop):
    import_history(machine.session(shop).user("Zanzibar pays in cash").work("Add alerts").path)
    machine.sql("UPDATE sessions SET summary = 'They take only cash in Zanzibar.'")
    export.to_file(path := machine.root / "old.jsonl")
    forget(remember("Zanzibar pays in cash").ref, apply=True, purge=True)
    import_history(path)
    assert b"Zanzibar" not in machine.stored_bytes()


def test_an_export_replaces_no_file_unless_forced_and_is_private(machine, shop):
    remember("Logs go to Loki")
    thesis = write(shop / "thesis.tex", "draft")
    thesis.chmod(0o644)
    assert "--force" in machine.run("export", thesis, code=1).stderr
    assert thesis.read_text() == "draft"
    machine.run("export", thesis, "--force")
    assert "Loki" in thesis.read_text() and thesis.stat().st_mode & 0o777 == 0o600
    assert "--force" in machine.run("export", thesis, code=1).stderr
    assert machine.json("export")["path"] != machine.json("export")["path"]
