"""What the release itself stored, and a machine that still runs it."""

import shutil

from hitherto import forget, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.read import read
from tests.support.history import trip
from tests.support.machine import eventually, git, write
from tests.support.machines import Machines, states
from tests.support.shared import RECORDED, ROOT
from tests.support.stores import contents

FIELD = ROOT / "tests/clients/field"
SECRET = "h3Jq9wLx2Tb7Kd"


def lay_out(machine, *sources):
    """Put transcripts where their clients keep them."""
    for source in sources:
        for file in sorted(source.rglob("*.jsonl*")):
            name = str(file.relative_to(source.parent))
            session, *child = name.partition("/subagents/")
            in_project = "/".join(session.split("/")[-2:]) + "".join(child)
            own = f".codex/sessions/{name}" if "codex" in name else f".claude/projects/{in_project}"
            write(machine.home / own, file.read_bytes())


def test_the_releases_store_upgraded_equals_a_fresh_import(machine, monkeypatch, release):
    monkeypatch.setenv("HITHERTO_NOW", "2026-12-29T12:00:00Z")
    monkeypatch.chdir(machine.repository("till", "git@example.com:team/till.git"))
    lay_out(machine, RECORDED, FIELD)
    release("remember", "Prices are in cents")
    release("import")
    release("improve")
    before = machine.sql("SELECT count(*) FROM episodes")
    import_history()
    upgraded, greeting = contents(machine), briefing()
    assert machine.sql("SELECT count(*) FROM episodes") != before
    shutil.rmtree(machine.data)
    remember("Prices are in cents")
    import_history()
    assert upgraded == contents(machine)
    assert greeting.partition("Prices")[0] == briefing().partition("Prices")[0]


def test_what_the_release_imported_by_path_gets_better_when_imported_again(machine, shop, release):
    inputs = [FIELD / name for name in ("codex-fork", "preamble.jsonl", "codex-worktree.jsonl")]
    for path in inputs:
        release("import", path, "--project", shop)
    before = len(machine.sql("SELECT 1 FROM episodes"))
    for path in inputs:
        import_history(path)
    upgraded = contents(machine)
    shutil.rmtree(machine.data)
    for path in inputs:
        import_history(path, project=shop)
    assert upgraded == contents(machine) and len(upgraded["episodes"]) < before


def test_an_export_of_the_release_brings_back_no_copies_that_a_fork_held(machine, shop, release):
    lay_out(machine, FIELD / "codex-fork")
    release("import")
    exported = release("export", machine.root / "old.jsonl")
    import_history()
    upgraded = contents(machine)
    assert len(upgraded["episodes"]) < exported["episodes"]
    assert import_history(machine.root / "old.jsonl").added == 0
    assert contents(machine) == upgraded


def test_what_is_stored_is_redacted_again_backups_and_notes_included(machine, shop, release):
    session = machine.session(shop).user(f"FTP_PASSWORD={SECRET}").bash(f"./upload {SECRET}")
    gone = (
        machine.session(shop).user("Use password Rv8qTz3Lw6Yd for the db").reply("Rv8qTz3Lw6Yd ok")
    )
    release("import")
    ref = release("remember", "pw: Zx81kQp0Lm3v for staging")["ref"]
    release("improve")
    release("export")
    gone.path.unlink()
    assert SECRET.encode() in machine.stored_bytes() and session.path.exists()
    assert read(ref).record.text == "pw: [redacted secret] for staging"
    assert eventually(lambda: SECRET.encode() not in machine.stored_bytes())  # by its transcript
    machine.settle()
    for value in (SECRET, "Rv8qTz3Lw6Yd", "Zx81kQp0Lm3v"):
        assert value.lower().encode() not in machine.stored_bytes().lower()
        assert not list(machine.data.rglob(f"*{value.lower()}*"))
    assert machine.json("stats")["episodes"] == 4 and recall("upload")
    assert len(list(machine.data.glob("backups/*.db"))) == 1


def test_with_nothing_to_redact_the_earlier_store_is_kept_and_notes_learn_their_version(
    machine, shop, release
):
    release("remember", "Tokens last 15 minutes", "--key", "ttl")
    (note,) = machine.data.glob("memory/projects/*/project_ttl.md")
    old = note.read_text()
    release("remember", "Tokens last 8 hours", "--key", "ttl")
    write(note, note.read_text() + "Why: night shifts\n")
    assert read("ttl").record.text == "Tokens last 8 hours\nWhy: night shifts"
    assert "ref_version: 3-" in note.read_text()
    assert (machine.data / "backups/hitherto-format-1.db").exists()
    write(note, old)
    assert read("ttl").record.version == 3


def test_a_findings_key_is_no_secret_that_would_cost_the_earlier_store(machine, shop, release, now):
    for day in (1, 2, 3):
        trip(machine, shop, day)
    release("import")
    release("improve")
    assert list(machine.data.glob("memory/projects/*/insight_found-*"))
    import_history()
    assert (machine.data / "backups/hitherto-format-1.db").exists()


def test_clones_that_the_release_took_for_one_project_part(machine, release):
    starter, first, second = machine.repository("starter"), machine.home / "a", machine.home / "b"
    for folder in (first, second):
        git(machine.home, "clone", starter, folder)
        machine.session(folder).work(f"Price the offer of client {folder.name * 3}")
    release("import")
    for folder in (first, second):
        git(folder, "remote", "set-url", "origin", f"git@host:{folder.name}")
        assert release("briefing", "--project", folder)["text"].count("Price the offer") == 2
    assert "aaa" in briefing(first) and "bbb" not in briefing(first)
    assert "bbb" in briefing(second) and "aaa" not in briefing(second)


def test_a_machine_on_the_release_goes_on_syncing(machine, monkeypatch, release):
    machines = Machines(machine, monkeypatch)

    def sync_the_old_one():
        machines.on("old")
        (done,) = release("sync", machines.remote)["mirrors"]
        assert (done["error"], done["problems"]) == ("", [])
        return {m["text"] for m in release("list")["memories"]}

    for name in ("old", "new"):
        git(machines.on(name), "remote", "set-url", "origin", "ssh://host:7999/team/shop.git")
        machine.session(machines.on(name)).work(f"Tidy the {name} basket")
        release("import")
        release("remember", f"The {name} office is in Quillhaven", "--key", name)
        release("sync", machines.remote)
    sync_the_old_one()
    assert machines.sync("new").sent == 0
    remember("Logs go to Loki")
    forget(text="Quillhaven", apply=True, purge=True)
    machines.sync("new")
    texts = {"The old office is in [erased]", "The new office is in [erased]", "Logs go to Loki"}
    assert sync_the_old_one() == texts
    release("remember", "The old office has closed", "--key", "old")
    sync_the_old_one()
    machines.sync("new")
    assert states()["The old office has closed"] == "active" and len(states()) == 3
    assert "Quillhaven" not in machines.published()


def test_imported_notes_keep_their_refs_and_their_purges(machine, shop, release):
    notes = {"MEMORY": "- [Pay](pay.md)", "pay": "Earns 90k", "role": "Writes essays on Sundays"}
    for name, text in notes.items():
        write(machine.root / f"blog/{name}.md", text)
    release("import", machine.root / "blog")
    refs = {memory["text"]: memory["ref"] for memory in release("list")["memories"]}
    release("forget", refs["Earns 90k"], "--apply", "--purge")
    write(machine.root / "blog/role.md", "Writes long essays on Sundays")
    machine.run("import", machine.root / "blog")
    assert states() == {"Writes long essays on Sundays": "active"}
    assert read(refs[notes["role"]]).record.version == 2


def test_a_redacted_memory_that_the_release_revised_meanwhile_is_no_dispute(
    machine, monkeypatch, release
):
    machines = Machines(machine, monkeypatch)
    machines.on("new")
    release("remember", "pw: Zx81kQp0Lm3v for staging", "--key", "staging")
    for name in ("new", "old"):
        machines.on(name)
        release("sync", machines.remote)
    release("remember", "Staging needs no password", "--key", "staging")
    release("sync")
    machines.sync("new")
    assert states() == {"Staging needs no password": "active"}
