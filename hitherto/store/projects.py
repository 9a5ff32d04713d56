"""Projects, and the folders and remotes that they are known by. Hooks import this too."""

import os

from hitherto.store import state
from hitherto.store.db import Record, Store
from hitherto.system import paths
from hitherto.system.checkout import Checkout, is_same_remote, split_port

NOWHERE = "/nonexistent"  # the parent of a project's folder while it is not checked out here
PLACED = "placed:"  # begins the alias of a folder or a remote that the user merged or split off
IS_FOLDER = r"(alias GLOB '[/\]*' OR alias GLOB '?:/*')"  # and not another kind of alias
FIRST_EPISODE = 1 << 32  # an episode's id is its project's times this, plus its place there


class Project(Record):
    TABLE = "projects"

    id: int
    key: str
    name: str
    folder: str
    remote: str
    first_commit: str
    former_keys: str
    revision: int
    stale: bool

    @property
    def keys(self) -> list[str]:
        """Its key and those of the projects that it came from, whose pauses and purges it keeps."""
        return f"{self.key} {self.former_keys}".split()


def get(db: Store, project: int | None) -> Project:
    """A project's record. For an unknown id, all its fields are empty."""
    blank = ", ".join(f"'' AS {column}" for column in Project.__annotations__)
    return db.first(Project, "id = ?", project) or Project(db.run(f"SELECT {blank}").fetchone())


def every(db: Store) -> list[Project]:
    return db.select(Project, "1 ORDER BY id")


def by_activity(db: Store) -> list[Project]:
    """The projects that hold anything, the most recently active first."""
    ended = "(SELECT max(ended) FROM sessions WHERE project_id = projects.id)"
    return [
        p for p in db.select(Project, f"1 ORDER BY {ended} DESC, name") if holds_anything(db, p.id)
    ]


def find(db: Store, checkout: Checkout) -> int:
    """The project of a folder that is known and unchanged, or 0. Runs no git, writes nothing."""
    if project := placed(db, checkout):
        return project
    if not os.path.isdir(checkout.folder) and (known := by_alias(db, checkout.folder)):
        return known  # a removed worktree or clone
    sql = "SELECT project_id FROM aliases WHERE alias = ? AND stamp = ?"
    return db.number(sql, checkout.main, checkout.stamp)


def placed(db: Store, checkout: Checkout) -> int:
    """The project that the user put the folder in, unless another repository is there now."""
    sql = "SELECT alias, project_id, stamp FROM aliases WHERE alias IN (?, ?, ?)"
    names = [PLACED + name for name in (checkout.top, checkout.main, f"remote:{checkout.remote}")]
    rows = {row[0]: row for row in db.run(sql, *names)}
    for _, project, stamp in (rows[name] for name in names if name in rows):
        made, _, remote = stamp.partition(" ")
        is_same = made in ("", checkout.made) or is_same_remote(remote, checkout.remote)
        if is_same or not checkout.in_git:
            return int(project)
    return 0


def id_range(project: int) -> tuple[int, int]:
    """The first and the last id that a project's episodes can have; for 0, anybody's."""
    end = (project + 1) * FIRST_EPISODE if project else 1 << 63
    return (project or 1) * FIRST_EPISODE, end - 1


def next_ids(db: Store, table: str, project: int, count: int) -> range:
    """The project's next free ids in a table whose rows are numbered by `id_range`."""
    first, last = id_range(project)
    sql = f"SELECT id FROM {table} WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1"
    start = (db.number(sql, first, last) or first) + 1
    return range(start, start + count)


def create(db: Store, identity: str, title: str, folder: str, first_commit: str = "") -> int:
    import hashlib

    digest = hashlib.sha256(os.fsencode(identity))
    while db.first(Project, "key = ?", key := digest.hexdigest()[:8]):
        digest.update(b"+")
    row = db.insert("projects", key=key, name=title, folder=folder, first_commit=first_commit)
    return row.lastrowid or 0


def create_by_name(db: Store, name: str) -> int:
    """A project of which only the name is known. The next folder of that name takes it."""
    project = create(db, f"name:{name}", name, f"{NOWHERE}/{name}")
    add_alias(db, project, f"name:{name.lower()}")
    return project


def set_key(db: Store, project: int, key: str) -> None:
    db.update("projects", "id = ?", project, key=key)


def set_folder(db: Store, project: int, folder: str) -> None:
    db.update("projects", "id = ?", project, folder=folder)


def title_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".git") or path


def holds_anything(db: Store, project: int) -> bool:
    sql = "SELECT 1 FROM {} WHERE project_id = ?"
    return any(db.number(sql.format(table), project) for table in ("sessions", "memories"))


def delete_if_empty(db: Store, project: int) -> None:
    if not holds_anything(db, project):
        for table in ("events", "greetings", "injections", "aliases"):
            db.run(f"DELETE FROM {table} WHERE project_id = ?", project)
        db.run("DELETE FROM projects WHERE id = ?", project)


def mark_stale(db: Store, project: int | None) -> None:
    """Have a project's views rendered again; with None, everybody's."""
    db.update("projects", "id = ifnull(?, id)", project, stale=True)
    if project is None:
        state.drop_every(db, "indexed")
        state.put(db, "stale", "1")  # the global ones
    else:
        state.put(db, "indexed", "", of=str(project))


def has_git_news(db: Store, project: int) -> bool:
    """Whether its repository has changed since git was last asked what became of its work."""
    folder = db.text("SELECT folder FROM projects WHERE id = ?", project)
    return bool(folder) and paths.git_stamp(folder) != state.get(db, "git_stamp", str(project))


def mark_rendered(db: Store, project: int) -> None:
    db.update("projects", "id = ?", project, stale=False)


def mark_changed(db: Store, project: int) -> None:
    """Note that a project's sessions changed, so that the views and the agents look again."""
    db.run("UPDATE projects SET stale = 1, revision = revision + 1 WHERE id = ?", project)


def by_alias(db: Store, alias: str) -> int:
    case = "NOCASE" if paths.is_windows(alias) else "BINARY"
    return db.number(f"SELECT project_id FROM aliases WHERE alias = ? COLLATE {case}", alias)


def add_alias(db: Store, project: int, alias: str) -> None:
    db.insert("aliases", "INSERT OR IGNORE", alias=alias, project_id=project, stamp="")


def clones(db: Store, project: int) -> list[Checkout]:
    """The project's main work trees that are still there, and have not been made anew."""
    sql = f"SELECT alias, stamp FROM aliases WHERE project_id = ? AND {IS_FOLDER} AND stamp != ''"
    known = [(Checkout(alias), stamp) for alias, stamp in db.run(sql, project).fetchall()]
    return [c for c, stamp in known if c.main == c.folder and stamp.startswith(f"{c.made} ")]


def with_remote(db: Store, address: str) -> list[int]:
    """The projects whose remote that is now, the oldest first."""
    found = db.select(Project, "remote != '' ORDER BY remote != ?, id", address)
    return [project.id for project in found if is_same_remote(project.remote, address)]


def set_remote(db: Store, project: int, address: str) -> None:
    """Record a project's remote. An address without a port does not replace itself with one."""
    if split_port(get(db, project).remote)[0] != address:
        db.update("projects", "id = ?", project, remote=address)
    if address:  # for another machine, where it may go on having that remote
        db.insert("aliases", "REPLACE", alias=f"remote:{address}", project_id=project, stamp="")
