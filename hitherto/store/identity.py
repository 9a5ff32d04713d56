"""Which project a folder belongs to, when it is new or has changed."""

import os

from hitherto.store import projects
from hitherto.store.db import Store
from hitherto.system import paths
from hitherto.system.checkout import Checkout, birth, is_same_remote


def identify(db: Store, checkout: Checkout, first_commit: str = "") -> int:
    """The folder's project, or 0. Also recognises a second clone, a move and a new remote."""
    if checkout.remote and not checkout.in_git:
        return projects.placed(db, checkout) or _of_removed(db, checkout)
    if project := projects.find(db, checkout):
        return project
    here = projects.by_alias(db, checkout.main)
    if here and not _is_same_repository(db, here, checkout, first_commit):
        here = 0
    if projects.holds_anything(db, here):
        return here
    named = f"name:{projects.title_of(checkout.main).lower()}"  # see projects.create_by_name
    return (
        _by_remote(db, checkout)
        or here
        or _moved(db, checkout, first_commit)
        or projects.by_alias(db, named)
    )


def register(db: Store, checkout: Checkout) -> int:
    """The folder's project, created if it is new, with all the folder's aliases recorded."""
    from hitherto.store import regrouping

    if project := projects.placed(db, checkout):
        for folder in {checkout.folder, checkout.top}:
            if not projects.by_alias(db, folder):
                projects.add_alias(db, project, folder)
        return project
    if checkout.remote and not checkout.in_git:
        return _register_removed(db, checkout)
    project = projects.find(db, checkout)
    if project and not os.path.isdir(checkout.folder):
        return project
    known = projects.get(db, project).first_commit
    first_commit, aliases = known or first_commit_of(checkout), _aliases(checkout)
    is_complete = all(projects.by_alias(db, alias) == project for alias in aliases)
    if project and known == first_commit and is_complete:
        return project
    title = projects.title_of(checkout.main)
    with db.writing():
        if not (project := identify(db, checkout, first_commit)):
            project = projects.create(db, checkout.remote or checkout.main, title, checkout.main)
        regrouping.join_submodule(db, checkout, project)
        for alias in aliases:
            db.insert("aliases", "REPLACE", alias=alias, project_id=project, stamp=checkout.stamp)
        db.execute("DELETE FROM aliases WHERE project_id = ? AND alias GLOB 'name:*'", (project,))
        regrouping.by_remote(db, project)
        project = projects.by_alias(db, checkout.main)
        db.update("projects", "id = ?", project, folder=checkout.main, first_commit=first_commit)
    return project


def _of_removed(db: Store, checkout: Checkout) -> int:
    """The project of a folder that is gone, whose remote a transcript gave; or 0."""
    known = projects.by_alias(db, checkout.folder)
    if projects.clones(db, known) or not (other := _by_remote(db, checkout)):
        return known
    # A repository that has only changed its owner keeps the folder's sessions together.
    before, after = map(projects.title_of, (projects.get(db, known).remote, checkout.remote))
    return known if before == after and not projects.clones(db, other) else other


def _register_removed(db: Store, checkout: Checkout) -> int:
    """Register a folder that is gone, with what sessions that gave no remote stored of it."""
    from hitherto.store import regrouping

    with db.writing():
        title, former = projects.title_of(checkout.main), projects.by_alias(db, checkout.folder)
        if not (project := _of_removed(db, checkout)):
            project = projects.create(db, checkout.remote, title, checkout.main)
        if former not in (0, project) and not projects.get(db, former).remote:
            regrouping.move(db, former, project, None)
        projects.add_alias(db, project, checkout.folder)
        if not (projects.get(db, project).remote or projects.clones(db, project)):
            projects.set_remote(db, project, checkout.remote)
    return project


def first_commit_of(checkout: Checkout) -> str:
    from hitherto.system import git

    return git.first_commit(checkout.top) if checkout.in_git else ""


def _aliases(checkout: Checkout) -> set[str]:
    return {checkout.folder, checkout.top, checkout.main, _born(checkout)} - {""}


def _born(checkout: Checkout) -> str:
    born = birth(checkout.main)
    return born and f"born:{born} {checkout.made}"


def _is_same_repository(db: Store, project: int, checkout: Checkout, first_commit: str) -> bool:
    """Whether the folder holds the same repository as before, perhaps cloned again."""
    stamp = db.text("SELECT stamp FROM aliases WHERE alias = ?", checkout.main)
    made, _, remote = stamp.partition(" ")
    if not checkout.in_git or (made == checkout.made and made != "0"):
        return True
    if remote and made != "0":
        return is_same_remote(remote, checkout.remote)
    before = projects.get(db, project).first_commit
    return before in ("", first_commit) or is_same_remote(remote, checkout.remote)


def _by_remote(db: Store, checkout: Checkout) -> int:
    source = Checkout(checkout.remote) if paths.is_full(checkout.remote) else None
    if source and source.top == checkout.remote and (project := projects.find(db, source)):
        return project  # a clone of a local clone
    remote = checkout.upstream()
    for project in projects.with_remote(db, remote):
        # One that has left it since we last looked may only have begun from it, as from a template.
        remotes = [clone.upstream() for clone in projects.clones(db, project) if clone.remote]
        if not remotes or any(is_same_remote(remote, other) for other in remotes):
            return project
    return 0


def _moved(db: Store, checkout: Checkout, first_commit: str) -> int:
    """The project that has moved to this folder from one that is gone, or 0.

    The less sure the sign, the less may its remote differ.
    """
    sql = """
        SELECT id, folder, remote, max(alias = :born) AS is_renamed,
            max(stamp GLOB :made) AS is_copy, max(alias GLOB 'born:*') AS has_birth,
            max(stamp != '') AS was_here, first_commit = :first AND :first != '' AS began_alike
        FROM projects LEFT JOIN aliases ON id = project_id GROUP BY id
        HAVING is_renamed OR is_copy OR began_alike ORDER BY is_renamed DESC, is_copy DESC, id
    """
    is_exact = checkout.in_git and int(checkout.made) % 10**9  # archives round times to seconds
    made = f"{checkout.made} *" if is_exact else "never"
    for row in db.execute(sql, {"born": _born(checkout), "made": made, "first": first_commit}):
        is_it = row["is_renamed"] or (row["is_copy"] and not row["has_birth"])
        may_be = not row["remote"] or not (checkout.remote or row["was_here"])
        if (is_it or may_be) and not os.path.isdir(row["folder"]):
            return int(row["id"])
    return 0
