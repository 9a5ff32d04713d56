"""Which project a folder belongs to, and whether that project is paused."""

import os

from hitherto import clock
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store


def find(db: Store, checkout: Checkout) -> int:
    """The project that the aliases plainly name, or 0. Runs no git and writes nothing."""
    if not os.path.isdir(checkout.folder) and (known := _by_alias(db, checkout.folder)):
        return known  # a removed worktree or clone
    if checkout.remote:
        return _by_remote(db, checkout.remote)
    return _by_alias(db, checkout.main)


def identify(db: Store, checkout: Checkout) -> int:
    """The folder's project, or 0. Also recognises a repository that moved or changed remote."""
    return find(db, checkout) or _recognise(db, checkout, _first_commit(checkout))


def register(db: Store, checkout: Checkout) -> int:
    """The folder's project, created if it is new, with all the folder's aliases recorded."""
    project = find(db, checkout)
    if project and not os.path.isdir(checkout.folder):
        return project
    aliases = {checkout.folder, checkout.top, checkout.main}
    if checkout.remote:
        aliases.add(f"remote:{checkout.remote}")
    known = db.column("SELECT first_commit FROM projects WHERE id = ?", project)
    first_commit = "".join(known) or _first_commit(checkout)
    if known == [first_commit] and all(_by_alias(db, alias) == project for alias in aliases):
        return project
    with db.writing():
        project = (
            find(db, checkout) or _recognise(db, checkout, first_commit) or _create(db, checkout)
        )
        db.executemany("REPLACE INTO aliases VALUES (?, ?)", [(a, project) for a in aliases])
        db.execute(
            "UPDATE projects SET folder = ?, first_commit = ? WHERE id = ?",
            (checkout.main, first_commit, project),
        )
    return project


def name(db: Store, project: int) -> str:
    return db.column("SELECT name FROM projects WHERE id = ?", project)[0]


def mark_stale(db: Store, project: int) -> None:
    db.execute("UPDATE projects SET stale = 1 WHERE id = ?", (project,))


def is_paused(db: Store, project: int) -> bool:
    return bool(db.number("SELECT 1 FROM pauses WHERE project_id = ? AND until IS NULL", project))


def set_paused(db: Store, project: int, paused: bool) -> None:
    with db.writing():
        if not paused:
            sql = "UPDATE pauses SET until = ? WHERE project_id = ? AND until IS NULL"
            db.execute(sql, (clock.now(), project))
        elif not is_paused(db, project):
            db.execute("INSERT INTO pauses VALUES (?, ?, NULL)", (project, clock.now()))


def pauses(db: Store, project: int) -> list[tuple[str, str]]:
    rows = db.execute("SELECT since, until FROM pauses WHERE project_id = ?", (project,))
    return [(since, until or clock.NEVER) for since, until in rows]


def _by_alias(db: Store, alias: str) -> int:
    return db.number("SELECT project_id FROM aliases WHERE alias = ?", alias)


def _by_remote(db: Store, remote: str) -> int:
    known = _by_alias(db, f"remote:{remote}")
    if known or not remote.startswith("/"):
        return known
    source = Checkout(remote)  # a clone of another clone on this machine
    return _by_alias(db, f"remote:{source.remote}" if source.remote else remote)


def _recognise(db: Store, checkout: Checkout, first_commit: str) -> int:
    """The project that had this folder, or lost its own, unless their histories differ."""
    had_folder = _by_alias(db, checkout.main)
    for row in db.execute("SELECT * FROM projects ORDER BY id != ?", (had_folder,)).fetchall():
        same_history = first_commit and row["first_commit"] == first_commit
        if row["id"] == had_folder:
            if same_history or not (first_commit and row["first_commit"]):
                return had_folder
        elif same_history and not os.path.isdir(row["folder"]):
            return int(row["id"])
    return 0


def _create(db: Store, checkout: Checkout) -> int:
    import hashlib

    key = hashlib.sha256(os.fsencode(checkout.remote or checkout.main)).hexdigest()[:8]
    title = os.path.basename(checkout.main).removesuffix(".git") or checkout.main
    sql = """
        INSERT INTO projects (key, name, folder) VALUES (?, ?, ?)
        ON CONFLICT (key) DO UPDATE SET folder = excluded.folder RETURNING id
    """
    return int(db.execute(sql, (key, title, checkout.main)).fetchall()[0][0])


def _first_commit(checkout: Checkout) -> str:
    if not checkout.in_git:
        return ""
    import subprocess

    command = ["git", "-C", checkout.top, "rev-list", "--max-parents=0", "--first-parent", "HEAD"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=1).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return "unknown " + checkout.main  # equal to no other, and not worth asking again
