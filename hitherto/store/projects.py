"""Rows of projects, and of the folders and remotes that they are known by."""

import os

from hitherto.store import meta
from hitherto.store.db import Store
from hitherto.system.checkout import Checkout, is_same_remote, split_port

NOWHERE = "/nonexistent"  # the parent of a project's folder while it is not checked out here


def find(db: Store, checkout: Checkout) -> int:
    """The project of a folder that is known and unchanged, or 0. Runs no git, writes nothing."""
    if not os.path.isdir(checkout.folder) and (known := by_alias(db, checkout.folder)):
        return known  # a removed worktree or clone
    sql = "SELECT project_id FROM aliases WHERE alias = ? AND stamp = ?"
    return db.number(sql, checkout.main, checkout.stamp)


def create(db: Store, identity: str, title: str, folder: str) -> int:
    import hashlib

    digest = hashlib.sha256(os.fsencode(identity))
    while db.number("SELECT 1 FROM projects WHERE key = ?", digest.hexdigest()[:8]):
        digest.update(b"+")
    sql = "INSERT INTO projects (key, name, folder) VALUES (?, ?, ?) RETURNING id"
    return db.number(sql, digest.hexdigest()[:8], title, folder)


def title_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".git") or path


def folder(db: Store, project: int) -> str:
    return db.text("SELECT folder FROM projects WHERE id = ?", project)


def name(db: Store, project: int) -> str:
    return db.text("SELECT name FROM projects WHERE id = ?", project)


def remote(db: Store, project: int) -> str:
    return db.text("SELECT remote FROM projects WHERE id = ?", project)


def key(db: Store, project: int) -> str:
    return db.text("SELECT key FROM projects WHERE id = ?", project)


def revision(db: Store, project: int) -> int:
    return db.number("SELECT revision FROM projects WHERE id = ?", project)


def keys(db: Store, project: int) -> list[str]:
    """Its key and those of the projects that it came from, whose pauses and purges it keeps."""
    return db.text("SELECT key || ' ' || former_keys FROM projects WHERE id = ?", project).split()


def holds_anything(db: Store, project: int) -> bool:
    sql = """
        SELECT EXISTS (SELECT 1 FROM sessions WHERE project_id = ?1)
            OR EXISTS (SELECT 1 FROM memories WHERE project_id = ?1)
    """
    return bool(db.number(sql, project))


def delete_if_empty(db: Store, project: int) -> None:
    if holds_anything(db, project):
        return
    for table in ("events", "greetings", "aliases"):
        db.execute(f"DELETE FROM {table} WHERE project_id = ?", (project,))
    db.execute("DELETE FROM projects WHERE id = ?", (project,))


def mark_stale(db: Store, project: int | None) -> None:
    """Have a project's views rendered again; with None, everybody's."""
    db.execute("UPDATE projects SET stale = 1 WHERE id = ifnull(?, id)", (project,))
    if project is None:
        meta.put(db, "stale", "1")  # the global ones


def mark_changed(db: Store, project: int) -> None:
    """Its sessions have changed, so the agents must look again too."""
    db.execute("UPDATE projects SET stale = 1, revision = revision + 1 WHERE id = ?", (project,))


def by_alias(db: Store, alias: str) -> int:
    return db.number("SELECT project_id FROM aliases WHERE alias = ?", alias)


def add_alias(db: Store, project: int, alias: str) -> None:
    db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?, '')", (alias, project))


def clones(db: Store, project: int) -> list[Checkout]:
    """Its main work trees that are still there, and have not been made anew."""
    sql = (
        "SELECT alias, stamp FROM aliases WHERE project_id = ? AND alias GLOB '/*' AND stamp != ''"
    )
    known = [(Checkout(alias), stamp) for alias, stamp in db.execute(sql, (project,)).fetchall()]
    return [c for c, stamp in known if c.main == c.folder and stamp.startswith(f"{c.made} ")]


def with_remote(db: Store, address: str) -> list[int]:
    """The projects whose remote that is now, the oldest first."""
    sql = "SELECT id, remote FROM projects WHERE remote != '' ORDER BY remote != ?, id"
    return [project for project, own in db.execute(sql, (address,)) if is_same_remote(own, address)]


def set_remote(db: Store, project: int, address: str) -> None:
    """An address without a port does not replace the same one with its port."""
    if split_port(remote(db, project))[0] != address:
        db.execute("UPDATE projects SET remote = ? WHERE id = ?", (address, project))
    if address:  # for another machine, where it may go on having that remote
        db.execute("REPLACE INTO aliases VALUES (?, ?, '')", (f"remote:{address}", project))
