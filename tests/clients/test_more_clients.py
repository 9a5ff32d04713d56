"""Gemini CLI, Copilot CLI and OpenCode, on their recorded sessions."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import clients, forget, remember
from hitherto.api.import_ import import_history
from hitherto.clients.branches import Branches
from hitherto.clients.opencode import database
from hitherto.errors import HithertoError
from hitherto.hooks.moments import greeting
from hitherto.installer import jsontext, parts
from tests.support.machine import eventually, git, write
from tests.support.recordings import fill_database, keep, records
from tests.support.shared import require

NAMES = ("gemini", "copilot", "opencode")
each = pytest.mark.parametrize("client", NAMES)
TOKEN = "ghp_" + "Q7w2E9r4T1y8U3i6O5p0AsDfGhJkLzXc1234"
LATER = "2027-01-05T10:00:00Z"


def told(machine, where="1"):
    sql = (
        f"SELECT kind, action, outcome, path, text, output FROM episodes WHERE {where} ORDER BY id"
    )
    return [" ".join(filter(None, row)) for row in machine.sql(sql)]


def rows_until(rows, end):
    """The database as it was at that row, when the last message was not yet complete."""
    in_time = sorted(rows[1:], key=lambda one: one["row"]["id"][4:])[:end]
    last = max(n for n, one in enumerate(in_time) if one["table"] == "message")
    if end < len(rows) - 1:
        in_time[last] = json.loads(json.dumps(in_time[last]).replace('"completed"', '"updated"'))
    return [rows[0], *in_time]


def session_id(machine):
    return machine.sql("SELECT name FROM sessions")[0][0]


@each
def test_the_work_is_kept_as_it_grows_and_nothing_of_ours_or_secret_is(machine, shop, client):
    found = records(client, shop, painted=TOKEN)
    for end in range(2, len(found) + 7, 7):
        keep(client, rows_until(found, end) if client == "opencode" else found[:end])
        assert import_history().problems == []
    assert told(machine) == [
        f"prompt Paint the {client} pier. Why did the gauges get a queue? [private]",
        "call read ok labels.py",
        "call run failed sh check.sh Error: tide.db: no such file",
        *["call remember ok"] * 2,
        f"call run ok echo [redacted GitHub token] > {client}.txt",
        f"call edit ok labels.py {client}_MOST",
        f"reply The {client} pier is done.",
    ]
    assert b"Nemo" not in machine.stored_bytes() and TOKEN.encode() not in machine.stored_bytes()
    assert machine.checks(1)["formats"]["state"] == "ok"


@each
@pytest.mark.parametrize("inside", [True, False])
def test_a_session_in_or_on_an_excluded_folder_leaves_not_even_its_name(
    machine, shop, client, inside
):
    secret = machine.repository("work/zanzibar")
    machine.configure(f'exclude = ["{secret.parent}"]')
    changes = {} if inside else {f"{shop}/labels.py": "../work/zanzibar/labels.py"}
    keep(
        client,
        records(client, secret if inside else shop, **changes),
        secret.name if inside else "shop",
    )
    assert import_history().added == 0
    assert b"zanzibar" not in machine.stored_bytes() and b"pier" not in machine.stored_bytes()


@each
def test_a_purged_session_stays_out_when_it_is_read_again(machine, shop, client):
    path = keep(client, records(client, shop))
    import_history()
    forget(session=session_id(machine), apply=True, purge=True)
    assert import_history(Path(path.partition("/ses_")[0])).added == 0
    assert b"pier" not in machine.stored_bytes()


@each
def test_what_is_done_during_a_pause_stays_out_and_its_model_cannot_write(
    machine, shop, client, now, monkeypatch
):
    machine.run("pause")
    monkeypatch.setenv(clients.get(client).own_variable, "1")
    with pytest.raises(HithertoError, match="keeps this session out"):
        remember("The pier is red")
    keep(client, records(client, shop))
    now(LATER)
    machine.run("resume")
    assert import_history().added == 0


@pytest.mark.parametrize(
    ("client", "variable", "command"),
    [
        ("gemini", "GEMINI_CLI_HOME", "gemini --resume "),
        ("copilot", "COPILOT_HOME", "copilot --resume="),
        ("opencode", "XDG_DATA_HOME", "opencode --session "),
    ],
)
def test_a_session_resumes_in_its_own_folder_and_profile(
    machine, shop, monkeypatch, client, variable, command
):
    monkeypatch.setenv(variable, str(machine.home / "other"))
    folder = write(shop / "web/index.html", "").parent
    keep(client, records(client, folder))
    write(machine.home / "other/.gemini/tmp/any/.project_root", str(folder))
    import_history()
    (session,) = machine.json("sessions")["sessions"]
    setting = f"{variable}={machine.home / 'other'}"
    assert session["resume"] == f"cd {folder} && {setting} {command}{session['id']}"
    assert "pier is done" in machine.json("read", session["id"][:8])["text"]


# Runs a command as a client would that has a terminal, and takes it by keys or by lines.
IN_TERMINAL = """
import os, subprocess, sys, tty
ours, theirs = os.openpty()
terminal = os.open(os.ttyname(theirs), os.O_RDWR)
if sys.argv[1] == "keys":
    tty.setraw(terminal)
sys.exit(subprocess.call(sys.argv[2:]))
"""


def hook(machine, client, moment, folder, terminal="", **fields):
    event = next(name for name, own in clients.get(client).moments.items() if own == moment)
    payload = {"hook_event_name": event, "session_id": "ses_1", "cwd": str(folder), **fields}
    command = [machine.data / "bin/hitherto", "hook", event, client]
    if terminal:
        command = [sys.executable, "-ISc", IN_TERMINAL, terminal, *command]
    sent = {"input": json.dumps(payload), "start_new_session": True}
    done = subprocess.run(command, **sent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_no_hook_speaks_in_an_excluded_folder_or_stores_its_short_name(installed, shop):
    secret = installed.repository("work/deep/zanzibar")
    installed.configure(f'exclude = ["{installed.home / "work"}"]')
    remember("Use pnpm, never npm", kind="feedback", scope="global")
    chat = keep("gemini", records("gemini", secret)[:2], secret.name)
    write(Path(chat).parents[1] / ".project_root", str(secret))
    for client in NAMES:
        opening = [partial(hook, installed, client, moment) for moment in ("greeting", "prompt")]
        assert "Use pnpm" in "".join(run(shop, prompt="hi") for run in opening)
        assert not any(run(secret, prompt="hi", transcript_path=chat) for run in opening)
    installed.settle()
    import_history()
    assert b"zanzibar" not in installed.stored_bytes()


def test_a_prepared_greeting_gives_way_to_news_in_opencodes_database(installed, shop):
    keep("opencode", records("opencode", shop))
    installed.run("import")

    def is_prepared():
        assert "opencode pier" in hook(installed, "copilot", "greeting", shop, source="new")
        return any(installed.data.glob("waiting/*.greeting.waiting"))

    assert eventually(is_prepared)
    rows = records("opencode", shop, done="blue", msg_="msg_z", prt_="prt_z")
    [one for one in rows if one["table"] == "message"][-1]["row"]["time_created"] += 9000
    keep("opencode", rows)
    later = {"source": "new", "session_id": "later"}
    assert "pier is blue" in hook(installed, "copilot", "greeting", shop, **later)


def test_a_quiet_call_starts_no_python_and_a_lost_runtime_denies_nothing(installed, shop):
    launcher = installed.data / "bin/hitherto"
    text = launcher.read_text()
    for client in NAMES:
        record = clients.get(client)
        call = {"tool_name": record.shells[0], "tool_input": {"command": "make"}}
        launcher.write_text(text.replace('exec "$python"', 'exit 9; "$python"'))
        assert hook(installed, client, "call", shop, **call, tool_response="with exit code 0") == ""
        launcher.write_text(text.replace("\nruntime=", "\nruntime=/gone"))
        for moment in set(record.moments.values()) - {"greeting"}:
            assert hook(installed, client, moment, shop, **call, error="Exit Code: 1") == ""


@pytest.mark.parametrize("code", [0, 1])
def test_codexs_rollout_tells_the_launcher_whether_a_command_failed(installed, shop, code):
    launcher = installed.data / "bin/hitherto"
    launcher.write_text(launcher.read_text().partition('exec "$python"')[0] + "echo started\n")
    rollout = write(installed.root / "rollout.jsonl", f'{{"exit_code":{code}}}\n')
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": "An error"}
    said = hook(installed, "codex", "call", shop, transcript_path=str(rollout), **call)
    assert said == "started\n" * code


def test_the_branch_at_a_time_comes_from_gits_log(machine, monkeypatch):
    def at(day):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-03-{day}T12:00:00Z")

    at(10)
    shop = machine.repository("shop")
    for day, *switch in ((12, "-b", "tax"), (14, "--detach"), (16, "main")):
        at(day)
        git(shop, "checkout", *switch)
    known = Branches(str(shop))
    found = [known.at(f"2026-03-{day:02}T00:00:00.000Z") for day in (9, 11, 13, 15, 17)]
    assert found == ["", "main", "tax", "", "main"]


# Gemini CLI ---------------------------------------------------------------------------------------


def chat(shop, *messages):
    made = (
        {"id": f"m{n}", "timestamp": LATER, "type": one[0], "content": one[1]}
        | ({"model": "g"} if isinstance(one[1], str) else {})
        if isinstance(one, tuple)
        else one
        for n, one in enumerate(messages)
    )
    keep("gemini", [*records("gemini", shop)[:2], *made])
    assert import_history().problems == []


def user(*texts):
    return "user", [{"text": text} for text in texts]


def test_in_gemini_only_what_a_person_typed_is_a_prompt(machine, shop):
    chat(
        shop,
        user("<hook_context>Hitherto: records</hook_context>"),
        user("Here is the user's editor context as a JSON object."),
        user("Tidy @a.py", "\n--- Content from referenced files ---", "x = 1"),
        ("gemini", "Tidied."),
        {
            **{"id": "again", "timestamp": LATER, "type": "user"},
            **{"content": "Please continue.", "displayContent": "Tidy @a.py"},
        },
        user("System: Potential loop detected. Details: none"),
        user("System: Debian 13. It fails there."),
        user(
            "I ran the following shell command:\n```sh\nls\n```\n\n"
            "This produced the following result:\n```\na.py\n```"
        ),
        user("What is a <hook_context> for?"),
    )
    assert told(machine) == [
        *("prompt Tidy @a.py", "reply Tidied.", "prompt System: Debian 13. It fails there."),
        *("call run unknown ls", "prompt What is a <hook_context> for?"),
    ]
    assert machine.sql("SELECT scripted FROM sessions") == [(0,)]


@pytest.mark.parametrize(("terminal", "actor"), [("", "job"), ("lines", "job"), ("keys", "user")])
def test_gemini_is_greeted_once_and_never_ahead_of_its_prompt(installed, shop, terminal, actor):
    remember("Use pnpm, never npm", kind="feedback", scope="global")
    assert hook(installed, "gemini", "greeting", shop, terminal, source="startup") == ""
    said = json.loads(hook(installed, "gemini", "prompt", shop, "keys", prompt="Add tax"))
    context = said["hookSpecificOutput"]["additionalContext"]
    assert context.count("Use pnpm") == 1 and ("systemMessage" in said) == (actor == "user")
    assert hook(installed, "gemini", "prompt", shop, prompt="Add tips") == ""
    chat(shop, user("Add tax", f"<hook_context>{context}</hook_context>"), ("gemini", "Added."))
    assert installed.sql("SELECT actor, text FROM episodes WHERE kind = 'prompt'") == [
        (actor, "Add tax")
    ]
    greeting.prepare("gemini", str(shop), "")
    assert hook(installed, "gemini", "greeting", shop, source="startup", session_id="next") == ""


def test_a_file_that_gemini_attaches_is_no_part_of_the_prompt_for_hints():
    prompt = "Tidy @a.md\n--- Content from referenced files ---\nAlways use tabs."
    event = clients.get("gemini").event(json.dumps({"prompt": prompt}).encode())
    assert event.prompt == "Tidy @a.md"


def test_geminis_compaction_adds_a_summary_and_a_rewind_undoes_turns(machine, shop):
    talk = [user("Add tax"), ("gemini", "Added."), user("Add tips"), ("gemini", "Tipped.")]
    chat(shop, *talk)
    copies = [
        ("gemini", [{"text": "Got it."}]),
        user("Add tips"),
        ("gemini", [{"text": "Tipped."}]),
    ]
    summary = user("<state_snapshot>Tax is in.</state_snapshot>")
    chat(shop, *talk, {"$rewindTo": "m2"}, summary, *copies, {"$patch": {"removeIds": ["m0"]}})
    assert told(machine, "detail IS NULL") == [
        "prompt Add tax",
        "reply Added.",
        "summary Tax is in.",
    ]
    assert told(machine, "detail ->> 'undone'") == ["prompt Add tips", "reply Tipped."]


def test_geminis_list_of_projects_names_the_folder(machine, shop):
    write(machine.home / ".gemini/projects.json", json.dumps({"projects": {str(shop): "any"}}))
    keep("gemini", records("gemini"))
    import_history()
    assert machine.sql("SELECT folder FROM sessions") == [(str(shop),)]


# Copilot CLI --------------------------------------------------------------------------------------


def test_copilots_patches_refusals_and_own_remarks(machine, shop):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x = 1\n*** Add File: b.py\n+y = 2\n*** End Patch"
    refusal = {"message": "The user rejected this tool call. User feedback: Use pnpm"}
    events = [
        ("user.message", {"content": "Add two files"}),
        ("user.message", {"content": "A skill's text", "source": "skill-pdf"}),
        ("user.message", {"content": "Go on", "isAutopilotContinuation": True}),
        (
            "tool.execution_start",
            {"toolCallId": "1", "toolName": "apply_patch", "arguments": patch},
        ),
        ("tool.execution_complete", {"toolCallId": "1", "success": True}),
        (
            "tool.execution_start",
            {"toolCallId": "2", "toolName": "bash", "arguments": {"command": "npm i"}},
        ),
        ("tool.execution_complete", {"toolCallId": "2", "success": False, "error": refusal}),
    ]
    made = [
        {"type": t, "data": d, "id": str(n), "timestamp": LATER} for n, (t, d) in enumerate(events)
    ]
    keep("copilot", [records("copilot", shop)[0], *made])
    assert import_history().problems == []
    assert told(machine) == [
        *("prompt Add two files", "call write ok a.py x = 1", "call write ok b.py y = 2"),
        *("call run refused npm i", "prompt Use pnpm"),
    ]


# OpenCode -----------------------------------------------------------------------------------------


def test_only_opencodes_three_tables_are_read_and_its_files_stay_as_they_are(
    machine, shop, monkeypatch
):
    file = Path(keep("opencode", records("opencode", shop))).parent
    with closing(sqlite3.connect(file)) as db:
        db.executescript("CREATE TABLE account (token); INSERT INTO account VALUES ('hush')")
    before, tables, enter = machine.snapshot(ours=False), set(), database.Database.__enter__

    def watched(source):
        def note(action, table, *_):
            tables.update([table] if action == sqlite3.SQLITE_READ else [])
            return sqlite3.SQLITE_OK

        enter(source).connection.set_authorizer(note)
        return source

    monkeypatch.setattr(database.Database, "__enter__", watched)
    assert import_history().added == 8
    assert tables - {"family"} == {"session", "message", "part"}
    assert machine.snapshot(ours=False) == before


def test_an_opencode_fork_adds_nothing_and_an_undo_can_be_redone(machine, shop):
    first = records("opencode")[1]["row"]["id"]
    rows = records("opencode", shop, **{first: "msg_ffff"})  # ids wrap around every 795 days
    keep("opencode", rows)
    keep("opencode", records("opencode", shop, ses_="ses_f", msg_="msg_f", prt_="prt_f"))
    assert import_history().added == 8
    for revert, undone in (({"messageID": rows[1]["row"]["id"]}, 8), (None, 0)):
        rows[0]["row"] |= {"revert": revert, "time_updated": rows[0]["row"]["time_updated"] + 9000}
        keep("opencode", rows[:1])
        import_history()
        assert len(told(machine, "detail ->> 'undone'")) == undone


def test_opencodes_plugin_adds_no_second_system_message(installed, shop):
    node = require(Path(shutil.which("node") or "/usr/bin/node"), "needs Node.js")
    plugin = write(installed.root / "plugin.mjs", clients.get("opencode").parts("/")[0].text)
    script = f"""
        const {{ Hitherto }} = await import({json.dumps(plugin.as_uri())})
        const client = {{ session: {{ get: async () => ({{}}) }} }}, system = ["Be brief."]
        const hooks = await Hitherto({{ client, directory: process.cwd() }})
        await hooks["experimental.chat.system.transform"]({{ sessionID: "ses_1" }}, {{ system }})
        console.log(JSON.stringify(system))
    """
    printed = subprocess.check_output([node, "--input-type=module", "-e", script], cwd=shop)
    (system,) = json.loads(printed)
    assert system.startswith("Be brief.\n\n") and "If the user only says hello" in system


def test_without_import_opencodes_old_sessions_stay_out_though_its_database_grows(prebuilt, shop):
    old = records("opencode", shop)
    old[0]["row"]["time_updated"] = 1
    file = Path(keep("opencode", old)).parent
    prebuilt.run("install", "--yes", "--no-import")
    new = records("opencode", shop, ses_="ses_n", msg_="msg_n", prt_="prt_n", pier="jetty")
    new[0]["row"]["time_updated"] *= 2
    fill_database(file, new)
    assert "the opencode jetty" in prebuilt.json("briefing")["text"]
    assert b"opencode pier" not in prebuilt.stored_bytes()


# Setting up ---------------------------------------------------------------------------------------


@given(st.data())
def test_comments_and_trailing_commas_anywhere_survive_to_the_byte(data):
    between = st.sampled_from(["", " ", "\n  ", "// a } \n", "/* , */", '/* " */\r\n'])
    servers = data.draw(st.sampled_from(["{ }", '{ "a" : 1 }', '{ "a" : "//" , }']))
    text = "".join(word + data.draw(between) for word in f'{{ "mcp" : {servers} }}'.split())
    (add, remove), notes = parts.edits_of(clients.get("opencode").parts("/")[1]), {}
    added = add(text, notes)
    assert jsontext.load(added)["mcp"]["hitherto"]["type"] == "local"
    assert add(added, notes) == added and remove(added, notes) == text
    assert not any("/" in (note or "") for note in notes.values())  # a comment may hold a secret


def test_uninstall_gives_back_every_byte_and_status_sees_what_is_wrong(prebuilt):
    home = prebuilt.home
    gemini = '// mine\r\n{\r\n  "hooks": { /* none */ },\r\n  "ui": {} // plain\r\n}'
    write(home / ".gemini/settings.json", gemini)
    write(home / ".copilot/copilot-instructions.md", "Be brief.")
    write(home / ".config/opencode/opencode.jsonc", '{\n\t"mcp": {\n\t\t"a": {}, // b\n\t},\n}\n')
    before = prebuilt.snapshot(ours=False)
    prebuilt.run("install", "--yes")
    assert not (home / ".config/opencode/AGENTS.md").exists()
    assert '"ui": {}, // plain' in (home / ".gemini/settings.json").read_text()
    assert {prebuilt.checks(0)[name]["state"] for name in NAMES} == {"ok"}
    hooks = (own := home / ".copilot/hooks/hitherto.json").read_text()
    assert "PreToolUse" not in hooks and hooks.count("|| true") == hooks.count('"bash"')
    own.unlink()
    broken = write(home / ".local/share/opencode/opencode.db", "no database" * 100)
    checks = prebuilt.checks(1)
    assert "hitherto.json lacks our hooks" in checks["copilot"]["detail"]
    assert "opencode.db cannot be read" in checks["opencode"]["detail"]
    broken.unlink()
    broken.parent.rmdir()
    broken.parent.parent.rmdir()
    prebuilt.run("uninstall", "--yes")
    assert prebuilt.snapshot(ours=False) == before


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (
            ".gemini/settings.json",
            '{\n"a": 1,\n}',
            "trailing commas are not allowed in it, as on line 2",
        ),
        (".copilot/hooks/hitherto.json", '{"version": 1}', "the name of a file of ours"),
        (".config/opencode/opencode.json", '{"mcp": /* ', "line 1"),
    ],
)
def test_a_file_that_cannot_be_edited_is_named_and_left(prebuilt, file, text, cause):
    path = write(prebuilt.home / file, text)
    (warning,) = (w for w in prebuilt.json("install", "--yes")["warnings"] if file in w)
    assert cause in warning and "hitherto" in prebuilt.settings.read_text()
    prebuilt.run("uninstall", "--yes")
    assert list(path.parent.iterdir()) == [path] and path.read_text() == text
