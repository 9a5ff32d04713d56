"""Projects neither merge nor split."""

import shutil

import pytest

from hitherto import recall, remember
from hitherto.api.briefing import briefing, stats
from hitherto.api.import_ import import_history
from hitherto.system.checkout import birth, normalise_remote
from tests.support.machine import git, write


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
