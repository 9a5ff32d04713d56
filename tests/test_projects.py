"""Fault 11: projects neither merge nor split."""

import shutil

import pytest

from hitherto.api.importing import import_history
from hitherto.api.overview import briefing, stats
from hitherto.store.checkout import normalise_remote
from tests.support.machine import git


def work(machine, folder, task):
    folder.mkdir(parents=True, exist_ok=True)
    machine.session(folder).work(task)
    import_history()


def test_fault_11_unrelated_folders_stay_apart(machine):
    folders = [machine.repository("work/api"), machine.repository("home/api")]
    folders += [machine.home / "项目", machine.home / "文档"]
    for number, folder in enumerate(folders):
        work(machine, folder, f"Build feature{number} today")
    for number, folder in enumerate(folders):
        assert briefing(folder).count("feature") == briefing(folder).count(f"feature{number}") == 1
    assert len(list(machine.data.glob("memory/projects/*"))) == 4


def test_fault_11_subfolders_symlinks_and_a_removed_worktree_share_one_memory(machine, shop):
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
