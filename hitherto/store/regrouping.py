"""Keeping one project for each remote, as clones get remotes of their own or come to share one."""

import json
import os
from collections import defaultdict
from itertools import chain, count

from hitherto.store import episodes, events, projects, sessions
from hitherto.store.db import Store
from hitherto.system import paths
from hitherto.system.checkout import Checkout, is_same_remote

AUTHOR = "capture"


def by_remote(db: Store, project: int) -> None:
    """Split a project whose clones have several remotes, or join it to another with its remote.

    The clones with most of its history keep the project. The others take their own share.
    """
    groups, before = _groups(db, project), projects.get(db, project).remote
    if not groups:
        return

    def weight(remote: str) -> tuple[int, bool]:
        folders = folders_of(db, project, groups[remote])
        size = len(_sessions(db, project, folders)) + len(_memories(db, project, folders))
        return size, remote == before

    kept = max(groups, key=weight)
    for remote, clones in groups.items():
        if remote != kept:
            target = _other_with(db, remote, project) or _create(db, remote, clones[0], project)
            move(db, project, target, folders_of(db, project, clones))
    if not any(clone.remote for clone in groups[kept]):
        return
    if not is_same_remote(kept, before) and (target := _other_with(db, kept, project)):
        move(db, project, target, None)
    else:
        projects.set_remote(db, project, kept)
    if len(groups) > 1:
        projects.set_folder(db, project, groups[kept][0].main)


def join_submodule(db: Store, checkout: Checkout, project: int) -> None:
    """Bring in what was stored of a submodule while it was a project of its own."""
    former = projects.by_alias(db, checkout.submodule)
    if former not in (0, project):
        has_other_clones = bool(projects.clones(db, former))
        move(db, former, project, folders_of(db, former, [checkout]) if has_other_clones else None)


def _groups(db: Store, project: int) -> dict[str, list[Checkout]]:
    """The project's clones by remote. A clone's local source has its own path for a remote."""
    groups = defaultdict[str, list[Checkout]](list)
    for clone in projects.clones(db, project):
        is_source = projects.by_alias(db, f"remote:{clone.main}") == project
        remote = clone.upstream() or (clone.main if is_source else "")
        is_on_disk = paths.is_full(remote)
        is_dangling = is_on_disk and not (os.path.isdir(remote) or os.path.isdir(f"{remote}.git"))
        if remote and not is_dangling and not projects.placed(db, clone):
            groups[next((r for r in groups if is_same_remote(r, remote)), remote)].append(clone)
    return groups


def _other_with(db: Store, remote: str, project: int) -> int:
    """Another project that has that remote, in a clone that is here or on another machine."""
    for other in projects.with_remote(db, remote):
        remotes = _groups(db, other) or [remote]
        if other != project and all(is_same_remote(remote, own) for own in remotes):
            return other
    return 0


def _create(db: Store, remote: str, clone: Checkout, source: int) -> int:
    began = projects.get(db, source).first_commit
    project = projects.create(db, remote, projects.title_of(clone.main), clone.main, began)
    projects.set_remote(db, project, remote if clone.remote else "")
    return project


def folders_of(db: Store, project: int, clones: list[Checkout]) -> list[str]:
    """The project's folders in these clones and in their worktrees, also in removed ones."""
    mains, made = {clone.main for clone in clones}, {clone.made for clone in clones} - {"", "0"}
    sql = f"SELECT alias, stamp FROM aliases WHERE project_id = ? AND {projects.IS_FOLDER}"
    return [
        folder
        for folder, stamp in db.run(sql, project).fetchall()
        if Checkout(folder).main in mains
        or (stamp.partition(" ")[0] in made and not os.path.isdir(folder))
    ]


def _sessions(db: Store, project: int, folders: list[str] | None) -> list[int]:
    """The ids of the project's sessions in the folders or, with None, in any."""
    return [s.id for s in sessions.find(db, project) if folders is None or s.folder in folders]


def _memories(db: Store, project: int, folders: list[str] | None) -> list[str]:
    """The refs of the memories written in the folders or in their sessions, except findings.

    An imported one was only read there, and its ref holds in its project alone.
    """
    sql = """
        SELECT ref FROM memories m WHERE project_id = ?1 AND origin != 'finding'
            AND (?2 = 'null' OR ifnull(iif(origin = 'import', NULL, nullif(folder, '')), (
                SELECT s.folder FROM links LEFT JOIN episodes e ON e.ref = target
                JOIN sessions s ON s.id = e.session_id OR s.name = substr(target, 9)
                WHERE source = m.ref AND relation = 'cites' ORDER BY s.started
            )) IN (SELECT value FROM json_each(?2)))
    """
    return db.column(sql, project, json.dumps(folders))


def _key_in(db: Store, target: int, source: int, key: str) -> str | None:
    """The key for a memory that moves. One that is taken becomes KEY@PROJECT until it returns."""
    if not key:
        return None
    marked = f"{key}@{projects.get(db, source).name}"
    choices = chain(
        [key.removesuffix(f"@{projects.get(db, target).name}") or key, key, marked],
        (f"{marked}-{number}" for number in count(2)),
    )
    sql = "SELECT 1 FROM memories WHERE key = ? AND project_id = ?"
    return next(one for one in choices if not db.number(sql, one, target))


def move(db: Store, source: int, target: int, folders: list[str] | None) -> None:
    """Move what belongs to some folders or, with None, everything."""
    for ref in _memories(db, source, folders):
        key = _key_in(db, target, source, db.text("SELECT key FROM memories WHERE ref = ?", ref))
        db.update("memories", "ref = ?", ref, project_id=target, key=key)
        events.add(db, target, "memory.revised", AUTHOR, ref)
    for session in _sessions(db, source, folders):
        episodes.move(db, session, target)
    sql = """
        UPDATE aliases SET project_id = ?1 WHERE project_id = ?2
            AND (?3 = 'null' OR alias IN (SELECT value FROM json_each(?3)))
    """
    db.execute(sql, (target, source, json.dumps(folders)))
    former = " ".join(
        dict.fromkeys(projects.get(db, target).keys[1:] + projects.get(db, source).keys)
    )
    db.update("projects", "id = ?", target, former_keys=former)
    if folders is None:
        gone = projects.NOWHERE + projects.get(db, source).folder
        db.update("projects", "id = ?", source, folder=gone, remote="", first_commit="")
        for log in sessions.find(db, source, client=sessions.LOG):  # the target reads that itself
            episodes.delete_session(db, log.id)
    for project in (source, target):
        projects.mark_changed(db, project)
        projects.mark_stale(db, project)
