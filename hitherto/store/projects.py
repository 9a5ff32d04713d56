"""Which project a folder belongs to."""

import os

from hitherto.store import meta
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store


def find(db: Store, checkout: Checkout) -> int:
    """The project of a folder that is known and unchanged, or 0. Runs no git, writes nothing."""
    if not os.path.isdir(checkout.folder) and (known := by_alias(db, checkout.folder)):
        return known  # a removed worktree or clone
    sql = "SELECT project_id FROM aliases WHERE alias = ? AND stamp = ?"
    return db.number(sql, checkout.main, checkout.stamp)


def identify(db: Store, checkout: Checkout) -> int:
    """The folder's project, or 0. Also recognises a second clone, a move and a new remote."""
    return find(db, checkout) or _recognise(db, checkout, first_commit_of(checkout))


def register(db: Store, checkout: Checkout) -> int:
    """The folder's project, created if it is new, with all the folder's aliases recorded."""
    project = find(db, checkout)
    if project and not os.path.isdir(checkout.folder):
        return project
    known = db.text("SELECT first_commit FROM projects WHERE id = ?", project)
    first_commit = known or first_commit_of(checkout)
    if project and known == first_commit and by_alias(db, checkout.folder) == project:
        return project
    aliases = {checkout.folder, checkout.top, checkout.main}
    if checkout.remote:
        aliases.add(f"remote:{checkout.remote}")
    with db.writing():
        project = (
            find(db, checkout)
            or _recognise(db, checkout, first_commit)
            or create(db, checkout.remote or checkout.main, _title(checkout.main), checkout.main)
        )
        rows = [(alias, project, checkout.stamp) for alias in aliases]
        db.executemany("REPLACE INTO aliases VALUES (?, ?, ?)", rows)
        db.execute("DELETE FROM aliases WHERE project_id = ? AND alias GLOB 'name:*'", (project,))
        sql = "UPDATE projects SET folder = ?, first_commit = ? WHERE id = ?"
        db.execute(sql, (checkout.main, first_commit, project))
    return project


def create(db: Store, identity: str, title: str, folder: str) -> int:
    import hashlib

    digest = hashlib.sha256(os.fsencode(identity))
    while db.number("SELECT 1 FROM projects WHERE key = ?", digest.hexdigest()[:8]):
        digest.update(b"+")
    sql = "INSERT INTO projects (key, name, folder) VALUES (?, ?, ?) RETURNING id"
    return db.number(sql, digest.hexdigest()[:8], title, folder)


def folder(db: Store, project: int) -> str:
    return db.text("SELECT folder FROM projects WHERE id = ?", project)


def name(db: Store, project: int) -> str:
    return db.text("SELECT name FROM projects WHERE id = ?", project)


def key(db: Store, project: int) -> str:
    return db.text("SELECT key FROM projects WHERE id = ?", project)


def mark_stale(db: Store, project: int | None) -> None:
    """Have a project's views rendered again; with None, everybody's."""
    db.execute("UPDATE projects SET stale = 1 WHERE id = ifnull(?, id)", (project,))
    if project is None:
        meta.put(db, "stale", "1")  # the global ones


def by_alias(db: Store, alias: str) -> int:
    return db.number("SELECT project_id FROM aliases WHERE alias = ?", alias)


def _recognise(db: Store, checkout: Checkout, first_commit: str) -> int:
    here = by_alias(db, checkout.main)
    before = db.text("SELECT first_commit FROM projects WHERE id = ?", here)
    same_remote = here == by_alias(db, f"remote:{checkout.remote}")  # a shallow clone, say
    if checkout.in_git and before and before != first_commit and not same_remote:
        here = 0  # another repository has taken the folder
    sql = """
        SELECT EXISTS (SELECT 1 FROM sessions WHERE project_id = ?)
            OR EXISTS (SELECT 1 FROM memories WHERE project_id = ?)
    """
    if db.number(sql, here, here):
        return here
    named = by_alias(db, f"name:{_title(checkout.main).lower()}")  # see origins.by_name
    return _by_remote(db, checkout.remote) or here or _moved(db, first_commit) or named


def _by_remote(db: Store, remote: str) -> int:
    source = Checkout(remote) if remote.startswith("/") else None  # a clone of a local clone
    if source and (project := find(db, source) or by_alias(db, f"remote:{source.remote}")):
        return project
    project = by_alias(db, f"remote:{remote}")
    folders = db.column("SELECT alias FROM aliases WHERE project_id = ?", project)
    remotes = {Checkout(folder).remote for folder in folders if os.path.isdir(folder)} - {""}
    # A project that has left a remote may only have begun from it, as from a template.
    return project if remote in remotes or not remotes else 0


def _moved(db: Store, first_commit: str) -> int:
    sql = "SELECT id, folder FROM projects WHERE first_commit = ? AND first_commit != ''"
    rows = db.execute(sql, (first_commit,)).fetchall()
    return next((project for project, folder in rows if not os.path.isdir(folder)), 0)


def _title(path: str) -> str:
    return os.path.basename(path).removesuffix(".git") or path


def first_commit_of(checkout: Checkout) -> str:
    if not checkout.in_git:
        return ""
    import subprocess

    command = ["git", "-C", checkout.top, "rev-list", "--max-parents=0", "--first-parent", "HEAD"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=1).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return "unknown " + checkout.main  # equal to no other, and not worth asking again
