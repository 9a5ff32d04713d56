"""Bringing the mirrors beyond this machine up to date: the git remote, and Mem0."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hitherto import clock, config, log
from hitherto.api import access
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.memories import erasing
from hitherto.mirrors.mem0 import mirror
from hitherto.mirrors.mem0.backend import Unavailable
from hitherto.mirrors.vault import publishing
from hitherto.model import Progress, silently
from hitherto.redact import redact
from hitherto.store import Store, state
from hitherto.store import db as store
from hitherto.system import files, locks, paths


@dataclass
class Synced:
    """How it went with one mirror."""

    name: str  # "git" or "mem0"
    target: str
    sent: int = 0
    received: int = 0
    removed: int = 0
    error: str = ""
    problems: list[str] = field(default_factory=list)


def sync(remote: str | None = None, progress: Progress = silently) -> list[Synced]:
    """Update every mirror. A new remote that works is saved in config.toml."""
    settings = config.load()
    url = settings.sync_remote if remote is None else _absolute(remote)
    with access.changing() as db:
        done = [_with_git(db, settings, url)] if url else []
        if url != settings.sync_remote:
            if done[0].error:
                state.put(db, "error", "", of="git")  # it is not about the remote in use
                raise HithertoError(done[0].error)
            files.write(Path(paths.config()), config.edited({"sync_remote": url}).encode())
        return done + ([with_mem0(db, settings, progress)] if settings.mem0.backend else [])


def fill_mem0(progress: Progress) -> Synced:
    with access.opened() as db:
        return with_mem0(db, config.load(), progress)


def overnight(db: Store, settings: Config) -> bool:
    """Update the mirrors and return whether all went well. `status` reports any failure."""
    done = [_with_git(db, settings, settings.sync_remote)] if settings.sync_remote else []
    if settings.mem0.backend and not mirror.is_resting(db):
        done.append(with_mem0(db, settings))
    return not any(one.error for one in done)


def with_mem0(
    db: Store, settings: Config, progress: Progress = silently, *, send: bool = True
) -> Synced:
    counts, done = mirror.Counts(), Synced("mem0", settings.mem0.backend)
    publishing.publish(db, settings)  # for the digests
    with _noted(db, done):
        try:
            mirror.update(db, settings, counts, progress, send=send)
        except Unavailable as error:
            raise HithertoError(f"Mem0 is not up to date, but nothing is lost: {error}.") from None
    done.sent, done.removed = counts.sent, counts.removed
    return done


def _with_git(db: Store, settings: Config, url: str) -> Synced:
    from hitherto.mirrors.sync import exchange  # pydantic is slow to import

    done = Synced("git", redact(url))
    with _noted(db, done), locks.held("sync", store.PATIENCE) as locked:
        if not locked:
            raise HithertoError("Another sync is running. Try again when it is done.")
        try:
            vars(done).update(vars(exchange.run(db, settings, url)))
        finally:
            publishing.publish(db, settings)
            erasing.remove_traces(db)
    return done


@contextmanager
def _noted(db: Store, done: Synced) -> Iterator[None]:
    """Record a mirror's success or failure, so that a failure does not stop the other mirror."""
    try:
        yield
        state.put(db, "synced", clock.now(), of=done.name)
    except (HithertoError, OSError) as error:
        log.error(f"syncing with {done.name} failed", error)
        done.error = redact(str(error))
    state.put(db, "error", done.error, of=done.name)


def _absolute(remote: str) -> str:
    if not remote.strip() or remote.startswith("-") or not remote.isprintable():
        raise HithertoError(f"{remote[:80]!r} is not a git remote. Give its address or its path.")
    is_path = ":" not in remote.partition("/")[0]
    return os.path.abspath(os.path.expanduser(remote)) if is_path else remote
