"""A merge or a split is the user's word, and outlasts every later guess."""

import json
import shutil

import pytest

from hitherto import HithertoError, recall, remember
from hitherto.api import projects
from hitherto.api.import_ import import_history
from hitherto.api.pause import set_paused
from hitherto.api.read import list_memories
from hitherto.api.repair import repair
from hitherto.api.sessions import list_sessions
from tests.support.machine import git, write

SHOP, FORK = "git@example.invalid:team/shop.git", "git@example.invalid:dev/fork.git"


def titles(folder):
    return {one.title for one in list_sessions(project=folder).sessions}


def work(machine, folder, task):
    machine.session(folder).work(task)
    import_history()


def lose_the_store(machine, backup=None):
    """With ``backup``, that one is all that is left to repair from."""
    machine.settle()
    for path in [*machine.data.glob("hitherto.db*"), *machine.data.glob("backups/*")]:
        if str(path) != backup:
            path.unlink()
    assert repair().repaired


@pytest.fixture
def two(machine):
    """Two repositories with remotes of their own, each with a session and a memory."""
    made = machine.repository("shop", SHOP), machine.repository("fork", FORK)
    for folder, fact in zip(made, ("Prices exclude tax", "Labels are in French"), strict=True):
        work(machine, folder, f"Paint the {folder.name}")
        remember(fact, project=folder)
    return made


@pytest.fixture(params=["clone", "worktree"])
def one(request, machine):
    """Two work trees of one project, each with a session and a memory."""
    shop, other = machine.repository("shop", SHOP), machine.home / "kiosk"
    if request.param == "clone":
        git(machine.home, "clone", shop, other)
        git(other, "remote", "set-url", "origin", SHOP)
    else:
        git(shop, "worktree", "add", other)
    for folder, fact in ((shop, "Prices exclude tax"), (other, "Labels are in French")):
        work(machine, folder, f"Paint the {folder.name}")
        remember(fact, project=folder)
    return shop, other


def test_projects_are_listed_with_their_folders_and_sessions(machine, two):
    listed = machine.json("projects")["projects"]
    assert [(p["name"], p["folder"], p["sessions"], p["memories"]) for p in listed] == [
        (folder.name, str(folder), 1, 1) for folder in reversed(two)
    ]


@pytest.mark.parametrize("left", ["store", "backup", "transcripts"])
def test_a_merge_lasts_through_later_sessions_and_a_repair(machine, two, left):
    shop, fork = two
    done = projects.merge("fork", str(shop))
    if left != "store":
        lose_the_store(machine, done.backup if left == "backup" else None)
    clone = machine.repository("again", FORK)
    (fork / "docs").mkdir()
    for folder in (fork / "docs", shop, clone):
        work(machine, folder, f"Sweep the {folder.name}")
    assert [(p.name, p.sessions, p.memories) for p in projects.list_projects()] == [("shop", 5, 2)]
    assert titles(fork) == titles(shop) and "Paint the fork" in titles(shop)
    assert recall("labels", project=shop)[0].text == "Labels are in French"


@pytest.mark.parametrize("left", ["store", "backup", "transcripts"])
def test_a_split_lasts_through_later_sessions_and_a_repair(machine, one, left):
    shop, kiosk = one
    done = projects.split(str(kiosk))
    if left != "store":
        lose_the_store(machine, done.backup if left == "backup" else None)
    for folder in (kiosk, shop):
        work(machine, folder, f"Sweep the {folder.name}")
    for folder in one:
        assert titles(folder) == {f"{verb} the {folder.name}" for verb in ("Paint", "Sweep")}
    assert [hit.text for hit in recall("labels prices", project=kiosk)] == ["Labels are in French"]
    assert [hit.text for hit in recall("labels prices", project=shop)] == ["Prices exclude tax"]


def test_the_hooks_follow_a_split(installed, one):
    shop, kiosk = one
    installed.run("projects", "--split", kiosk)
    assert "Paint the kiosk" in (said := installed.greeting(kiosk)) and "the shop" not in said
    assert "kiosk" not in installed.greeting(shop)


@pytest.mark.parametrize("name", ["shop", "fork"])
def test_a_split_undoes_a_merge(machine, two, name):
    projects.merge("fork", "shop")
    projects.split(str(machine.home / name))
    for folder in two:
        work(machine, folder, f"Sweep the {folder.name}")
        assert titles(folder) == {f"{verb} the {folder.name}" for verb in ("Paint", "Sweep")}
    assert titles(machine.repository("again", FORK)) == titles(two[1])
    assert sorted(one.name for one in projects.list_projects()) == ["fork", "shop"]


def test_a_merge_undoes_a_split(machine, one):
    projects.split(str(one[1]))
    projects.merge("kiosk", "shop")
    work(machine, one[1], "Sweep the kiosk")
    assert [(p.name, p.sessions) for p in projects.list_projects()] == [("shop", 3)]


def test_a_folder_that_is_gone_is_merged_and_another_repository_there_is_not(machine, two):
    shop, fork = two
    shutil.rmtree(fork)
    projects.merge(str(fork), "shop")
    assert "Paint the fork" in titles(shop)
    work(machine, machine.repository("fork", "git@example.invalid:dev/other.git"), "Begin anew")
    assert titles(fork) == {"Begin anew"}


def test_sessions_of_one_name_both_survive_a_merge(machine, two):
    for day, folder in enumerate(two, 1):
        row = {"id": day, "session": "chat", "actor": "user", "text": f"Lock the {folder.name}"}
        file = write(folder / "chat.jsonl", json.dumps(row | {"time": f"2026-03-0{day}T10:00Z"}))
        import_history(file, project=folder)
    projects.merge("fork", "shop")
    assert {"Lock the shop", "Lock the fork"} < titles(two[0])


def test_what_cannot_be_done_says_why_and_changes_nothing(machine, two):
    shop, _ = two
    (shop / "docs").mkdir()
    work(machine, machine.repository("work/fork"), "Paint another fork")
    before = projects.list_projects()
    for call, cause in (
        (lambda: projects.merge("till", "shop"), "There is no project 'till'"),
        (lambda: projects.merge("shop", str(shop)), "one project already"),
        (lambda: projects.merge("fork", "shop"), "Several projects are called fork"),
        (lambda: projects.split(str(shop)), "of its own already"),
        (lambda: projects.split(str(shop / "docs")), "Only a whole clone or worktree"),
        (lambda: projects.split("nowhere"), "There is no project"),
        (lambda: projects.merge("till", str(two[1]), shop), "There is no project"),
        (lambda: projects.merge("docs", str(two[1]), shop), "There is no project"),
    ):
        with pytest.raises(HithertoError, match=cause):
            call()
    assert "--into" in machine.run("projects", "--merge", "shop", code=1).stderr
    set_paused(shop, True)
    with pytest.raises(HithertoError, match="paused"):
        projects.merge("shop", str(two[1]))
    assert projects.list_projects() == before


def test_a_key_that_both_use_is_marked_in_a_merge_and_restored_by_a_split(two):
    def keys(folder):
        return {m.key: m.text for m in list_memories(project=folder).memories if m.key}

    for folder, text in zip(two, ("Deploy from tags", "Ship by hand"), strict=True):
        remember(text, key="deploy", project=folder)
    projects.merge("fork", "shop")
    assert keys(two[0]) == {"deploy": "Deploy from tags", "deploy@fork": "Ship by hand"}
    projects.split(str(two[1]))
    assert list(map(keys, two)) == [{"deploy": "Deploy from tags"}, {"deploy": "Ship by hand"}]
