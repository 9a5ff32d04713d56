import json
import os
import sqlite3
from contextlib import closing

import pytest

from hitherto import HithertoError, forget, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.link import link
from hitherto.api.read import list_memories
from hitherto.privacy import policy
from tests.support.machine import write
from tests.support.machines import states
from tests.support.shared import corpus
from tests.support.terminal import converse

THEN, LATER = "2025-03-01T10:00:00Z", "2025-04-01T10:00:00+00:00"
CURRENT, ENDED = "Invoices are numbered by year", "Invoices are numbered at random"

# For each store: its place, and its tables. Each has one thing that holds, of March 2025.
STORES = {
    "claude-mem": (
        ".claude-mem/claude-mem.db",
        {
            "observations": [
                {
                    "id": 1,
                    "project": "shop/tree",
                    "type": "decision",
                    "title": CURRENT,
                    "created_at": THEN,
                },
                {
                    "id": 2,
                    "project": "shop",
                    "type": "sensitive",
                    "title": ENDED,
                    "created_at": THEN,
                },
            ]
        },
    ),
    "memorymesh": (
        ".memorymesh/memory.db",
        {
            "memories": [
                {
                    "id": None,
                    "namespace": "default",
                    "content": CURRENT,
                    "source": "cli",
                    "created_at": 1740823200.0,
                }
            ]
        },
    ),
    "memento": (
        ".config/claude-memory/memory.db",
        {
            "memories": [
                {
                    "key": "new",
                    "content": CURRENT,
                    "memory_type": "project",
                    "project": "shop",
                    "created_at": THEN,
                },
                {
                    "key": "old",
                    "content": ENDED,
                    "memory_type": "project",
                    "project": "shop",
                    "created_at": LATER,
                },
            ],
            "relationships": [
                {
                    "source_key": "new",
                    "target_key": "old",
                    "relation": "supersedes",
                    "target_type": "memory",
                }
            ],
        },
    ),
    "memorymaster": (
        "shop/memorymaster.db",
        {
            "claims": [
                {
                    "id": 1,
                    "text": CURRENT,
                    "status": "confirmed",
                    "scope": "project:shop",
                    "created_at": THEN,
                    "valid_until": None,
                },
                {
                    "id": 2,
                    "text": ENDED,
                    "status": "conflicted",
                    "scope": "project",
                    "created_at": LATER,
                },
                {
                    "id": 3,
                    "text": f"{ENDED}!?",
                    "status": "confirmed",
                    "scope": "user",
                    "created_at": THEN,
                    "valid_until": LATER,
                },
            ],
            "source_items": [{"id": 1, "text": ENDED, "created_at": THEN, "retired_at": LATER}],
        },
    ),
    "ultimate-memory": (
        "shop/.ultimate-memory/sqlite/ultimate_memory.db",
        {
            "memory_atoms": [
                {
                    "id": "a",
                    "text": CURRENT,
                    "memory_type": "fact",
                    "created_at": THEN,
                    "superseded_by": None,
                },
                {
                    "id": "b",
                    "text": ENDED,
                    "memory_type": "fact",
                    "created_at": THEN,
                    "superseded_by": "a",
                },
            ]
        },
    ),
}


def store(path, tables):
    """Returned open, so that its rows are still only in the write-ahead log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("PRAGMA journal_mode = WAL")
    for table, rows in tables.items():
        db.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
        for row in rows:
            db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    return closing(db)


@pytest.mark.parametrize("source", STORES)
@pytest.mark.parametrize("is_named", [True, False])
def test_a_store_keeps_its_times_and_states_and_is_left_untouched(machine, shop, source, is_named):
    path = machine.home / STORES[source][0]
    with store(path, STORES[source][1]):
        before = machine.snapshot(ours=False)
        where = {"source": source} if is_named else {"path": path}
        assert import_history(**where).problems == []
        assert import_history(**where).added == 0
        assert machine.snapshot(ours=False) == before
    (memory,) = list_memories().memories
    assert (memory.text, memory.valid_from[:16]) == (CURRENT, THEN[:16])
    assert f"source:{source}" in memory.tags
    assert (memory.scope == "global") == (source in ("memorymesh", "ultimate-memory"))


def test_one_bad_row_is_named_and_the_rest_comes_in(machine, shop):
    good = {"id": "a", "namespace": "", "content": CURRENT, "source": "", "created_at": THEN[:-1]}
    rows = [good | {"id": "b", "created_at": "soon"}, good | {"id": "c", "content": None}, good]
    with store(machine.home / "any.db", {"memories": rows}):
        imported = import_history(machine.home / "any.db")
    assert (
        imported.added == 1 and len(imported.problems) == 2 and "memories b" in imported.problems[0]
    )


def test_claude_mems_prompts_and_summaries_reach_a_project_that_comes_later(machine):
    row = {"id": 1, "project": "Atlas", "created_at": THEN, "content_session_id": "s"}
    tables = {
        "observations": [
            row | {"type": "bugfix", "title": "Tiles were blurry", "facts": '["DPI"]'}
        ],
        "session_summaries": [row | {"request": "Sharpen the tiles", "next_steps": "Cache them"}],
        "sdk_sessions": [row],
        "user_prompts": [row | {"prompt_text": "the tiles look wrong"}],
    }
    with store(machine.home / STORES["claude-mem"][0], tables):
        assert import_history(source="Claude_Mem").added == 3
    assert len(recall("tiles", project=machine.repository("code/atlas"))) == 3
    assert recall("tiles", project=machine.repository("other/atlas-2")) == []


def test_claude_mem_brings_nothing_of_what_was_kept_out(machine):
    machine.configure('exclude = ["~/clients"]')
    machine.repository("clients/acme")
    policy.keep_out("private")
    rows = [
        {"id": number, "project": project, "created_at": THEN, "type": "change", "title": said}
        | {"content_session_id": said, "memory_session_id": f"own{number}", "prompt_text": said}
        for number, (project, said) in enumerate([("atlas", "private"), ("acme", "takeover")])
    ]
    tables = dict.fromkeys(("observations", "sdk_sessions", "user_prompts"), rows)
    with store(machine.home / STORES["claude-mem"][0], tables):
        assert import_history(source="claude-mem").added == 0
    assert ("acme",) not in machine.sql("SELECT name FROM projects")


def test_an_older_note_is_history_and_a_large_import_does_not_flood(machine, shop):
    remember("We use SQLite for the cache instead of Redis", kind="decision")
    texts = ["We use Redis for the cache", *(f"Customer c{n}x pays by invoice" for n in range(60))]
    rows = [
        {
            "id": n,
            "text": text,
            "memory_type": "decision",
            "created_at": THEN,
            "project_path": str(shop),
        }
        for n, text in enumerate(texts, 1)
    ]
    with store(machine.home / "u.db", {"memory_atoms": rows}):
        import_history(machine.home / "u.db")
    assert states()["We use Redis for the cache"] == "superseded"
    assert "instead of Redis" in briefing() and briefing().count("Customer") == 2


RULES = {
    ".cursor/rules/all.mdc": ("cursor", True, "---\nglobs:\nalwaysApply: true\n---\n"),
    ".cursor/rules/deep/rust.mdc": ("cursor", False, "---\nglobs: *.rs\nalwaysApply: false\n---\n"),
    ".cursorrules": ("cursor", True, ""),
    ".windsurf/rules/on.md": ("windsurf", True, "---\ntrigger: always_on\n---\n"),
    ".windsurf/rules/off.md": ("windsurf", False, "---\ntrigger: manual\n---\n"),
    ".roo/rules/all.md": ("roo", True, ""),
    ".roo/rules-debug/one.txt": ("roo", False, ""),
    ".clinerules/all.md": ("cline", True, ""),
    ".clinerules/web.md": ("cline", False, "---\npaths:\n  - *.tsx\n---\n"),
    "memory-bank/techContext.md": ("memory-bank", False, ""),
    "AGENTS.md": ("agents-md", True, "<!-- hitherto:begin -->\nours\n<!-- hitherto:end -->\n"),
    "web/AGENTS.md": ("agents-md", False, ""),
}


def test_only_a_rule_that_always_applies_is_a_preference(machine, shop):
    write(shop / "README.md", "Not a note")
    for name, (_, _, header) in RULES.items():
        write(shop / name, f"{header}Mind <{name}>\n\nand more")
    assert import_history(shop).added == len(RULES)
    for memory in list_memories().memories:
        source, is_standing, _ = RULES[memory.text.partition("<")[2].partition(">")[0]]
        assert f"source:{source}" in memory.tags and (memory.kind == "feedback") == is_standing
        assert memory.scope == "project" and "ours" not in memory.text
    assert "rust" not in briefing() and "*.rs" in recall("rust")[0].text
    for path in map(shop.joinpath, RULES):
        write(path, b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert import_history(shop).added == 0


def test_a_vault_of_notes(machine, shop):
    vault, token = machine.home / "vault", "ghp_" + "a1B2" * 9
    write(vault / "Old storage.md", "---\ncreated: 3 March 2025\ntags: a, b\n---\nFlat files")
    write(vault / "ideas/Storage.md", f"- [decision] SQLite, {token}\n- supersedes [[Old storage]]")
    write(vault / "archive/Plan.md", "Launch in spring")
    write(vault / ".trash/Gone.md", "Deleted")
    write(vault / "bad.md", "caf\xe9".encode("latin-1"))
    imported = import_history(vault)
    assert imported.added == 3 and "bad.md: It is not UTF-8" in imported.problems[0]
    found = {m.text.split("\n")[0]: m for m in list_memories(state="all").memories}
    assert [found[f"# {t}"].state for t in ("Storage", "Old storage", "Plan")] == [
        "active",
        "superseded",
        "stale",
    ]
    assert found["# Old storage"].valid_from.startswith("2025-03-03")
    assert token.encode() not in machine.stored_bytes() and briefing() == ""
    os.rename(vault, machine.home / "moved")
    assert import_history(machine.home / "moved").added == 0


def test_basic_memory_goes_by_its_configured_names(machine, shop):
    roots = {"shop": {"path": "~/notes/work"}, "blog": {"path": "~/notes/blog"}}
    write(machine.home / ".basic-memory/config.json", json.dumps({"projects": roots}))
    write(machine.home / "notes/work/a.md", "---\ntitle: Storage\ntype: decision\n---\nSQLite")
    write(machine.home / "notes/work/b.md", "---\nstatus: rejected\n---\nMongoDB")
    write(machine.home / "notes/blog/c.md", "Hugo")
    assert import_history(source="basic-memory").added == 3
    assert [(m.kind, m.text) for m in list_memories().memories] == [
        ("decision", "# Storage\n\nSQLite")
    ]


def test_the_memory_machines_notes_are_global_and_its_placeholders_stay_out(machine, shop):
    folder = machine.session(machine.home).path.parent / "memory"
    write(folder / "feedback_tone.md", "---\ntype: feedback\n---\nAnswer briefly")
    write(
        folder / "user_profile.md", "---\ntype: user\n---\n# Profile\n- Name: (your name)\n- Role:"
    )
    write(folder / "digital_twin.md", "Openness: 0.7")
    write(folder / "episodic_sessions.md", "# Sessions\n\n(no sessions yet)")
    write(
        folder / "episodic_last_session.md", "## Daily Briefing — 2025-03-02\nShipped it\n\n---\n"
    )
    assert import_history(source="memory-machine").added == 2
    assert "Answer briefly" in briefing() and recall("shipped")[0].time.startswith("2025-03-02")


def test_with_no_argument_it_shows_what_it_found_and_asks(machine, shop):
    write(shop / ".cursorrules", "Use tabs")
    write(machine.home / ".codeium/windsurf/memories/a.pb", b"\x00\x01")
    assert machine.json("import")["found"][0]["items"] == 1 and states() == {}
    assert "1 item" in converse("import", answers=[("Import these too", "y\r")])
    assert list(states()) == ["Use tabs"]
    assert "encrypts" in machine.run("import", "--from", "windsurf").stderr


def test_an_unknown_format_lists_the_known_ones(machine):
    with store(machine.home / "other.db", {"memories": [{"id": 1}]}):
        for where in ({"path": machine.home / "other.db"}, {"source": "notion"}):
            with pytest.raises(HithertoError, match=r"claude-mem.*cursor.*markdown"):
                import_history(**where)


@pytest.mark.parametrize(
    ("folder", "added"),
    [("auto-memory", 45), ("cursor-rules", 5), ("windsurf-rules", 5), ("roo-cline", 14)],
)
def test_the_corpus(machine, folder, added):
    def bring_in(source):
        (machine.home / source.name).mkdir(exist_ok=True)
        imported = import_history(source, project=machine.home / source.name)
        assert imported.problems == []
        return imported.added

    assert [sum(map(bring_in, corpus(folder).iterdir())) for _ in "12"] == [added, 0]


def test_files_of_one_name_in_several_projects_all_come_in(machine):
    folders = [machine.repository(f"code/{name}") for name in ("shop", "blog")]
    for folder in folders:
        write(folder / ".cursorrules", f"Mind the {folder.name}")
    assert [import_history(machine.home / "code").added for _ in "12"] == [2, 0]
    assert [list_memories(project=f).memories[0].text for f in folders] == [
        "Mind the shop",
        "Mind the blog",
    ]
    other = machine.repository("other")
    assert [import_history(machine.home / "code", project=other).added for _ in "12"] == [2, 0]
    assert len(list_memories(project=other).memories) == 2


def test_a_rule_that_becomes_conditional_ceases_to_be_a_preference_and_back(shop):
    for header, kind, tags in (
        ("alwaysApply: true", "feedback", ["source:cursor"]),
        ("globs: *.rs", "reference", ["conditional", "source:cursor"]),
        ("alwaysApply: true", "feedback", ["source:cursor"]),
    ):
        import_history(write(shop / ".cursor/rules/a.mdc", f"---\n{header}\n---\nUse tabs"))
        assert [(m.kind, list(m.tags)) for m in list_memories().memories] == [(kind, tags)]


def test_a_rule_of_a_subfolder_applies_only_there(shop):
    write(shop / "web/.cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nUse tabs")
    write(shop / "api/.clinerules", "Use spaces")
    import_history(shop)
    assert set(states()) == {
        "A rule that applies only in web/:\n\nUse tabs",
        "A rule that applies only in api/:\n\nUse spaces",
    }


def test_a_linked_rule_belongs_where_the_link_is(machine, shop):
    dotfiles = machine.repository("dotfiles")
    for place, target in (
        (shop / ".cursorrules", write(dotfiles / "one.md", "Use tabs")),
        (shop / ".roo", write(dotfiles / "roo/rules/a.md", "Test first").parents[1]),
        (machine.home / ".codex/AGENTS.md", write(dotfiles / "two.md", "Answer briefly")),
    ):
        place.parent.mkdir(exist_ok=True)
        place.symlink_to(target)
    assert machine.json("import", "--yes")["added"] == 3
    assert {(m.text, m.kind, m.scope) for m in list_memories().memories} == {
        ("Use tabs", "feedback", "project"),
        ("Test first", "feedback", "project"),
        ("Answer briefly", "feedback", "global"),
    }


def test_only_an_archive_within_the_notes_ends_them(machine):
    notes = machine.home / "archive/notes"
    write(notes / "a.md", "# Current")
    write(notes / "Archive/2024/q1/march/b.md", "# Over")
    import_history(notes)
    assert states() == {"# Current": "active", "# Over": "stale"}


def test_no_words_of_a_note_are_dropped_in_silence(machine):
    write(machine.home / "notes/a.md", "---\nPrices exclude tax\n---\nexcept in Norway")
    write(machine.home / "notes/Ada.md", "---\nrole: Head of billing\nteams: [ops, web]\n---\n")
    assert import_history(machine.home / "notes").added == 2
    assert recall("prices") and "teams: ops, web" in recall("billing")[0].text


def test_what_a_folder_holds_besides_is_named(machine, shop):
    write(shop / "AGENTS.md", "Use tabs")
    write(shop / "journal/monday.md", "Met the auditors")
    write(shop / "docs/index.md", "---\npermalink: /\n---\nWelcome")
    (shop / "gone.md").symlink_to("nowhere")
    imported = import_history(shop)
    assert list(states()) == ["Use tabs"]
    assert "gone.md" in imported.problems[0] and "--from markdown" in imported.problems[1]


def test_notes_come_in_beside_transcripts(machine, shop):
    folder = machine.session(shop).work("add surge alerts").path.parent
    write(folder / "memory/tax.md", "Prices exclude tax")
    write(folder / "any/tool-results/page.md", "A page that was fetched")
    import_history(folder)
    assert list(states()) == ["Prices exclude tax"] and recall("surge")


def test_a_claim_that_has_since_got_an_end_is_no_longer_current(machine, shop):
    with store(shop / "memorymaster.db", STORES["memorymaster"][1]) as db:
        import_history(source="memorymaster")
        db.execute("UPDATE claims SET valid_until = ? WHERE id = 1", (LATER,))
        assert [import_history(source="memorymaster").added for _ in "12"] == [1, 0]
    assert states("active") == {}


def test_a_purge_keeps_out_no_other_item_with_the_same_heading(shop):
    for name, text in (("a", "Use tabs"), ("b", "Test first")):
        write(shop / f".windsurf/rules/{name}.md", f"---\ntrigger: glob\nglobs: *.rs\n---\n{text}")
    import_history(shop / ".windsurf/rules/a.md")
    forget(recall("tabs")[0].ref, apply=True, purge=True)
    assert import_history(shop).added == 1 and recall("tabs") == []


def test_a_freshly_cloned_rule_only_disputes_what_was_decided_here(shop, now):
    ours = remember("We use pnpm as the package manager", valid_from="2026-01-05").ref
    import_history(write(shop / ".cursorrules", "We use npm as the package manager"))
    assert list(states().values()) == ["disputed", "disputed"]
    link(ours, "supersedes", list_memories(tag="source:cursor").memories[0].ref)
    assert import_history(shop).added == 0
    assert list(states("active")) == ["We use pnpm as the package manager"]


@pytest.mark.parametrize("together", [True, False])
def test_notes_of_one_name_in_two_folders_are_two(machine, together):
    for name, role in (("blog", "Writes essays on Sundays"), ("game", "Draws sprites by hand")):
        write(machine.root / f"old/{name}/memory/MEMORY.md", "- [Role](user_role.md)")
        write(machine.root / f"old/{name}/memory/user_role.md", role)
    for _ in range(2):
        for folder in ["old"] if together else ["old/blog", "old/game"]:
            import_history(machine.root / folder)
    assert states() == {"Writes essays on Sundays": "active", "Draws sprites by hand": "active"}


def test_rules_of_two_repositories_in_one_project_are_two(machine, shop):
    for name, rule in (("blog", "Write in short sentences"), ("game", "Sprites are 32 pixels")):
        import_history(write(machine.repository(name) / "AGENTS.md", rule), project=shop)
    assert len(states("active")) == 2


def test_two_rows_with_one_id_both_come_in_and_are_reported(machine):
    with closing(sqlite3.connect(machine.root / "memory.db")) as db, db:
        db.execute("CREATE TABLE memories (id, content, namespace, source, created_at)")
        rows = [("7", text, "default", "user", 1.7e9) for text in ("Tea at four", "Keys are blue")]
        db.executemany("INSERT INTO memories VALUES (?, ?, ?, ?, ?)", rows)
    imported = import_history(machine.root / "memory.db")
    assert imported.added == 2 and "'7'" in imported.problems[0]
    assert import_history(machine.root / "memory.db").added == 0


def test_a_basic_memory_project_in_the_cloud_is_not_the_current_folder(machine, shop):
    write(machine.home / ".basic-memory/config.json", '{"projects": {"cloud": {"path": ""}}}')
    write(shop / "plans.md", "Buy the rival")
    assert "Found nothing" in machine.run("import", "--from", "basic-memory", code=1).stderr


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_conditional_rule_is_linked_to_the_files_that_it_applies_to(
    machine, shop, release, is_upgraded
):
    rules = {
        ".cursor/rules/a.mdc": ("globs: src/**/*.{ts, tsx}, ./*.rs", "src/**/*.{ts, tsx}", "*.rs"),
        "web/.cursor/rules/b.mdc": ("globs: *.css", "web/*.css"),
        "api/AGENTS.md": ("name: api", "api/"),
        "web/.cursor/rules/c.mdc": ("description: Use when: styling",),
        ".cursor/rules/d.mdc": ("alwaysApply: false",),
        ".roo/rules-debug/e.md": ("name: e",),
    }
    for edition in ("first", "second"):
        for number, (name, (header, *_)) in enumerate(rules.items()):
            write(shop / name, f"---\n{header}\n---\nSee lib/util.py, {edition} edition {number}")
        release("import", shop) if is_upgraded and edition == "first" else import_history(shop)
        found = {m.text[-1]: m.ref for m in list_memories().memories}
        for number, (_, *files) in enumerate(rules.values()):
            sql = "SELECT substr(target, 6) FROM links WHERE source = ? AND relation = 'applies_to'"
            assert {row[0] for row in machine.sql(sql, found[str(number)])} == set(files)
