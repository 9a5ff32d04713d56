"""Notes as other tools and people really leave them."""

import json

import pytest

from hitherto import frontmatter, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.read import list_memories
from tests.importers.test_formats import THEN, store
from tests.support.machine import write
from tests.support.machines import states

ABOVE = "---\npermalink: till/hosting\n---\n"


def texts(**options):
    return sorted(memory.text for memory in list_memories(**options).memories)


@pytest.mark.parametrize("above", [ABOVE, f"{ABOVE}\n{ABOVE}\n", "---\nstatus: new\n---\n\n"])
def test_a_block_above_the_real_front_matter_hides_nothing(machine, shop, above):
    real = "---\ntags: [ops]\nstatus: deprecated\n---\n\nThe till is on Heroku."
    import_history(write(shop / "notes/Hosting.md", (above + real).replace("\n", "\r\n")))
    assert states() == {"# Hosting\n\nThe till is on Heroku.": "superseded"}


def test_rules_around_prose_and_a_memorys_own_text_are_no_front_matter():
    ruled, block = "---\nWarning: it is slow\n---\nMore", "---\nkind: Pod\n---\nMore"
    assert frontmatter.split(f"{ABOVE}{ruled}".encode())[1] == ruled
    assert frontmatter.split(f"{ABOVE}---\nref: m1\n---\n{block}".encode())[1] == block


def test_a_block_above_a_note_of_the_vault_changes_no_memory(machine, shop):
    remember("Staging runs on Fly", key="staging")
    (note,) = machine.data.glob("memory/projects/*/project_staging.md")
    write(note, f"{ABOVE}\n{note.read_text()}")
    assert states() == {"Staging runs on Fly": "active"}


def test_titles_that_differ_in_a_word_do_not_conflict_and_links_make_no_finding(machine, shop):
    titles = ("Weekly report", "Monthly report", "Deploy to AWS", "Deploy to GCP", "Ledger")
    for title in (*titles, "Using npm", "Using pnpm", "Sprint 4 goals", "Sprint 5 goals"):
        write(shop / f"notes/{title}.md", f"{title} goes into the [[Ledger]].")
    import_history(shop / "notes")
    machine.run("improve")
    assert list(states().values()) == ["active"] * 9
    assert {hit.kind for hit in recall("Ledger")} == {"reference"}


@pytest.fixture
def replaced(shop):
    """A note, and the memory that has replaced it."""
    note = write(shop / "notes/ci.md", "Builds run on Travis.")
    import_history(note.parent)
    return note, remember("CI is Buildkite", supersedes=[recall("Travis")[0].ref]).ref


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Builds run on Travis.\nThey take ten minutes.", ["active"]),
        ("---\ntype: decision\n---\nBuilds run on Travis.", ["active"]),
        ("Our builds all run on Travis", ["active"]),
        ("Travis does the CI.", ["disputed", "disputed"]),
        ("Builds run on Buildkite.", ["active", "active"]),
    ],
)
def test_a_replaced_fact_does_not_come_back_with_its_note(replaced, text, expected):
    note, ref = replaced
    write(note, text)
    for _ in range(2):
        import_history(note.parent)
        assert [memory.state for memory in list_memories().memories] == expected
        assert ref in [memory.ref for memory in list_memories().memories]


def test_nor_when_its_replacement_was_replaced_or_the_note_is_moved(replaced):
    note, ref = replaced
    remember("We build with Dagger", supersedes=[ref])
    import_history(write(note.parent / "ops/ci.md", note.read_text()))
    import_history(write(note, "Builds run on Travis. They are slow."))
    assert texts() == ["We build with Dagger"]


@pytest.mark.parametrize("is_an_edit", [False, True])
def test_a_touched_note_does_not_undo_a_correction(machine, shop, now, is_an_edit):
    write(shop / "notes/MEMORY.md", "")
    import_history(write(shop / "notes/api.md", "The API port is 8080."))
    now("2027-03-20T12:00:00Z")
    remember("The API port is 9090.", key=recall("port")[0].ref if is_an_edit else None)
    import_history(write(shop / "notes/api.md", "The API port is 8080. It speaks JSON."))
    assert texts() == ["The API port is 9090."]


@pytest.mark.parametrize(
    ("variable", "folder"), [("BASIC_MEMORY_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "basic-memory")]
)
def test_basic_memorys_settings_may_lie_elsewhere_and_name_a_cloud_project(
    machine, shop, monkeypatch, variable, folder
):
    monkeypatch.setenv(variable, str(machine.home / "etc"))
    roots = {"shop": {"path": "~/notes"}, "cloud": {"path": ""}}
    write(machine.home / "etc" / folder / "config.json", json.dumps({"projects": roots}))
    write(machine.home / "notes/Storage.md", "SQLite")
    write(shop / "README.md", "Not a note")
    assert import_history(source="basic-memory").added == 1
    assert texts() == ["# Storage\n\nSQLite"]


LOG = """---\ntype: project\n---\n\n# Session Log\n
Each entry is a single-line summary of something.
This is the Tier 2 layer.
Claude appends to this log.\n
<!-- Sessions go here -->
"""


@pytest.fixture
def unused(machine, shop):
    """The folder of a Claude Memory Machine that was only installed."""
    folder = machine.session(machine.home).path.parent / "memory"
    write(folder / "episodic_sessions.md", LOG)
    write(folder / "episodic_last_session.md", "## Session: (no sessions yet)\n\nSoon:\n- Topics")
    profile = "User: dev\nSetup date: 2026-01-02\nMemory system: Claude Memory Machine\n\n"
    write(folder / "user_profile.md", f"{profile}Claude will automatically learn more.\n")
    return folder


def test_the_memory_machines_prose_placeholders_stay_out(unused):
    assert import_history(source="memory-machine").added == 0
    profile = unused / "user_profile.md"
    write(profile, f"{profile.read_text()}Works on tills")
    import_history(source="memory-machine")
    assert texts() == ["Works on tills"]


@pytest.mark.parametrize("form", ["- {}: {}", "{} | {}", "- **[{}]** {}\n  and more", "## {}\n{}"])
def test_each_session_of_its_log_is_a_memory_of_its_day(unused, form):
    days = {"2025-03-02": "Mended the drawer", "2025-04-05": "Added vouchers"}
    write(unused / "episodic_sessions.md", LOG + "\n".join(map(form.format, days, days.values())))
    assert import_history(source="memory-machine").added == 2
    assert [recall(text)[0].time[:10] for text in days.values()] == list(days)


def test_import_names_what_the_memory_machine_still_runs(machine, unused):
    assert "still runs" not in machine.run("import", "--yes").stderr
    (machine.home / ".claude/memory-agents").mkdir()
    write(machine.crontab, "0 1 * * * cd ~/.claude/memory-agents && python3 consolidator.py\n")
    write(machine.claude_md, "# Claude Memory Machine v2\n")
    write(machine.settings, '{"hooks": "~/.claude/hooks/mem0_hook.sh"}')
    said = machine.run("import", "--from", "memory-machine").stderr
    assert all(cure in said for cure in ("crontab -e", "CLAUDE.md", "mem0_hook.sh"))


def test_mementos_dashed_folders_and_deleted_successors(machine):
    folder = machine.repository("code/my-shop")
    names = [machine.session(folder).path.parent.name[1:], "Users-ana-code-my-shop", "my-shop"]
    row = {"memory_type": "project", "created_at": THEN}
    rows = [row | {"key": n, "content": f"Fact of {n}", "project": n} for n in names]
    link = {"source_key": "gone", "target_key": names[0], "relation": "supersedes"}
    tables = {"memories": rows, "relationships": [link | {"target_type": "memory"}]}
    with store(machine.home / "m.db", tables):
        import_history(machine.home / "m.db")
    assert len(texts(project=folder)) == 3


def test_ultimate_memorys_weights_come_in_and_its_dialogue_does_not(machine, shop):
    row = {"memory_type": "fact", "created_at": THEN, "importance": 0.9, "entities_json": '["Ana"]'}
    said = {"atom:1": "Refunds need a manager", "atom:turn:s:D1:2": "Ana: hello"}
    rows = [row | {"id": name, "text": text} for name, text in said.items()]
    with store(machine.home / "u.db", {"memory_atoms": rows}):
        import_history(machine.home / "u.db")
    (memory,) = list_memories().memories
    assert (memory.text, memory.importance, "ana" in memory.tags) == (said["atom:1"], 0.9, True)


@pytest.mark.parametrize("is_followed", [True, False])
@pytest.mark.parametrize("settings", ["settings.json", "settings.local.json"])
def test_auto_memory_is_found_where_a_project_or_a_subagent_keeps_it(
    prebuilt, shop, settings, is_followed
):
    other = prebuilt.repository("other")
    for folder, target in ((shop, "~/notes"), (other, "~/diary")):
        prebuilt.session(folder).work("Add tide alerts")
        write(folder / ".claude" / settings, json.dumps({"autoMemoryDirectory": target}))
    write(prebuilt.home / "notes/MEMORY.md", "- [Tax](tax.md)")
    write(prebuilt.home / "notes/tax.md", "Prices exclude tax")
    write(prebuilt.home / "diary/today.md", "No index lies here")
    write(shop / ".claude/agent-memory/reviewer/MEMORY.md", "Check the rounding")
    write(shop / ".claude/agent-memory-local/tester/a.md", "---\ntype: feedback\n---\nSeed it")
    write(prebuilt.home / ".claude/agent-memory/writer/MEMORY.md", "Write plainly")
    prebuilt.run(*(("install", "--yes") if is_followed else ("import", "--from", "auto-memory")))
    assert texts() == ["Check the rounding", "Prices exclude tax", "Seed it", "Write plainly"]
    assert texts(project=other) == ["Write plainly"] and "Seed it" not in briefing()
    assert import_history(source="auto-memory").added == 0
