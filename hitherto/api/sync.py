"""Bringing the mirrors beyond this machine up to date: the git remote, and Mem0."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hitherto import clock, config, jobs, log
from hitherto.api import access
from hitherto.config import Config
from hitherto.errors import HithertoError
from hitherto.memories import erasing
from hitherto.mirrors.mem0 import mirror
from hitherto.mirrors.mem0.backend import Unavailable
from hitherto.mirrors.sync import pacing
from hitherto.mirrors.sync import remote as git_remote
from hitherto.mirrors.vault import publishing
from hitherto.model import Progress, silently
from hitherto.privacy import policy
from hitherto.redact import redact
from hitherto.store import Store, state
from hitherto.system import files, locks, paths

WAIT = 600  # seconds that a sync in the background waits for the one before it
MORE = (
    "the request behind each piece of work, the passages that settled it, and the commands that "
    "cured an error"
)
OFFER = (
    f"Sync can now also send {MORE}, so that hints and `why` work on your other machines. None of "
    "that leaves until you agree."
)
CHOOSE = "Choose with `hitherto sync --conclusions` or `--no-conclusions`."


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


def sync(
    remote: str | None = None, progress: Progress = silently, *, conclusions: bool | None = None
) -> list[Synced]:
    """Update every mirror. A new remote that works is saved in config.toml.

    ``conclusions`` says from now on whether those and cures leave. By default they do, unless sync
    was set up without the user being told of them.
    """
    settings = config.load()
    url = settings.sync_remote if remote is None else _absolute(remote)
    with access.changing() as db:
        consent = state.get(db, "consent")
        if conclusions is not None or (url and not settings.sync_remote and not consent):
            state.put(db, "consent", "no" if conclusions is False else "yes")
        done = [_with_git(db, settings, url)] if url else []
        if url != settings.sync_remote:
            if done[0].error:
                state.put(db, "error", "", of="git")  # it is not about the remote in use
                state.put(db, "consent", consent)
                pacing.note_outcome(db, has_failed=False)
                raise HithertoError(done[0].error)
            files.write(Path(paths.config()), config.edited({"sync_remote": url}).encode())
        return done + ([with_mem0(db, settings, progress)] if settings.mem0.backend else [])


def writers(remote: str) -> list[str] | None:
    """The machines that already write to a remote; None if it is the one in use."""
    policy.refuse_if_off()
    if (url := _absolute(remote)) == config.load().sync_remote:
        return None
    return git_remote.writers(url)


def consent() -> str:
    """Whether conclusions and cures leave: "yes", "no" or, if the user has yet to say, nothing."""
    with access.connected() as db:
        return state.get(db, "consent") or ("" if config.load().sync_remote else "yes")


def in_background(*ended: str) -> int:
    """The detached process that a session's start and end begin. One runs, and one may wait.

    A sync outdates the greeting that the end prepared, so with ``ended`` that is prepared again.
    """
    try:
        with ExitStack() as running:
            with locks.held("next_sync") as is_next:
                if not (is_next and running.enter_context(locks.held("background_sync", WAIT))):
                    return 0
            with access.connected() as db:
                if not config.load().sync_remote or pacing.is_resting(db):
                    return 0
            with access.changing() as db:
                settings = config.load()
                _with_git(db, settings, settings.sync_remote)
    except Exception as error:
        log.error("syncing in the background failed", error)
        return 1
    return jobs.at_end(*ended) if ended else 0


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
    done = Synced("git", redact(url))
    with _noted(db, done), locks.held("sync", git_remote.PATIENCE) as locked:
        if not locked:
            raise HithertoError(git_remote.BUSY)
        try:
            tip = git_remote.tip(url)
            if not pacing.is_in_step(db, pacing.stamp(db, settings, url), tip):
                from hitherto.mirrors.sync import exchange  # pydantic is slow to import

                vars(done).update(vars(exchange.run(db, settings, url, tip)))
        finally:
            publishing.publish(db, settings)
            erasing.remove_traces(db)
    pacing.note_outcome(db, has_failed=bool(done.error))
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
    is_path = ":" not in remote.partition("/")[0] or os.path.isabs(remote)
    return paths.absolute(remote) if is_path else remote
