"""Projects neither merge nor split."""

import json
import os
import shutil
from pathlib import PureWindowsPath

import pytest

from hitherto import clock, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.stats import stats
from hitherto.system import paths
from hitherto.system.checkout import Checkout, birth, normalise_remote
from tests.support.machine import context, git, write


def work(machine, folder, task):
    folder.mkdir(parents=True, exist_ok=True)
    machine.session(folder).work(task)
    import_history()


def test_unrelated_folders_stay_apart(machine):
    folders = [machine.repository("work/api"), machine.repository("home/api")]
    folders += [machine.home / "项目", machine.home / "文档"]
    for number, folder in enumerate(folders):
        work(machine, folder, f"Build feature{number} today")
    for number, folder in enumerate(folders):
        assert briefing(folder).count("feature") == briefing(folder).count(f"feature{number}") == 1
    assert len(list(machine.data.glob("memory/projects/*"))) == 4


def test_subfolders_symlinks_and_a_removed_worktree_share_one_memory(machine, shop):
    tree = machine.home / "tree"
    git(shop, "worktree", "add", tree)
    (machine.home / "link").symlink_to(shop)
    work(machine, shop / "src", "Work in the subfolder")
    work(machine, machine.home / "link", "Work through the link")
    work(machine, tree, "Work in the worktree")
    machine.session(tree).work("Work that is read late")
    git(shop, "worktree", "remove", tree)
    import_history()
    assert stats().projects == 1
    assert all(word in briefing(shop) for word in ("subfolder", "link", "worktree", "late"))


def test_second_clones_are_one_project(machine):
    first = machine.repository("a", "git@github.com:Acme/tide.git")
    work(machine, first, "Cache the station list")
    git(machine.home, "clone", first, "local")
    assert "station" in briefing(machine.repository("b", "https://u:pw@github.com/acme/tide/"))
    assert "station" in briefing(machine.home / "local")
    assert b"u:pw" not in machine.stored_bytes()


def test_a_move_or_a_new_remote_renames_nothing(installed):
    folder = installed.repository("tide")
    work(installed, folder, "Cache the station list")
    moved = folder.rename(installed.home / "moved")
    assert "on tide" in installed.greeting(moved)
    git(moved, "remote", "add", "origin", "git@host:acme/one")
    assert "station" in installed.greeting(moved)
    git(moved, "remote", "set-url", "origin", "git@host:acme/two")
    assert "station" in installed.greeting(moved)


@pytest.mark.parametrize("remote", ["git@host:other/api", None])
def test_another_repository_in_the_same_folder_is_another_project(installed, remote):
    work(installed, installed.repository("api", "git@host:acme/api"), "Cache the station list")
    shutil.rmtree(installed.home / "api")
    assert installed.greeting(installed.repository("api", remote)) == ""


def test_dotfiles_in_the_home_folder_do_not_swallow_other_folders(machine):
    git(machine.home, "init")
    work(machine, machine.home / "one", "Cache the station list")
    work(machine, machine.home / "two", "Add tide alerts")
    assert "station" not in briefing(machine.home / "two")


@pytest.mark.parametrize(
    "url", ["ssh://git@Host:22/a/b.git", "git@host:a/b", "host:/a/b/", "https://t@host/A/b.git/"]
)
def test_remotes_have_one_spelling(url):
    assert normalise_remote(url) == "host/a/b"


def test_two_projects_begun_from_one_template_stay_apart(installed):
    first = installed.repository("a", "git@host:starter")
    work(installed, first, "Price the first client")
    git(first, "remote", "set-url", "origin", "git@host:client-a")
    assert installed.greeting(installed.repository("b", "git@host:starter")) == ""
    assert "first client" in installed.greeting(first)


def clone(machine, starter, name, remote=None):
    git(machine.home, "clone", starter, name)
    if remote:
        git(machine.home / name, "remote", "set-url", "origin", remote)
    return machine.home / name


def known(folder):
    return {hit.text for hit in recall("client", project=folder)}


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_clone_of_a_starter_gets_nothing_of_a_deleted_one(machine, name):
    starter = machine.repository("starter")
    remember("The client is Acme", project=clone(machine, starter, "a", "git@host:a"))
    shutil.rmtree(machine.home / "a")
    assert known(clone(machine, starter, name, "git@host:b")) == set()


def test_clones_that_get_remotes_of_their_own_part_and_each_keeps_its_share(machine):
    starter = machine.repository("starter")
    first, second = (clone(machine, starter, name) for name in "ab")
    for folder in (first, second):
        remember(f"Client {folder.name} wants blue", project=folder)
        machine.session(folder).user(f"Call client {folder.name} today")
    import_history()
    machine.run("pause", "--project", first)
    for folder in (first, second):
        git(folder, "remote", "set-url", "origin", f"git@host:{folder.name}")
    for folder in (first, second):
        assert known(folder) == {
            f"Client {folder.name} wants blue",
            f"Call client {folder.name} today",
        }
        assert briefing(folder) == ""  # the pause holds for both
    assert len({note.parent for note in machine.data.glob("memory/*/*/project_client*")}) == 2


def test_clones_that_follow_a_renamed_remote_one_by_one_end_up_whole(machine):
    clones = [machine.repository(name, "git@host:old") for name in "ab"]
    for folder in clones:
        remember(f"Client {folder.name} wants blue", key=folder.name, project=folder)
    for folder in clones:
        git(folder, "remote", "set-url", "origin", "git@host:new")
        assert f"Client {folder.name} wants blue" in known(folder)
    assert len(known(clones[0])) == len(known(clones[1])) == 2 and stats().projects == 1


def test_two_ports_are_two_servers_but_https_has_none(machine):
    remember("The client is Acme", project=machine.repository("a", "ssh://host:7999/app.git"))
    assert known(machine.repository("b", "ssh://host:8022/app.git")) == set()
    assert known(machine.repository("c", "https://host/app.git")) == {"The client is Acme"}


def test_a_reworded_first_commit_strands_nothing(machine, shop):
    remember("The client is Acme")
    git(shop, "commit", "--amend", "--allow-empty", "-m", "Begin")
    moved = shop.rename(machine.home / "moved")
    assert known(moved)
    git(moved, "commit", "--amend", "--allow-empty", "-m", "Begin anew")
    git(moved, "remote", "add", "origin", "git@host:shop")
    assert known(moved)


def test_a_move_is_followed_without_the_first_commit(machine, shop, monkeypatch):
    monkeypatch.setattr("hitherto.system.git.SECONDS", 0)  # as with a log that is too long to walk
    remember("The client is Acme")
    monkeypatch.chdir(machine.home)
    assert known(shop.rename(machine.home / "moved"))


def test_a_plain_folder_is_followed_when_renamed_and_not_when_replaced(machine):
    folder = write(machine.home / "notes/a.txt", "").parent
    if not birth(folder):
        pytest.skip("this file system does not tell when a folder was made")
    remember("The client is Acme", project=folder)
    assert known(folder.rename(machine.home / "papers"))
    shutil.rmtree(machine.home / "papers")
    assert not known(write(machine.home / "other/a.txt", "").parent)


def test_a_folder_and_its_remote_can_be_renamed_together(machine):
    folder = machine.repository("shop", "git@host:shop")
    remember("The client is Acme", project=folder)
    git(folder, "remote", "set-url", "origin", "git@host:store")
    assert known(folder.rename(machine.home / "store"))


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_starter_without_its_remote_is_not_a_deleted_project(machine, name):
    starter = machine.repository("starter")
    remember("The client is Acme", project=clone(machine, starter, "a", "git@host:a"))
    shutil.rmtree(machine.home / "a")
    git(clone(machine, starter, name), "remote", "remove", "origin")
    assert known(machine.home / name) == set()


def add_submodule(folder, source, path):
    """Lays it out as `git submodule add` does, which needs programs that the tests' PATH lacks."""
    kept = folder / git(folder, "rev-parse", "--git-dir").strip() / "modules" / path
    kept.parent.mkdir(parents=True, exist_ok=True)
    git(folder, "clone", "--separate-git-dir", kept, source, path)
    return folder / path


def test_a_compaction_inside_a_submodule_keeps_the_projects_memory(installed, shop):
    fonts = add_submodule(shop, installed.repository("fonts"), "third_party/fonts")
    remember("Receipts use one typeface", kind="decision")
    session = installed.session(shop).work("Narrow the receipt")
    session.folder = fonts
    told = context(installed.hook("SessionStart", session, source="compact"))
    assert "Narrow the receipt" in told and "one typeface" in told


def test_nested_submodules_and_their_worktrees_belong_to_the_whole(machine, shop):
    remember("The client is Acme")
    fonts = add_submodule(shop, machine.repository("fonts"), "fonts")
    glyphs = add_submodule(fonts, machine.repository("glyphs"), "lib/glyphs")
    git(fonts, "worktree", "add", machine.home / "fonts-tree")
    git(shop, "worktree", "add", machine.home / "tree")
    icons = add_submodule(machine.home / "tree", machine.repository("icons"), "icons")
    assert all(map(known, (glyphs, machine.home / "fonts-tree", icons)))
    assert not known(machine.repository("shop/vendor/unlisted"))
    assert not known(machine.home / "fonts")


def test_a_repository_that_becomes_a_submodule_brings_its_memory_and_its_pause(machine, shop):
    fonts = machine.repository("shop/fonts", "git@host:fonts")
    remember("The client is Acme", project=fonts)
    machine.run("pause", "--project", fonts)
    git(shop, "config", "--file", ".gitmodules", "submodule.fonts.path", "fonts")
    machine.session(fonts).work("Kern the digits")
    import_history()
    assert b"Kern" not in machine.stored_bytes()
    remember("The client wants blue", project=fonts)
    assert len(known(shop)) == 2


def in_removed_worktree(
    machine, task, tree="9f3e", remote="https://example.com/team/till.git", session=""
):
    folder, name = f"{machine.home}/.codex/worktrees/{tree}/till", session or tree
    meta = {"id": name, "cwd": folder, "source": "vscode", "git": {"repository_url": remote}}
    records = [("session_meta", meta), ("event_msg", {"type": "user_message", "message": task})]
    lines = [{"timestamp": clock.now(), "type": kind, "payload": body} for kind, body in records]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    import_history(write(machine.home / f"rollout-{name}.jsonl", text))
    return folder


@pytest.mark.parametrize("is_known", [True, False])
def test_removed_worktrees_are_known_by_their_remote(machine, is_known):
    till = machine.repository("till", "git@example.com:team/till.git")
    if is_known:
        remember("Prices are in cents", project=till)
    in_removed_worktree(machine, "Call the first client")
    in_removed_worktree(machine, "Call the second client", "77aa")
    in_removed_worktree(machine, "Call another client", "1b2c", "git@example.com:other/till")
    assert known(till) == {"Call the first client", "Call the second client"}
    assert stats().projects == 2
    assert (str(till),) in machine.sql("SELECT folder FROM projects") or not is_known


@pytest.mark.parametrize(("name", "stays"), [("till", True), ("ledger", False)])
def test_a_removed_folders_sessions_stay_together_when_its_repository_changed_owner(
    machine, name, stays
):
    later = f"git@example.com:company/{name}"
    in_removed_worktree(machine, "Call the neighbour", "77aa", later)
    folder = in_removed_worktree(machine, "Call the first client")
    in_removed_worktree(machine, "Call the second client", remote=later, session="later")
    assert known(folder) == {"Call the first client", *["Call the second client"] * stays}


def test_a_removed_worktree_that_was_a_project_of_its_own_joins_its_repository(machine):
    till = machine.repository("till", "git@example.com:team/till.git")
    remember("Prices are in cents", project=till)
    machine.session(machine.home / ".codex/worktrees/9f3e/till").user("Call the first client")
    import_history()
    in_removed_worktree(machine, "Call the second client")
    assert len(known(till)) == 2 and stats().projects == 1


@pytest.mark.parametrize("excluded", ["~/work/till", "~/work", None])
def test_a_removed_worktree_is_kept_out_with_its_repository(machine, excluded):
    till = machine.repository("work/till", "git@example.com:team/till.git")
    if excluded:
        machine.configure(f'exclude = ["{excluded}"]')
    else:
        machine.run("pause", "--project", till)
    in_removed_worktree(machine, "Call the Zanzibar client")
    assert b"Zanzibar" not in machine.stored_bytes()


def test_edits_in_a_removed_inner_worktree_are_told_from_its_top(machine, shop):
    machine.session(shop / ".claude/worktrees/surge").work("Add surge alerts", "src/alerts.py")
    import_history()
    assert machine.sql("SELECT path FROM touches") == [("src/alerts.py",)]


def on_windows(machine, folder, task, *edited):
    session = machine.session(PureWindowsPath(folder)).user(task)
    for path in edited:
        session.edit(path)
    import_history()


def test_a_windows_folder_is_one_project_of_its_own_in_any_spelling(machine, shop):
    note = r"C:\Users\dev\.claude\projects\E--src-kiosk\memory\menu.md"
    on_windows(machine, r"E:\src\kiosk", "Translate the menu", r"e:\src\kiosk\menu.cs", note)
    for spelling in ("e:/SRC/Kiosk/", r"\\?\E:\src\kiosk"):
        on_windows(machine, spelling, "Say hello")
    assert stats().projects == 1 and briefing(shop) == ""
    (line,) = [line for line in briefing("E:/src/kiosk").splitlines() if "Edited" in line]
    assert "menu.cs" in line and "menu.md" not in line and "src" not in line
    for other in (r"E:\src\till", r"D:\src\kiosk", r"\\wsl$\Debian\gone\kiosk", r"\\nas\src\kiosk"):
        on_windows(machine, other, "Say hello")
    on_windows(machine, r"\\wsl.localhost\Debian\gone\kiosk", "Say hello")
    assert stats().projects == 5


@pytest.mark.parametrize("host", ["wsl.localhost", "wsl$"])
def test_a_wsl_share_is_the_folder_that_it_names_here(machine, shop, host):
    on_windows(machine, f"//{host}/Ubuntu{shop}", "Call the client", "ui/menu.cs")
    assert "Call the client" in known(shop)
    assert machine.sql("SELECT path FROM touches") == [("ui/menu.cs",)]


def test_a_windows_drive_is_its_mount_under_wsl(monkeypatch):
    monkeypatch.setattr(os.path, "exists", "/mnt/e/src/kiosk".__eq__)
    assert paths.real(r"E:\src\kiosk") == "/mnt/e/src/kiosk"
    assert paths.relative(r"e:\src\kiosk\menu.cs", "/mnt/e/src/kiosk") == "menu.cs"


# The starts of tables as git 2.56 writes them, with the records that matter here.
TABLE = b"REFT\x01\0\x10\0" + bytes(16) + b"r\0\0\x61"
ON_MAIN = TABLE + b"\0#HEAD\0\x0frefs/heads/main\0yrefs/heads/main\x01" + bytes(20)
ON_LONG = TABLE + b"\0#HEAD\x80\x05\x80\x0crefs/heads/" + b"x" * 129 + b"\0\0\x1c\0\x01"
NO_HEAD = TABLE + b"\0IORIG_HEAD\0" + bytes(20)
DETACHED = TABLE + b"\0!HEAD\0" + bytes(20)


@pytest.mark.parametrize(
    ("tables", "branch"),
    [
        ([ON_MAIN, NO_HEAD], "main"),
        ([ON_MAIN, ON_LONG], "x" * 129),
        ([ON_MAIN, DETACHED], ""),
        ([ON_MAIN[:34]], ""),
    ],
    ids=["older table", "long name", "detached", "cut short"],
)
def test_the_branch_of_a_reftable_repository(machine, tables, branch):
    folder = write(machine.home / "till/.git/HEAD", "ref: refs/heads/.invalid\n").parent
    for number, table in enumerate(tables):
        write(folder / f"reftable/{number}.ref", table)
    write(folder / "reftable/tables.list", "".join(f"{n}.ref\n" for n in range(len(tables))))
    assert Checkout(str(folder.parent)).branch == branch
