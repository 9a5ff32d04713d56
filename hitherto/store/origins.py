"""Naming a project so that another store can tell which of its own is meant."""

import os
from dataclasses import dataclass
from sqlite3 import Row

from hitherto import paths
from hitherto.store import projects
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store

NOWHERE = "/nonexistent"  # the parent of a project's folder until it is checked out here


@dataclass(frozen=True)
class Origin:
    name: str
    folder: str  # from ~ if it lies there; empty if only its name is known
    remote: str = ""
    first_commit: str = ""


def of_all(db: Store) -> dict[int, Origin]:
    return {row["id"]: _of(db, row) for row in db.execute("SELECT * FROM projects").fetchall()}


def locate(db: Store, origin: Origin) -> int:
    """By remote, whatever the paths; without one, by first commit, or else by folder."""
    if not origin.folder:
        return by_name(db, origin.name)
    folder = os.path.realpath(os.path.join("/", os.path.expanduser(origin.folder)))
    with db.writing():
        known = origin.remote and projects.by_alias(db, f"remote:{origin.remote}")
        project = known or _in_folder(db, origin, folder) or _by_first_commit(db, origin)
        project = project or _create(db, origin, folder)
        if origin.remote:
            _add_alias(db, project, f"remote:{origin.remote}")
    return project


def by_name(db: Store, name: str) -> int:
    """For a tool that knew only a folder's name. The first such folder that we meet takes it."""
    sql = """
        SELECT id FROM projects p WHERE name = ? COLLATE NOCASE
        ORDER BY (SELECT max(ended) FROM sessions WHERE project_id = p.id AND substance) DESC
    """
    with db.writing():
        if not (project := db.number(sql, name)):
            project = projects.create(db, f"name:{name}", name, f"{NOWHERE}/{name}")
            _add_alias(db, project, f"name:{name.lower()}")
    return project


def stored_commits(db: Store, project: int) -> set[str]:
    """Their hashes. Their refs follow from the project's key, which differs between stores."""
    sql = """
        SELECT record_id FROM episodes JOIN sessions s ON s.id = session_id
        WHERE project_id = ? AND client = 'git'
    """
    return set(db.column(sql, project))


def _of(db: Store, row: Row) -> Origin:
    if projects.by_alias(db, f"name:{row['name'].lower()}") == row["id"]:
        return Origin(row["name"], "")
    folder = _from_home(row["folder"])
    return Origin(row["name"], folder, _remote(db, row["id"]), row["first_commit"])


def _in_folder(db: Store, origin: Origin, folder: str) -> int:
    if not os.path.isdir(folder):
        return 0 if origin.remote or origin.first_commit else projects.by_alias(db, folder)
    here = Checkout(folder)
    if origin.remote and here.remote:
        is_same = origin.remote == here.remote
    else:
        is_same = origin.first_commit in ("", projects.first_commit_of(here))
    return projects.register(db, here) if is_same else 0


def _by_first_commit(db: Store, origin: Origin) -> int:
    """Two remotes with one first commit are forks, or began from one template."""
    sql = "SELECT id FROM projects WHERE first_commit = ? AND first_commit != ''"
    alike = [row[0] for row in db.execute(sql, (origin.first_commit,))]
    return next((one for one in alike if not (origin.remote and _remote(db, one))), 0)


def _create(db: Store, origin: Origin, folder: str) -> int:
    is_taken = os.path.exists(folder) or projects.by_alias(db, folder)
    place = NOWHERE + folder if is_taken else folder
    project = projects.create(db, origin.remote or folder, origin.name, place)
    db.execute("UPDATE projects SET first_commit = ? WHERE id = ?", (origin.first_commit, project))
    if not (origin.remote or origin.first_commit):
        _add_alias(db, project, place)
    return project


def _add_alias(db: Store, project: int, alias: str) -> None:
    db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?, '')", (alias, project))


def _remote(db: Store, project: int) -> str:
    folder = projects.folder(db, project)
    sql = "SELECT substr(alias, 8) FROM aliases WHERE project_id = ? AND alias GLOB 'remote:*'"
    return (os.path.isdir(folder) and Checkout(folder).remote) or db.text(sql, project)


def _from_home(folder: str) -> str:
    home, folder = paths.user_home(), folder.removeprefix(NOWHERE)
    return "~" + folder.removeprefix(home) if paths.is_inside(folder, home) else folder
