import json
import random
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from hitherto import HithertoError, forget, improve, recall, remember
from hitherto.api import review
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.link import link
from hitherto.api.pause import set_paused
from hitherto.api.read import list_memories, read
from hitherto.api.remember import move
from hitherto.api.sync import in_background, sync
from hitherto.mirrors.sync import remote
from hitherto.system import locks, paths
from tests.support.machine import context, eventually, git, write
from tests.support.machines import PROJECT, Machines, states


@pytest.fixture
def machines(machine, monkeypatch):
    several = Machines(machine, monkeypatch)
    several.on("desk")
    return several


def test_a_memory_arrives_whole_in_the_project_with_the_same_remote(machines):
    remember("The API port is 8080", key="port", tag="ops", pin=True, valid_from="2026-01-05")
    ref = remember("The API port is 9090", key="port").ref
    remember("Answer briefly", kind="preference", scope="global")
    sent = read(ref, history=True)
    assert machines.sync("desk", "lap").received == 2
    assert read("port", history=True) == sent
    assert [hit.text for hit in recall("api port", as_of="2026-02-01")] == ["The API port is 8080"]
    assert list(machines.machine.data.glob("memory/projects/shop-*/project_port.md"))
    other = machines.machine.repository("shop", "git@example.invalid:other/shop.git")
    assert [m.text for m in list_memories(project=other).memories] == ["Answer briefly"]


def test_a_memory_that_another_machine_moved_leaves_its_projects_index(machines):
    ref = remember("Prices exclude tax").ref
    machines.sync("desk", "lap")
    blog = machines.machine.repository("blog", "git@example.invalid:acme/blog.git")
    remember("Posts are in Markdown", project=blog)
    move(ref, machines.machine.sql("SELECT id FROM projects WHERE name = 'blog'")[0][0])
    machines.sync("lap", "desk")
    assert list_memories().memories == []
    index = next(machines.machine.data.glob("memory/projects/shop-*/MEMORY.md"))
    assert "Prices" not in index.read_text()


def test_each_machine_appends_to_its_own_file_and_an_idle_sync_commits_nothing(machines):
    for name in ("desk", "lap", "desk"):
        machines.on(name)
        remember(f"Note {random.random()} from the {name}")
        machines.sync(name)
    machines.sync("lap", "desk")
    changes = git(machines.remote, "log", "--format=", "--numstat", "hitherto").split("\n")[:-1]
    assert len(changes) == 3 and {change.split()[1] for change in changes} == {"0"}
    assert len({change.split()[2] for change in changes}) == 2


def test_supersession_forgetting_and_its_undoing_travel(machines):
    remember("We use Redis for the cache")
    logs = remember("Logs go to Loki").ref
    machines.sync("desk", "lap")
    remember("We use SQLite for the cache instead of Redis")
    forget(logs, apply=True)
    machines.sync("lap", "desk")
    assert list(states("active")) == ["We use SQLite for the cache instead of Redis"]
    forget(logs, undo=True)
    machines.sync("desk", "lap")
    assert states()["Logs go to Loki"] == "active"


@pytest.mark.parametrize("is_shared", [True, False])
def test_concurrent_edits_are_disputed_until_somebody_settles_them(machines, is_shared):
    if is_shared:
        remember("The API port is 8080", key="port")
        machines.sync("desk", "lap")
    for name, port in (("desk", 9090), ("lap", 7070)):
        machines.on(name)
        remember(f"The API port is {port}", key="port")
    machines.sync("desk", "lap", "desk")
    for name in ("desk", "lap"):
        machines.on(name)
        assert states() == {"The API port is 9090": "disputed", "The API port is 7070": "disputed"}
    review.accept("port")
    machines.sync("lap", "desk")
    assert states() == {"The API port is 9090": "superseded", "The API port is 7070": "active"}


def test_a_purge_of_one_side_of_a_dispute_leaves_none_of_it_on_the_remote(machines):
    remember("The API port is 8080", key="port")
    machines.sync("desk", "lap")
    for name, port in (("desk", "ninety"), ("lap", "seventy")):
        machines.on(name)
        remember(f"The API port is {port}", key="port")
    machines.sync("desk", "lap")
    (first,) = (one.ref for one in list_memories().memories if "ninety" in one.text)
    forget(first, apply=True, purge=True)
    for name in ("lap", "desk", "new"):
        machines.sync(name)
        assert "ninety" not in machines.published()
        assert states() == {"The API port is seventy": "active"}


def test_concurrent_changes_to_different_fields_are_both_kept(machines):
    remember("Deploy from tags", key="deploy", tag="old", pin=True)
    machines.sync("desk", "lap")
    remember("Deploy from tags", key="deploy", pin=False, tag="ops")
    machines.on("desk")
    remember("Deploy from signed tags", key="deploy", importance=0.9)
    machines.sync("desk", "lap", "desk")
    (found,) = list_memories(state="all").memories
    assert (found.text, found.pinned, found.tags, found.importance) == (
        "Deploy from signed tags", False, ["ops"], 0.9
    )  # fmt: skip


def test_what_arrives_meets_what_was_said_here(machines):
    for name, port in (("desk", 8080), ("lap", 9090)):
        machines.on(name)
        remember(f"The API port is {port}")
        remember("Prices exclude tax")
    machines.sync("lap", "desk", "lap")
    current = sorted(memory.text for memory in list_memories().memories)
    assert current == ["Prices exclude tax", "The API port is 9090"]


def test_a_purge_travels_and_leaves_nothing_but_git_history(machines):
    secret = "The zanzibar customer pays under the table"
    machines.machine.session(Path.cwd()).work(secret)
    import_history()
    ref = remember(secret).ref
    machines.sync("desk", "lap")
    remember(secret, key=ref, tag="money")
    improve()
    machines.on("desk")
    assert "git history" in " ".join(forget(ref, apply=True, purge=True).out_of_reach)
    for name in ("desk", "lap", "desk", "new"):
        machines.sync(name)
        assert b"zanzibar" not in machines.machine.stored_bytes()
        assert "zanzibar" not in machines.published()


def test_the_laptop_is_greeted_with_what_the_desktop_did(machines):
    session = machines.machine.session(Path.cwd()).work("add surge alerts to the forecast")
    session.bash("grep marmalade notes.txt").reply("The alerts are sent by SMS.")
    import_history()
    machines.sync("desk", "lap")
    assert "Last session on " in briefing() and "add surge alerts" in briefing()
    assert "sent by SMS" in read(recall("surge", kind="summary")[0].ref).record.text
    assert "marmalade" not in machines.published()

    machines.on("desk")
    session.work("then make the thresholds configurable")
    import_history()
    machines.sync("desk", "lap")
    assert "thresholds configurable" in briefing() and len(recall("surge", kind="summary")) == 1

    machines.on("desk")
    forget(session=session.id, apply=True)
    machines.sync("desk", "lap")
    assert briefing() == "" and "surge" not in machines.published()


def test_a_paused_project_sends_nothing(machines):
    machines.machine.session(Path.cwd()).work("a private errand")
    import_history()
    remember("A private matter")
    set_paused(None, True)
    assert machines.sync("desk").sent == 0


def test_a_project_that_is_cloned_later_finds_its_memories(machines):
    remember("Blog posts are Markdown", project=machines.machine.repository("blog", "h:me/blog"))
    machines.sync("desk", "lap")
    later = machines.machine.repository("sites/my-blog", "https://h/me/blog.git")
    assert "Blog posts are Markdown" in briefing(later)


def tamper(machines, change):
    clone = machines.machine.root / "clone"
    git(machines.machine.root, "clone", "--branch=hitherto", machines.remote, clone)
    (path,) = clone.glob("machines/*")
    path.write_text(change(path.read_text()))
    git(clone, "commit", "-am", "Tamper")
    git(clone, "push")


def test_what_arrives_is_redacted_and_a_bad_line_costs_only_itself(machines):
    remember("The token is PLACE")
    machines.sync("desk")
    token = "ghp_" + "a1B2" * 9
    tamper(machines, lambda text: text.replace("PLACE", token) + '{"type": "memory"\n')
    machines.on("lap")
    assert "line 3" in sync(str(machines.remote))[0].problems[0]
    assert list(states()) == ["The token is [redacted GitHub token]"]
    assert token.encode() not in machines.machine.stored_bytes()


def test_a_newer_format_is_refused(machines):
    remember("Prices exclude tax")
    machines.sync("desk")
    tamper(machines, lambda text: text.replace('"format":1', '"format":3'))
    machines.on("lap")
    with pytest.raises(HithertoError, match="newer Hitherto"):
        sync(str(machines.remote))
    assert states() == {}


def test_a_machine_that_is_overtaken_tries_again(machines, monkeypatch):
    remember("From the desk")
    machines.sync("desk")
    machines.on("lap")
    remember("From the laptop")
    push = remote.push

    def push_second(*arguments):
        monkeypatch.setattr(remote, "push", push)
        tamper(machines, lambda text: text + "\n")
        push(*arguments)

    monkeypatch.setattr(remote, "push", push_second)
    machines.sync("lap", "desk")
    assert set(states()) == {"From the desk", "From the laptop"}


def test_a_purge_during_a_sync_neither_breaks_it_nor_stays_in_its_clone(machines, monkeypatch):
    ref, push = remember("Zanzibar pays in cash").ref, remote.push
    remember("Logs go to Loki")

    def purge_first(*arguments):
        monkeypatch.setattr(remote, "push", push)
        machines.machine.run("forget", ref, "--apply", "--purge")
        push(*arguments)

    monkeypatch.setattr(remote, "push", purge_first)
    machines.sync("desk")
    assert b"Zanzibar" not in machines.machine.stored_bytes()
    machines.sync("desk", "lap")
    assert list(states()) == ["Logs go to Loki"]


def in_the_clone(machines):
    """All of its objects, reachable or not."""
    clone = Path(paths.sync_clone())
    return git(clone, "cat-file", "--batch-all-objects", "--batch-check") if clone.exists() else ""


def test_the_clone_is_kept_with_only_the_latest_commit(machines):
    for name in ("desk", "lap", "desk", "lap"):
        machines.on(name)
        remember(f"Note {random.random()} from the {name}")
        machines.sync(name)
        tip = git(machines.remote, "rev-list", "--objects", "--max-count=1", "hitherto")
        kept, wanted = (
            {line[:40] for line in s.splitlines()} for s in (in_the_clone(machines), tip)
        )
        assert kept == wanted


def test_a_clone_that_a_killed_sync_left_is_not_trusted(machines):
    remember("Logs go to Loki")
    machines.sync("desk")
    remember("Prices exclude tax")
    killed = (
        "import os; from hitherto.api import sync; sync.git_remote.push = lambda *_: os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", f"{killed}; sync.sync()"]).returncode == 9
    write(Path(paths.sync_clone(), ".git/index.lock"), "")
    machines.sync("desk", "lap")
    assert len(states()) == 2


@pytest.mark.parametrize("lost", ["HEAD", "objects/pack"])
def test_a_damaged_clone_is_made_anew_and_no_other_repository_is_taken_for_it(machines, lost):
    remember("Logs go to Loki")
    machines.sync("desk")
    git(home := machines.machine.home, "init")
    git(home, "add", write(home / ".profile", "committed"))
    git(home, "commit", "-m", "Dotfiles")
    write(home / ".profile", "edited")
    Path(paths.sync_clone(), ".git", lost).rename(home / "lost")
    remember("Prices exclude tax")
    machines.sync("desk", "lap")
    assert len(states()) == 2 and (home / ".profile").read_text() == "edited"


@pytest.mark.parametrize("reason", ["excluded", "purged", "purged, and the push fails"])
def test_no_clone_is_kept_of_what_the_store_refuses(machines, reason):
    machines.machine.session(Path.cwd()).work("add surge alerts")
    import_history()
    ref = remember("Zanzibar pays in cash\nLogs go to Loki").ref
    machines.sync("desk")
    assert in_the_clone(machines)
    if reason == "purged, and the push fails":
        forget(ref, apply=True, purge=True)
        assert not in_the_clone(machines)
        write(machines.remote / "hooks/pre-receive", "#!/bin/sh\nexit 1").chmod(0o755)
        assert sync()[0].error
    else:
        folder = machines.on("lap")
        if reason == "excluded":
            remember("Prices exclude tax")
            machines.machine.configure(f'exclude = ["{folder}"]')
        else:
            forget(remember("Zanzibar pays in cash").ref, apply=True, purge=True)
        machines.sync("lap")
    assert not in_the_clone(machines)


def test_a_sync_that_was_killed_after_its_push_is_completed(machines):
    machines.machine.session(Path.cwd()).work("add surge alerts")
    import_history()
    machines.sync("desk")
    machines.machine.sql("DELETE FROM synced")
    assert [machines.sync("desk").sent for _ in "12"][1] == 0


def test_a_copied_home_folder_is_a_machine_like_any_other(machines):
    remember("Deploy from tags", key="deploy")
    machines.sync("desk")
    original = machines.machine.data
    machines.on("lap")
    shutil.copytree(original, machines.machine.data)
    for name in ("lap", "desk"):
        machines.on(name)
        remember(f"Deploy from the {name}", key="deploy")
    machines.sync("desk", "lap", "desk")
    assert set(states().values()) == {"disputed"} and len(states()) == 2


def test_a_bad_remote_is_named_and_not_kept(machine):
    assert "nowhere.git" in machine.run("sync", "nowhere.git", code=1).stderr
    assert machine.json("sync") == {"mirrors": []}


def test_the_cron_line_syncs_and_status_tells_of_a_failure(installed, shop):
    bare = installed.root / "remote.git"
    git(shop, "init", "--bare", bare)
    write(installed.home / ".gitconfig", "[commit]\ngpgsign = true\n[user]\nuseConfigOnly = true")
    installed.run("sync", "../../remote.git")
    remember("Prices exclude tax")
    line = next(line for line in installed.crontab.read_text().split("\n") if "briefing" in line)
    night = ["/bin/sh", "-c", line.split(None, 5)[5]]
    subprocess.run(night, env={"PATH": str(Path(shutil.which("git")).parent)}, check=True)
    assert "Prices exclude tax" in git(bare, "grep", "Prices", "hitherto")
    shutil.rmtree(bare)
    installed.run("improve")
    assert "remote.git" in installed.checks(code=3)["sync"]["detail"]


def everything():
    found = (
        read(m.ref, history=True, depth=1) for m in list_memories(state="all", limit=100).memories
    )
    return sorted(json.dumps(reading.flat(), default=vars, sort_keys=True) for reading in found)


@pytest.mark.parametrize("seed", range(8))
def test_three_machines_end_up_equal_and_lose_nothing(machines, now, seed):
    chance, names, written, purged = random.Random(seed), ("desk", "lap", "spare"), {}, set()
    for step in range(45):
        now(f"2026-03-20T12:{step // (1 + seed % 2 * 99):02d}:00Z")  # odd seeds stop the clock
        name = chance.choice(names)
        machines.on(name)
        known = sorted(list_memories(state="all", limit=100).memories, key=lambda m: m.text)
        one, other = (chance.choice(known) if known else None for _ in "12")
        text = f"The {chance.choice(['api', 'admin'])} port is {8000 + step}"
        action = chance.choice(["write", "edit", "edit", "forget", "other", "sync", "sync"])
        if action == "sync":
            machines.sync(name)
        elif action == "write" or not one:
            written[text] = remember(text, key=chance.choice([None, "a", "b"])).ref
        elif action == "edit":
            written[text] = remember(text, key=one.ref, pin=chance.random() < 0.5).ref
        elif action == "forget":
            is_purge = chance.random() < 0.3
            forget(one.ref, apply=True, purge=is_purge)
            purged |= {one.ref} if is_purge else set()
        elif one.state == "retired":
            forget(one.ref, undo=True)
        elif one.ref != other.ref and one.state != "superseded":
            link(one.ref, chance.choice(["supersedes", "see"]), other.ref)
    machines.sync(*names, *names)
    stores = [machines.on(name) and everything() for name in names]
    assert stores[0] == stores[1] == stores[2]
    assert [machines.sync(name).sent for name in names] == [0, 0, 0]
    assert all(read_ref not in "".join(stores[0]) for read_ref in purged)
    assert purged or all(text in "".join(stores[0]) for text in written)


@pytest.mark.parametrize("first_line", ["# Weekly planning notes", "Zanzibar pays in cash"])
def test_a_purge_destroys_nothing_elsewhere_that_only_begins_alike(machines, first_line):
    theirs = remember(f"{first_line}\nLogs go to Loki").ref
    machines.on("lap")
    forget(remember(f"{first_line}\nDeploy from tags").ref, apply=True, purge=True)
    machines.sync("desk", "lap", "desk")
    assert read(theirs).record.state == "active"
    machines.on("lap")
    assert bool(states()) == first_line.startswith("#")


@pytest.mark.parametrize(("project", "stays"), [("shop", False), ("blog", True), (None, True)])
def test_a_purge_takes_an_unsynced_twin_only_in_its_project(machines, project, stays):
    statement = "Zanzibar pays in cash"
    where = {"project": machines.on("desk").with_name(project)} if project else {"scope": "global"}
    machines.machine.repository("desk-code/blog")
    theirs = remember(statement, **where).ref
    machines.on("lap")
    forget(remember(statement).ref, apply=True, purge=True)
    machines.sync("desk", "lap")
    assert (b"Zanzibar" in machines.machine.stored_bytes()) == stays
    machines.sync("desk")
    assert machines.machine.sql("SELECT ref FROM memories") == [(theirs,)] * stays


@pytest.mark.parametrize("scope", ["project", "global"])
def test_what_is_remembered_again_after_a_purge_stays_everywhere(machines, scope):
    rule = "Deploy through the Zanzibar bastion host"
    ref = remember(f"{rule}\nThe door code is 4711").ref
    machines.sync("desk", "lap", "desk")
    forget(ref, apply=True, purge=True)
    remember(rule, scope=scope)
    for name in ("desk", "lap", "desk"):
        machines.sync(name)
        assert states() == {rule: "active"}


def test_a_purge_is_published_again_on_a_branch_that_was_begun_anew(machines):
    ref = remember("Zanzibar pays in cash").ref
    machines.sync("desk", "lap", "desk")
    forget(ref, apply=True, purge=True)
    machines.sync("desk")
    git(machines.remote, "update-ref", "-d", "refs/heads/hitherto")
    machines.sync("desk", "lap")
    assert states() == {} and "Zanzibar" not in git(machines.remote, "log", "-p", "hitherto")


def test_merged_tags_stay_within_the_limit(machines):
    remember("Logs go to Loki", key="logs")
    for name in ("desk", "lap"):
        machines.sync(name)
    for name in ("desk", "lap"):
        machines.on(name)
        remember("Logs go to Loki", key="logs", tag=[f"{name}{n}" for n in range(20)])
    machines.sync("desk", "lap", "desk")
    assert len(read("logs").record.tags) == 32


def test_setting_up_says_whom_it_is_for_and_who_writes_there(machines):
    remember("Prices exclude tax")
    assert "No machine writes there yet" in machines.machine.run("sync", machines.remote).stderr
    machines.on("lap")
    said = machines.machine.run("sync", machines.remote).stderr
    assert "one person's machines" in said and "`hitherto share`" in said
    assert f"Already writing there: {socket.gethostname().partition('.')[0][:40]}." in said
    assert machines.machine.run("sync", machines.remote).stderr == ""


def test_a_sync_with_nothing_new_fetches_nothing(machines, monkeypatch, now):
    machines.machine.session(Path.cwd()).work("add surge alerts")
    import_history()
    remember("Prices exclude tax")
    machines.sync("desk", "lap")
    monkeypatch.setattr(remote, "cloned", None)
    assert [machines.sync(name).sent for name in ("desk", "lap")] == [0, 0]


@pytest.fixture
def laptop(installed, monkeypatch):
    """The installed machine, in step with a desktop that has since done some work."""
    several, home = Machines(installed, monkeypatch), installed.home
    shop = installed.repository("shop", PROJECT)
    installed.run("sync", several.remote)
    installed.session(several.on("desk")).work("add surge alerts to the forecast")
    import_history()
    several.sync("desk")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(shop)
    return several


def test_a_start_fetches_in_the_background_and_the_next_prompt_tells(laptop):
    machine = laptop.machine
    own = machine.session(Path.cwd())
    with locks.held("sync"):  # so that a hook that waited for the sync would never return
        assert "surge" not in context(machine.hook("SessionStart", own, source="startup"))
    assert eventually(lambda: "surge" in str(machine.sql("SELECT offers FROM greetings")))
    told = [context(machine.hook("UserPromptSubmit", own, prompt="go on")) for _ in "12"]
    assert "add surge alerts" in told[0] and told[1] == ""
    later = machine.session(Path.cwd())
    assert "add surge alerts" in context(machine.hook("SessionStart", later, source="startup"))
    assert machine.hook("UserPromptSubmit", later, prompt="go on") == {}


def test_the_end_of_a_session_sends_it_and_the_end_of_a_turn_does_not(laptop):
    machine = laptop.machine
    own = machine.session(Path.cwd()).work("translate the login page")
    machine.hook("Stop", own)
    machine.hook("SessionStart", own, source="compact")
    machine.hook("SessionEnd", machine.session(Path.cwd()), {"HITHERTO_OFF": "1"})
    assert eventually(lambda: machine.sql("SELECT 1 FROM sessions WHERE digest NOTNULL"))
    machine.settle()
    assert not (machine.data / "locks/next_sync.lock").exists()
    machine.hook("SessionEnd", own)
    assert eventually(lambda: "translate the login page" in laptop.published())


def test_it_backs_off_while_the_remote_fails(machines, now, monkeypatch):
    machines.sync("desk")
    away, tip, tries = machines.remote.rename(machines.remote.with_name("away")), remote.tip, []
    monkeypatch.setattr(remote, "tip", lambda url: tries.append(minute) or tip(url))
    for minute in range(100):
        now(f"2026-03-20T{12 + minute // 60}:{minute % 60:02d}:00Z")
        assert in_background() == 0
    assert tries == [0, 1, 3, 7, 15, 31, 63, 95]
    away.rename(machines.remote)
    remember("Prices exclude tax")
    assert machines.sync("desk").sent == 1  # by hand it never waits, and that ends the rest
    remember("Logs go to Loki")
    in_background()
    assert "Loki" in machines.published()
