"""Getting at the store, and at the project and session that a call comes from."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import NamedTuple

from hitherto import clients, config, log, worker
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.mirrors.team import following
from hitherto.mirrors.vault import publishing
from hitherto.model import REF, UNKNOWN_SESSION, Origin
from hitherto.privacy import policy
from hitherto.privacy.policy import Policy
from hitherto.store import Store, episodes, identity, memories, projects, team
from hitherto.store import db as store
from hitherto.system import paths
from hitherto.system.checkout import Checkout
from hitherto.text import encodable

Folder = str | os.PathLike[str] | int | None  # only our own surfaces pass a project's id
WORKER_PATIENCE = 5.0
NO_PROJECT = (1 << 31) - 1
_shared: ContextVar[Store | None] = ContextVar("shared", default=None)


class Caller(NamedTuple):
    author: str = "user"
    session: str | None = None
    origin: Origin = "user"


def caller() -> Caller:
    """Who is calling: a client's model if the environment shows a client, else the user."""
    for client in clients.every():
        if session := os.environ.get(client.session_variable):
            return Caller(client.name, session, "model")
    named = (one.name for one in clients.every() if os.environ.get(one.own_variable))
    return next((Caller(name, UNKNOWN_SESSION, "model") for name in named), Caller())


def leave_session() -> None:
    """From here on a person is acting, even if a client started this process."""
    for client in clients.every():
        os.environ.pop(client.session_variable, None)
        os.environ.pop(client.own_variable, None)


@contextmanager
def connected() -> Iterator[Store]:
    """Open the store, unless memory is off. Every verb that tells or changes memory starts here."""
    policy.refuse_if_off()
    with _connection() as db:
        yield db


@contextmanager
def opened() -> Iterator[Store]:
    """Open the store and catch up with the backlog and the vault, unless memory is off."""
    policy.refuse_if_off()
    with maintained() as db:
        yield db


@contextmanager
def maintained() -> Iterator[Store]:
    """Open the store and catch up, even under HITHERTO_OFF. For upkeep that shows no contents."""
    with _connection() as db:
        if not _shared.get():
            with db.hurrying():  # somebody else's long write must not hold up a reader
                worker.catch_up(db, WORKER_PATIENCE)
        yield db


@contextmanager
def sharing(db: Store) -> Iterator[None]:
    """Have the verbs called inside use this connection. Catching up is left to its opener."""
    token = _shared.set(db)
    try:
        yield
    finally:
        _shared.reset(token)


@contextmanager
def _connection() -> Iterator[Store]:
    shared = _shared.get()
    try:
        with nullcontext(shared) if shared else store.connect() as db:
            yield db
    except sqlite3.DatabaseError as error:
        raise HithertoError(store.explain(error)) from error


@contextmanager
def changing() -> Iterator[Store]:
    """Open the store for a change, and afterwards update the vault and the views."""
    if shared := _shared.get():
        yield shared
        return
    with connected() as db:
        worker.drain(db)
        yield db
        try:
            publishing.publish(db, config.load())
        except OSError as error:  # the change itself has landed, and the worker will try again
            log.set_failure("writing the vault failed", error)


def policy_of(db: Store) -> Policy:
    return Policy(db, config.load().excluded_folders)


def checkout(db: Store, project: Folder) -> Checkout:
    """The checkout of a project's folder. A folder that is gone is accepted if it is known."""
    if isinstance(project, int):
        return Checkout(projects.get(db, project).folder)
    found = Checkout(os.path.expanduser(project or os.getcwd()))
    is_known = projects.by_alias(db, found.folder)
    if not is_known and not os.path.isdir(found.folder):
        raise HithertoError(f"{project} is not a folder. Name the folder of a project.")
    return found


def project_id(db: Store, project: Folder) -> int:
    """A folder's project, for reading. An unknown one gets an id that matches nothing."""
    if isinstance(project, int):
        return project
    place = checkout(db, project)
    if found := projects.find(db, place):
        return found
    found = identity.identify(db, place, identity.first_commit_of(place))
    with suppress(sqlite3.OperationalError, HithertoError), db.hurrying():
        found = found and policy_of(db).register(place)  # a new remote may make it another
    return found or NO_PROJECT


def team_notes(db: Store, project: Folder) -> list[str]:
    """The refs of the team's notes in a folder's work tree, which are read now if need be."""
    place, policy = checkout(db, project), policy_of(db)
    with suppress(sqlite3.OperationalError), db.hurrying():
        following.follow(db, policy, place)
    return team.present(db, place, projects.find(db, place))


def project_ids(db: Store, project: Folder, all_projects: bool) -> list[int]:
    """That project, or all that are not excluded, the most recently active first."""
    if not all_projects:
        return [project_id(db, project)]
    excluded = policy_of(db).excluded_projects()
    return [one.id for one in projects.by_activity(db) if one.id not in excluded]


def relative(db: Store, file: str, project: Folder) -> str:
    """A file's path from the top of the work tree. A bare name stays bare, to match anywhere."""
    place = checkout(db, project)
    file = drafts.label("file", file) if not file.isprintable() else file
    full = paths.real(os.path.join(place.folder, os.path.expanduser(file)))
    file = file.replace(os.sep, "/")
    is_placed = paths.is_full(file) or file.startswith(("~", "./", "..")) or os.path.exists(full)
    name = (
        paths.between(place.top, full) if is_placed and paths.is_inside(full, place.top) else file
    )
    return "" if name == "." else name.rstrip("/")


def resolve(db: Store, name: str, project: Folder) -> str:
    """The ref that a ref or a key stands for. The project's key comes before the global one."""
    if ref := find_ref(db, name, project):
        return ref
    raise HithertoError(f"Nothing has the ref or key {name[:80]!r}. `recall` and `list` show them.")


def find_ref(db: Store, name: str, project: Folder) -> str:
    name = " ".join(encodable(name).split())
    ref = name.strip("[]").lower()
    if REF.fullmatch(ref) and (memories.by_ref(db, ref) or episodes.by_ref(db, ref)):
        return ref
    for scope in (project_id(db, project), None):
        if memory := memories.by_key(db, scope, name):
            return memory.ref
    return ""
