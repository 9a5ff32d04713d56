"""A user's life with Hitherto on Windows, in a folder with a space and accents."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import httpx
import pytest

from hitherto import clients
from hitherto.installer import schedule
from hitherto.system import files, launcher, locks, paths, programs
from hitherto.system.checkout import Checkout
from hitherto.system.schedulers import tasks
from tests.support import windows
from tests.support.machine import context, eventually, git, write
from tests.support.shared import ROOT

pytestmark = windows.only


@pytest.fixture(autouse=True)
def home(machine, monkeypatch):
    (folder := machine.root / "Zoë O'Müller & 李").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    return folder


def run(*arguments, code=0, **options):
    """Run the installed command."""
    options.setdefault("input", b"")
    done = subprocess.run([launcher.command(), *arguments], capture_output=True, **options)
    assert done.returncode == code, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


def test_from_install_to_uninstall(machine, prebuilt, home):
    scheduled = windows.scratch_scheduler(machine.root)
    write(machine.settings, '{\r\n  "model": "opus"\r\n}\r\n')
    for client in clients.every():
        os.makedirs(client.home(), exist_ok=True)
    shop = machine.repository("café")
    session = machine.session(shop)
    session.user("move the señor's cart from Redis to SQLite")
    session.edit("src/cart.py")
    session.reply("The cart now lives in SQLite.")
    before = machine.snapshot(ours=False)

    assert "señor's cart" in machine.run("install", "--yes").stdout
    checks = json.loads(run("status", "--json"))["checks"]
    assert [check for check in checks if check["state"] != "ok"] == []
    assert "up to date" in machine.run("install", "--yes").stdout
    assert "hitherto" in json.loads((home / ".claude.json").read_bytes())["mcpServers"]

    greeting = machine.greeting(shop)
    assert "señor's cart" in greeting and "src/cart.py" in greeting
    later = machine.session(shop)
    later.user("add a 优惠券 field to the cart")
    later.reply("Added it.")
    for event in clients.get("claude").moments:
        machine.hook(event, later, prompt="go on")
    assert eventually(lambda: machine.sql("SELECT 1 FROM episodes WHERE text LIKE '%优惠券%'"))

    text = 'Prices are in € & "cents", 100% of the time'
    run("remember", text, cwd=shop)
    assert json.loads(run("recall", "prices", "--json", cwd=shop))["hits"][0]["text"] == text
    call = {"name": "recall", "arguments": {"query": "prices"}}
    assert "€" in json.dumps(ask_the_server(shop, call), ensure_ascii=False)

    assert len(os.listdir(scheduled)) == 5
    for task in scheduled.iterdir():
        action = ElementTree.parse(task).find(".//{*}Exec")
        subprocess.run(" ".join(part.text for part in action), check=True)
    assert len(machine.sql("SELECT DISTINCT agent FROM runs WHERE agent != 'upkeep'")) == 5

    machine.settle()
    run("forget", "--text", "优惠券", "--apply", "--purge", cwd=shop)
    assert "优惠券".encode() not in machine.stored_bytes()
    later.path.unlink()

    assert not machine.tracebacks()
    run("uninstall", "--purge", "--yes")
    assert os.listdir(scheduled) == []
    assert not machine.data.exists() and machine.snapshot() == before


def ask_the_server(folder, call):
    server = json.loads((Path.home() / ".claude.json").read_bytes())["mcpServers"]["hitherto"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([server["command"], *server["args"]], cwd=folder, **pipes) as process:
        for method, params in (("initialize", hello), ("tools/call", call)):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            reply = json.loads(process.stdout.readline())
    return reply["result"]


def test_a_clone_installs_itself_with_nothing_but_python(machine):
    """This is the command of install.ps1, which tests/system/test_shells.py runs."""
    bootstrap = [programs.python(), "-I", "-S", "-B", "-X", "utf8", ROOT / "installer/bootstrap.py"]
    done = subprocess.run([*bootstrap, "--yes", "--no-cron"], capture_output=True, input=b"")
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    assert machine.checks(code=0)["runtime"]["state"] == "ok"
    assert not [path for path in (machine.root / "tmp").iterdir() if path.is_dir()]


def test_pipx_run_installs_a_copy_that_outlives_its_cache(machine):
    left_out = shutil.ignore_patterns(".*", "__pycache__", "tests", "benchmarks", "build")
    clone = shutil.copytree(ROOT, machine.root / "clone", ignore=left_out)
    command = [
        sys.executable,
        "-m",
        "pipx",
        "run",
        "--spec",
        clone,
        "hitherto",
        "--yes",
        "--no-cron",
    ]
    env = os.environ | {"PIPX_HOME": str(cache := machine.root / "pipx")}
    done = subprocess.run(command, capture_output=True, input=b"", env=env)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    files.delete_tree(cache)
    assert run("--version").startswith("hitherto ")


def test_each_client_is_greeted_by_its_hook_as_installed(prebuilt, home):
    for client in clients.every():
        os.makedirs(client.home(), exist_ok=True)
    (shop := home / "shop").mkdir()
    prebuilt.session(shop).work("round the señor's prices")
    prebuilt.run("install", "--yes", "--no-cron")

    def hooks(file, event="SessionStart"):
        return json.loads((home / file).read_bytes())["hooks"][event][0]

    plugin = (home / ".config/opencode/plugins/hitherto.js").read_text("utf-8")
    assert json.dumps(paths.launcher()) in plugin
    gemini = {e: hooks(".gemini/settings.json", e) for e in ("SessionStart", "BeforeAgent")}
    openings = [
        {"SessionStart": hooks(".codex/hooks.json")["hooks"][0]["command"]},
        {event: group["hooks"][0]["command"] for event, group in gemini.items()},
        {"SessionStart": hooks(".copilot/hooks/hitherto.json")["powershell"]},
        {"SessionStart": [paths.launcher(), "hook", "SessionStart", "opencode"]},
    ]
    for number, opening in enumerate(openings):
        said = b""
        for event, line in opening.items():
            payload = {"hook_event_name": event, "session_id": f"s{number}", "cwd": str(shop)}
            options = {"input": json.dumps(payload).encode(), "shell": isinstance(line, str)}
            said += subprocess.run(line, capture_output=True, check=True, **options).stdout
        assert b"se\\u00f1or" in said and json.loads(said.decode("ascii"))


def test_no_hook_blocks_when_the_runtime_or_the_launcher_is_gone(installed, home):
    session, script = installed.session(home), Path(launcher.script())
    script.write_text(script.read_text("utf-8").replace("runtime\\\\", "gone\\\\"), "utf-8")
    assert "install.ps1" in installed.hook("SessionStart", session)["systemMessage"]
    assert installed.hook("UserPromptSubmit", session) == {}
    for file in (script, paths.launcher()):
        os.unlink(file)
        line = installed.hook_command("UserPromptSubmit")
        done = subprocess.run(line, shell=True, input=b"{}", capture_output=True)
        assert done.returncode != 2 and not done.stdout


def test_a_tool_call_brings_the_rule_for_its_file(installed):
    shop = installed.repository("shop")
    run("remember", "Never edit `db/*.sql` by hand", "--kind", "feedback", cwd=shop)
    session = installed.session(shop)
    installed.hook("SessionStart", session, source="resume")
    installed.hook("SessionStart", session, source="compact")

    def read(path):
        call = {"tool_name": "Read", "tool_input": {"file_path": str(path)}, "agent_id": "a1"}
        return context(installed.hook("PostToolUse", session, **call))

    assert read(shop / "app.py") == ""
    assert "by hand" in read(str(shop / "db/1.sql").replace("shop", "SHOP"))


def test_the_other_commands_work(installed, monkeypatch):
    monkeypatch.chdir(shop := installed.repository("shop"))
    write(shop / "src/cart.py", "TAX = 19\n")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Fix the tax at 19, because the law does")
    installed.session(shop).work("fix the tax", "src/cart.py")
    run("import")
    ref = json.loads(run("remember", f"Deploy with {shop}\\go.cmd", "--json"))["ref"]
    assert "because the law does" in run("why", "src\\cart.py:1")
    assert "cd -LiteralPath" in run("sessions", "--file", "src\\cart.py", "--json")
    run("share", ref)
    (note,) = (path for path in shop.glob(".*/**/*.md"))
    assert "Deploy with go.cmd" in note.read_text("utf-8")
    for line in (
        *("briefing", "briefing --since 7d", "list", f"read {ref}", f"mute {ref}", "events"),
        *(f"link {ref} about name:x", "review", "stats", "projects", "pause", "resume"),
        *("improve", "repair", "recall tax --as-of 1960-01-01", "export out.jsonl"),
    ):
        run(*line.split())
    assert "tidepool" in run("demo")


def test_the_dashboard_serves_its_page():
    command = [sys.executable, "-m", "hitherto", "dashboard", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            found = (re.search(r"http://\S+", line.decode()) for line in server.stdout)
            page = httpx.get(next(filter(None, found))[0], follow_redirects=True, timeout=300)
            assert "Hitherto" in page.raise_for_status().text
        finally:
            server.kill()


def test_a_store_an_export_and_a_sync_remote_from_linux_open(machine, home, monkeypatch):
    released, remote = ROOT / "tests/released/format-1", home / "remote"
    shutil.copytree(released / "sync", remote)
    git(remote, "init", "-b", "hitherto")
    git(remote, "add", ".")
    git(remote, "commit", "-m", "Sync")
    git(remote, "config", "core.bare", "true")
    write(home / "stats/hitherto.db", (released / "hitherto.db").read_bytes())
    for command in (["stats"], ["import", released / "export.jsonl"], ["sync", remote]):
        way = command[0]
        monkeypatch.setenv("HITHERTO_HOME", str(home / way))
        machine.json(*command)
        hits = machine.json("recall", "cache", "--all-projects")["hits"]
        assert any("SQLite for the cache" in hit["text"] for hit in hits)
        assert list((home / way).glob("memory/projects/shop-*/decision_*.md"))
        files.delete_tree(paths.sync_clone())  # with the read-only files that git makes
        assert not os.path.exists(paths.sync_clone())


def test_every_spelling_of_a_folder_is_one_project(machine):
    shop = machine.repository("Shop", "git@example.com:acme/shop.git")
    (shop / "src").mkdir()
    full = str(shop / "src")
    in_git_bash = f"/{full[0].lower()}{full[2:]}".replace("\\", "/")
    for spelling in (full, full.replace("Shop", "sHOP"), f"\\\\?\\{full}", in_git_bash):
        place = Checkout(spelling[0].lower() + spelling[1:])
        assert (place.main, place.remote) == (shop.as_posix(), "example.com/acme/shop")
    assert Checkout("\\\\nas.invalid\\share\\shop\\..\\till").main == "\\\\nas.invalid/share/till"
    assert Checkout("/home/dev/shop").main == "/home/dev/shop"


def test_exclude_holds_in_any_case_and_with_either_slash(machine, home):
    for name in ("Clients/acme", "shop"):
        (home / name).mkdir(parents=True)
    machine.configure(f"exclude = [{json.dumps(str(home / 'CLIENTS'))}]")
    machine.session(home / "Clients/acme").work("the merger")
    machine.session(home / "shop").work("the merger").bash("type ..\\clients\\acme\\plan.txt")
    machine.session(home / "shop").work("the merger").bash("cat $env:USERPROFILE\\Clients\\a.txt")
    machine.session(home / "shop").work("the cart").bash("rg x ..", "..\\clients\\acme\\a:1:merger")
    machine.session(home / "shop").work("the till")
    machine.json("import")
    assert b"the till" in machine.stored_bytes() and b"merger" not in machine.stored_bytes()


def test_a_file_that_is_kept_open_stays_whole_until_it_can_be_replaced(machine, home):
    remember = ("remember", "--key", "cache", "--global")
    machine.run(*remember, "The cache is in Redis")
    (note,) = home.glob(".hitherto/memory/global/*cache.md")
    before = note.read_bytes()
    with open(note):
        with pytest.raises(PermissionError, match="Close the program"):
            files.write(note, b"new")
        machine.run(*remember, "The cache is in SQLite")
        assert note.read_bytes() == before and not list(note.parent.glob(".hitherto-*"))
    assert [one["text"] for one in machine.json("list")["memories"]] == ["The cache is in SQLite"]
    assert b"SQLite" in note.read_bytes()


IN_A_CONSOLE = """
import ctypes, msvcrt, subprocess, sys
hook = [sys.executable, "-c", "from hitherto import system; print(system.is_headless())"]
def ask(flags=0):
    print(subprocess.check_output(hook, input="", text=True, creationflags=flags), end="")
ask()
with open("CONIN$", "r+b", 0) as keys:  # as Node makes a terminal raw
    ctypes.windll.kernel32.SetConsoleMode(msvcrt.get_osfhandle(keys.fileno()), 8)
ask()
ask(subprocess.DETACHED_PROCESS)
"""


def test_a_run_is_headless_unless_its_console_is_read_by_keys():
    done = programs.run(sys.executable, "-c", IN_A_CONSOLE)
    assert done.output.split() == ["True", "False", "True"]


def test_the_lock_of_a_killed_process_is_free():
    hold = "from hitherto.system import locks\nwith locks.held('worker'): print(); input()"
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-u", "-c", hold], **pipes) as process:
        process.stdout.readline()
        with locks.held("worker") as is_ours:
            process.kill()
    with locks.held("worker", 60) as is_ours_now:
        assert is_ours_now and not is_ours


def test_new_files_and_folders_admit_only_the_user_and_the_system(machine):
    import win32security as security

    files.write(export := machine.root / "new/export.jsonl", b"{}")
    for path in (export, export.parent):
        descriptor = security.GetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION)
        entries = descriptor.GetSecurityDescriptorDacl()
        admitted = [entries.GetAce(n)[-1] for n in range(entries.GetAceCount())]
        names = {security.LookupAccountSid(None, sid)[0].lower() for sid in admitted}
        assert names == {os.environ["USERNAME"].lower(), "system"}


@pytest.mark.skipif(not windows.WINE, reason="would change the machine's own tasks")
def test_wines_scheduler_takes_our_tasks():
    """With no pipes, since the services that Wine starts for it would keep those open."""
    system = Path(os.environ["SYSTEMROOT"], "system32")
    nothing = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    for job in schedule.JOBS:
        files.write(file := tasks.file(job), tasks.definition(job))
        for verb, *more in (["/create", "/xml", file], ["/delete"]):
            command = [system / "schtasks.exe", verb, "/f", "/tn", tasks.name(job), *more]
            subprocess.run(command, check=True, **nothing)
            assert (system / "tasks" / tasks.name(job)).exists() == (verb == "/create")
