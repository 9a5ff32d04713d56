from pathlib import Path

import pytest

from tests.support.machine import context, git, write


def assert_kept_out(machine, session, shop):
    session.work("More about the merger")
    fork = machine.session(shop)
    machine.run("stats")
    fork.raw(session.path.read_text().replace(session.id, fork.id))
    machine.session(shop).work("Cache the station list")
    machine.run("import")
    machine.run("import", session.path.parent, "--project", shop)
    assert "station" in machine.greeting(shop)
    assert b"merger" not in machine.stored_bytes()


def test_hitherto_off_keeps_a_session_out_and_memory_out_of_it(installed, shop):
    installed.session(shop).work("Add tide alerts")
    session = installed.session(shop)
    assert installed.hook("SessionStart", session, env={"HITHERTO_OFF": "1"}) == {}
    assert_kept_out(installed, session.work("Plan the merger"), shop)


def test_a_pause_keeps_its_sessions_out_for_good(installed, shop):
    installed.session(shop).work("Add tide alerts")
    installed.run("pause")
    session = installed.session(shop).work("Plan the merger")
    output = installed.hook("SessionStart", installed.session(shop))
    assert "paused" in output["systemMessage"] and not context(output)
    installed.run("resume")
    assert_kept_out(installed, session, shop)
    assert "tide alerts" in installed.greeting(shop)


def test_a_pause_also_holds_for_sessions_that_no_hook_saw(machine, shop):
    machine.run("pause", env={"HITHERTO_NOW": "2026-03-01T00:00Z"})
    machine.session(shop, at="2026-02-01T00:00Z").work("Add tide alerts")
    machine.session(shop, at="2026-03-02T00:00Z").work("Plan the merger")
    assert machine.json("import", machine.home / ".claude")["added"] == 0
    machine.run("resume", env={"HITHERTO_NOW": "2026-03-03T00:00Z"})
    assert machine.json("import", machine.home / ".claude")["added"] == 3
    assert b"merger" not in machine.stored_bytes()


def test_an_excluded_folder_and_its_worktrees_stay_out_for_good(installed, shop):
    installed.configure('\ufeffExclude = ["~/shop/"]\r\n')
    git(shop, "worktree", "add", "../tree")
    session = installed.session(installed.home / "tree").work("Plan the merger")
    installed.session(installed.repository("shop2")).work("Add tide alerts")
    assert installed.greeting(shop) == ""
    assert installed.json("stats")["sessions"] == 1
    installed.configure("")
    assert_kept_out(installed, session, shop)


def test_nothing_is_captured_while_the_exclusions_cannot_be_read(installed, shop):
    installed.configure('exclude = ["~/shop"')
    installed.session(shop).work("Plan the merger")
    assert "config.toml" in installed.greeting(shop)
    assert "config.toml" in installed.run("import", code=1).stderr
    assert b"merger" not in installed.stored_bytes()


def test_a_session_that_strays_into_a_paused_or_excluded_folder_stays_out(installed, shop):
    diary = installed.home / "diary"
    (diary / "2026").mkdir(parents=True)
    installed.run("pause", "--project", diary)
    installed.configure('exclude = ["~/clients"]')
    installed.session(diary / "2026").work("Plan the merger")
    installed.session(shop).user("Look around").user("Plan the merger", cwd=str(diary))
    installed.session(shop).edit("../clients/nda.md", new="the merger")
    assert installed.json("stats")["episodes"] == 0


@pytest.mark.parametrize(
    ("tool", "argument", "value", "stays_out"),
    [
        ("Grep", "path", "{home}/my clients", True),
        ("Glob", "path", "../my clients/acme", True),
        ("Bash", "command", "cat '{home}/my clients/nda.md' | head", True),
        ("Bash", "command", 'git -C "$HOME/my clients/acme" log', True),
        ("Bash", "command", "make && ls ~/'my clients'", True),
        ("Glob", "pattern", "{home}/my clients/**/*.md", True),
        ("Bash", "command", "cat > ~/diary/today.md <<'E'\nsailed\nE", True),
        ("Bash", "command", "date | tee ~/diary/today.md", True),
        ("Bash", "command", "bash -c 'pytest --rootdir={home}/diary'", True),
        ("Bash", "command", "cd ~ && cat diary/today.md", True),
        ("Bash", "command", "curl localhost/my/clients ~nobody/x && ls ../", False),
    ],
)
def test_a_session_that_names_an_excluded_path_stays_out(
    machine, shop, tool, argument, value, stays_out
):
    machine.configure('exclude = ["~/my clients", "~/diary"]')
    session = machine.session(shop).user("Look at the other code")
    session.start_call(tool, **{argument: value.format(home=machine.home)}).result().reply("Seen")
    assert machine.json("import")["added"] == (0 if stays_out else 3)


def test_a_greeting_stores_nothing_of_an_excluded_project(installed):
    installed.configure('exclude = ["~/clients"]')
    assert installed.greeting(installed.repository("clients/takeover")) == ""
    installed.settle()
    assert installed.sql("SELECT name FROM projects") == []


def test_the_overview_leaves_out_what_was_excluded_later(installed, shop):
    installed.session(shop).work("Plan the merger")
    installed.run("stats")
    assert "merger" in installed.greeting(installed.home)
    installed.configure('exclude = ["~/shop"]')
    assert installed.greeting(installed.home) == ""


def test_a_pause_outlives_the_store_and_only_postpones_older_history(machine, shop):
    machine.session(shop).work("Add tide alerts")
    machine.run("pause")
    (machine.data / "hitherto.db").unlink()
    assert machine.json("import")["added"] == 0
    machine.run("resume")
    assert machine.json("import")["added"] == 3


@pytest.mark.parametrize(
    "command",
    [
        ["briefing"],
        ["recall", "a"],
        ["read", "e0"],
        ["export"],
        ["export", "a"],
        ["sync"],
        ["import"],
    ],
)
def test_hitherto_off_also_keeps_commands_from_telling(machine, command):
    assert "HITHERTO_OFF" in machine.run(*command, env={"HITHERTO_OFF": "1"}, code=1).stderr


SHOWINGS = {
    "mention": lambda s, file: s.user("Summarise @~/legal/case.md."),
    "attachment": lambda s, file: s.user("Summarise this").record(
        "attachment", attachment={"type": "file", "filename": file}
    ),
    "grep": lambda s, file: s.bash("grep -r word ~", f"{file}:word"),
    "relative grep": lambda s, file: s.bash("cd ~ && rg word", "./legal/case.md:3:word"),
    "colours": lambda s, file: s.bash("grep -r a ~", f"\x1b[35m{file[:-7]}[2024] a.md\x1b[m:a"),
    "Grep": lambda s, file: s.start_call("Grep", path=file[:-14]).result("legal/case.md"),
    "wildcard": lambda s, file: write(Path(file), "") and s.bash("cat ~/leg*/case.md", "a"),
    "editor": lambda s, file: s.user(f"<ide_opened_file>Opened {file}</ide_opened_file> Fix it"),
    "own command": lambda s, file: s.user("<bash-input>cat ~/legal/case.md</bash-input>"),
    "script": lambda s, file: s.bash("./find.sh", "Found in ../legal/case.md"),
}


@pytest.mark.parametrize("show", SHOWINGS.values(), ids=SHOWINGS)
def test_a_session_that_is_shown_an_excluded_file_stays_out(machine, shop, show):
    machine.configure('exclude = ["~/legal"]')
    session = show(machine.session(shop), f"{machine.home}/legal/case.md").reply("It is a merger")
    machine.session(shop).bash("rg word", "legal/terms.md:word\nsrc/legal/terms.md:word")
    machine.run("import")
    session.work("More about the merger")
    machine.run("import")
    assert machine.json("stats")["episodes"] == 1 and b"merger" not in machine.stored_bytes()


def test_what_a_subagent_found_in_an_excluded_folder_is_taken_back(machine, shop):
    machine.configure('exclude = ["~/legal"]')
    session, helper = machine.session(shop).user("Look for a precedent"), machine.session(shop)
    helper.id, helper.path = session.id, session.path.with_suffix("") / "subagents/agent-a.jsonl"
    block = {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": "~/legal/a.md"}}
    helper.record("assistant", isSidechain=True, message={"content": [block]})
    session.reply("There is a merger")
    machine.run("import")
    assert machine.json("stats")["episodes"] == 1 and b"merger" not in machine.stored_bytes()


def test_not_even_the_name_of_an_excluded_folder_is_stored(installed):
    installed.configure('exclude = ["~/legal"]')
    folder = installed.repository("legal/merger")
    session = installed.session(folder)
    write(session.path.parent / "memory/plan.md", "Buy them")
    installed.hook("SessionStart", session)
    installed.hook("Stop", session.work("Plan it").raw("not json\n"))
    assert installed.json("briefing", cwd=folder) == {"text": ""}
    for command in (
        ["remember", "A fact"],
        ["pause"],
        ["events", "--post", "a"],
        ["import", "--from", "git"],
    ):
        assert "exclude" in installed.run(*command, cwd=folder, code=1).stderr
    installed.run("import")
    installed.session(installed.repository("legal-tools")).work("Lint the contracts")
    assert "contracts" in installed.greeting(installed.home / "legal-tools")
    assert installed.checks(code=0)["backlog"]["detail"].startswith("empty")
    installed.settle()
    assert b"merger" not in installed.stored_bytes()


def test_what_was_excluded_later_is_told_only_to_who_names_it(machine, shop):
    machine.run("remember", "The merger is in May")
    machine.configure('exclude = ["~/shop"]')
    assert machine.json("recall", "merger", "--all-projects", cwd=machine.home)["hits"] == []
    whole = machine.run("export")
    assert "merger" not in whole.stdout and "1 excluded project" in whole.stderr
    assert "merger" in machine.run("export", "--project", shop).stdout


@pytest.mark.parametrize("cwd", ["E:\\src\\kiosk", "e:/src/kiosk", "\\\\nas\\src\\kiosk"])
def test_a_history_from_windows_keeps_its_secret_files_and_its_own_project(machine, shop, cwd):
    session = machine.session(cwd).user("Set up the kiosk")
    for name in (".ENV.local", "menu.cs"):
        session.start_call("Write", file_path=f"{cwd}\\{name}", content=f"in {name}").result()
    machine.session("C:\\Clients\\acme").user("Plan the merger")
    machine.configure("exclude = ['c:\\clients']")
    machine.run("import")
    assert machine.sql("SELECT name FROM projects") == [("kiosk",)]
    stored = machine.sql("SELECT path, text FROM episodes WHERE kind = 'call'")
    assert stored == [(".ENV.local", ""), ("menu.cs", "in menu.cs")]


def test_the_server_keeps_an_off_session_out_where_no_hook_runs(machine, shop):
    session = machine.session(shop).work("Plan the merger")
    machine.run("serve", env={"HITHERTO_OFF": "1", "CLAUDE_CODE_SESSION_ID": session.id})
    assert machine.json("import")["added"] == 0
