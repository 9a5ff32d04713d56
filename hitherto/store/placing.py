"""Merging and splitting projects at the user's word, which outweighs every guess of identity.

Each folder that was moved gets an alias that `projects.placed` looks at first. Each step is also
listed, so that a repair can take it again in a store from before it.
"""

import json
import os

from hitherto.store import episodes, identity, projects, regrouping, sessions, state
from hitherto.store.db import Store
from hitherto.store.projects import PLACED
from hitherto.system import paths
from hitherto.system.checkout import Checkout, is_same_remote

Step = list[str]  # the folders of a merge's source and target, or the one that was split off


def merge(db: Store, source: int, target: int) -> None:
    old, new = projects.get(db, source), projects.get(db, target)
    _note(db, [old.folder, new.folder])
    if source == target:
        return
    for place in map(Checkout, folders(db, source)):
        if place.folder == place.main and projects.find(db, place) == source:
            _pin(db, place, source)
    if old.remote and not is_same_remote(old.remote, new.remote):
        _pin_remote(db, old.remote, source)
    if old.first_commit != new.first_commit:  # so the target will not read these commits itself
        for log in sessions.find(db, source, client=sessions.LOG):
            episodes.move(db, log.id, target)
    sql = """
        UPDATE sessions SET name = name || '-' || ?3 WHERE project_id = ?1
            AND (name, client) IN (SELECT name, client FROM sessions WHERE project_id = ?2)
    """
    db.run(sql, source, target, old.key)  # the names in plain files recur
    regrouping.move(db, source, target, None)


def split(db: Store, source: int, place: Checkout) -> int:
    """Part a work tree from the project's other folders, and return the project that it is in.

    The folder after which the project is named keeps it. If that is split off, the others leave.
    """
    _note(db, [place.top])
    old = projects.get(db, source)
    own, others = divide(db, source, place)
    rest = sorted(map(Checkout, others), key=lambda one: (not one.in_git, one.top != one.main))
    is_namesake = [projects.title_of(one.top) == old.name for one in (place, *rest)]
    stays = bool(rest) and is_namesake[0] and not any(is_namesake[1:])
    leaving, staying = (rest, [place]) if stays else ([place], rest)
    seat = leaving[0]  # the new project's own folder
    kept_remotes = {one.remote for one in staying}
    title, began = projects.title_of(seat.top), identity.first_commit_of(seat)
    target = projects.create(db, PLACED + seat.top, title, seat.top, began)
    regrouping.move(db, source, target, others if stays else own)
    for one in leaving:
        _pin(db, one, target)
        if one.remote and (stays or one.remote not in kept_remotes):  # for its later clones
            _pin_remote(db, one.remote, target)
    if stays:
        _pin(db, place, source)
    if staying and (old.folder in own) != stays:
        projects.set_folder(db, source, staying[0].top)
    if seat.remote not in kept_remotes and not is_same_remote(seat.remote, old.remote):
        projects.set_remote(db, target, seat.remote)
    for log in sessions.find(db, source, client=sessions.LOG):
        if log.name != f"git-{old.key}" and (log.folder in own) != stays:  # it came with a merge
            episodes.delete_session(db, log.id)
    return source if stays else target


def folders(db: Store, project: int) -> list[str]:
    """The folders that the project's sessions have worked in, or that it is known by."""
    sql = f"""
        SELECT alias FROM aliases WHERE project_id = ?1 AND {projects.IS_FOLDER}
        UNION SELECT folder FROM sessions WHERE project_id = ?1 AND folder != '' AND machine = ''
    """
    return db.column(sql, project)


def divide(db: Store, project: int, place: Checkout) -> tuple[list[str], list[str]]:
    """The project's folders that go with a work tree, such as its worktrees, and the others."""

    def goes_along(other: Checkout) -> bool:
        was_inside = not os.path.isdir(other.folder) and paths.is_inside(other.folder, place.top)
        return place.top in (other.top, other.main) or was_inside

    known = folders(db, project)
    own = [folder for folder in known if goes_along(Checkout(folder))]
    if place.top == place.main:
        own += regrouping.folders_of(db, project, [place])
    return own, [folder for folder in known if folder not in own]


def owner(db: Store, place: Checkout) -> int:
    """The folder's project or, if it has none, the one that holds its imported sessions."""
    known = identity.identify(db, place, identity.first_commit_of(place))
    return known or db.number("SELECT project_id FROM sessions WHERE folder = ?", place.top)


def steps(db: Store) -> list[Step]:
    return list(json.loads(state.get(db, "placings") or "[]"))


def catch_up(db: Store, taken: list[Step]) -> None:
    """Repeat the merges and splits that this store has not seen."""
    for step in taken[len(steps(db)) :]:
        places = list(map(Checkout, step))
        with db.writing():
            source, *target = (owner(db, at) or identity.register(db, at) for at in places)
            if target:
                merge(db, source, target[0])
            else:
                split(db, source, places[0])


def _pin(db: Store, place: Checkout, project: int) -> None:
    stamp = place.stamp if os.path.isdir(place.folder) else "gone"
    db.insert("aliases", "REPLACE", alias=PLACED + place.top, project_id=project, stamp=stamp)
    projects.add_alias(db, project, place.top)


def _pin_remote(db: Store, remote: str, project: int) -> None:
    db.insert("aliases", "REPLACE", alias=f"{PLACED}remote:{remote}", project_id=project, stamp="")


def _note(db: Store, step: Step) -> None:
    state.put(db, "placings", json.dumps([*steps(db), step]))
    state.put(db, "safekeeping_due", "1")
