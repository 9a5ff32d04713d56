"""Naming a project so that another store can tell which of its own is meant."""

import os
from dataclasses import dataclass
from sqlite3 import Row

from hitherto.store import identity, projects
from hitherto.store.db import Store
from hitherto.store.projects import NOWHERE
from hitherto.system import paths
from hitherto.system.checkout import Checkout, is_same_remote, split_port


@dataclass(frozen=True)
class Origin:
    name: str
    folder: str  # from ~ if it lies there; empty if only its name is known
    remote: str = ""
    first_commit: str = ""
    port: str = ""  # of the remote; a field of its own, since format 1 compares remotes without it

    @property
    def address(self) -> str:
        return self.remote.replace("/", f":{self.port}/", 1) if self.port else self.remote


def of_all(db: Store) -> dict[int, Origin]:
    return {row["id"]: _of(db, row) for row in db.execute("SELECT * FROM projects").fetchall()}


def locate(db: Store, origin: Origin) -> int:
    """By remote, whatever the paths; without one, by first commit, or else by folder."""
    if not origin.folder:
        return by_name(db, origin.name)
    folder = os.path.expanduser(origin.folder)
    folder = paths.real(folder if paths.is_windows(folder) else os.path.join("/", folder))
    with db.writing():
        project = _by_remote(db, origin) or _in_folder(db, origin, folder)
        project = project or _by_first_commit(db, origin) or _create(db, origin, folder)
        if origin.remote and not projects.remote(db, project):
            projects.set_remote(db, project, origin.address)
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
            projects.add_alias(db, project, f"name:{name.lower()}")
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
    remote, port = split_port(row["remote"])
    return Origin(row["name"], _from_home(row["folder"]), remote, row["first_commit"], port)


def _by_remote(db: Store, origin: Origin) -> int:
    """The project that has that remote here, or else the one that once had it."""
    former = projects.by_alias(db, f"remote:{origin.address}")
    return next(iter(projects.with_remote(db, origin.address)), former)


def _in_folder(db: Store, origin: Origin, folder: str) -> int:
    if not os.path.isdir(folder):
        return 0 if origin.remote or origin.first_commit else projects.by_alias(db, folder)
    here = Checkout(folder)
    if origin.remote and here.remote:
        is_same = is_same_remote(origin.address, here.upstream())
    else:
        is_same = origin.first_commit in ("", identity.first_commit_of(here))
    return identity.register(db, here) if is_same else 0


def _by_first_commit(db: Store, origin: Origin) -> int:
    """Two remotes with one first commit are forks, or began from one template."""
    sql = "SELECT id FROM projects WHERE first_commit = ? AND first_commit != ''"
    alike = [row[0] for row in db.execute(sql, (origin.first_commit,))]
    return next((one for one in alike if not (origin.remote and projects.remote(db, one))), 0)


def _create(db: Store, origin: Origin, folder: str) -> int:
    is_taken = os.path.exists(folder) or projects.by_alias(db, folder)
    place = NOWHERE + folder if is_taken else folder
    project = projects.create(db, origin.address or folder, origin.name, place)
    db.execute("UPDATE projects SET first_commit = ? WHERE id = ?", (origin.first_commit, project))
    if not (origin.remote or origin.first_commit):
        projects.add_alias(db, project, place)
    return project


def _from_home(folder: str) -> str:
    home, folder = paths.user_home(), folder.removeprefix(NOWHERE)
    return "~" + folder.removeprefix(home) if paths.is_inside(folder, home) else folder
