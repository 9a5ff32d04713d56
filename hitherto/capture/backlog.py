"""Which transcripts hold something that the store has not read.

The spool alone is not enough: transcripts lag their hooks, and killed sessions fire none.
"""

import os
import stat

from hitherto.capture import spool
from hitherto.store import meta
from hitherto.store import transcripts as progress
from hitherto.store.db import Store

UNFOLLOW = "DELETE FROM meta WHERE key GLOB 'follow:*'"


def nearby(db: Store, transcript: str) -> list[str]:
    """The part of the backlog that is cheap to find: spooled, recent, or beside a transcript."""
    folder = os.path.dirname(transcript)
    since = followed(db).get(os.path.dirname(folder))
    beside = _transcripts_in(folder, since) if since else []
    return behind(db, [*_noted(db, 30), *beside])


def everywhere(db: Store) -> list[str]:
    found = _noted(db, 500)
    for root, since in followed(db).items():
        found += in_profile(root, since)
    return behind(db, found + [child for path in found for child in _subagents(path)])


def in_profile(root: str, since: float = 0) -> list[str]:
    """Those in Claude Code's `projects` or Codex's `sessions` that changed after a time."""
    if root.endswith("sessions"):
        return [path for folder, _, _ in os.walk(root) for path in _transcripts_in(folder, since)]
    found = [path for folder in _list(root) for path in _transcripts_in(folder.path, since)]
    return found + [child for path in found for child in _subagents(path)]


def follow(db: Store, root: str, since: float) -> None:
    """Watch such a folder from a time on, in case a hook is ever missed."""
    db.execute("INSERT OR IGNORE INTO meta VALUES (?, ?)", (f"follow:{root}", str(since)))


def behind(db: Store, transcripts: list[str]) -> list[str]:
    """Those whose size is not the one last read."""
    return _in_order([(p, s) for p, s in _stat(transcripts) if s.st_size != progress.size(db, p)])


def in_order(transcripts: list[str]) -> list[str]:
    return _in_order(_stat(transcripts))


def _in_order(files: list[tuple[str, os.stat_result]]) -> list[str]:
    """Oldest first, so that a fork follows its origin, and subagents after their sessions."""
    return [path for *_, path in sorted(("/subagents/" in p, s.st_mtime, p) for p, s in files)]


def _stat(transcripts: list[str]) -> list[tuple[str, os.stat_result]]:
    found = []
    for path in set(transcripts):
        try:
            found.append((path, os.stat(path)))
        except OSError:
            continue
    return [(path, status) for path, status in found if stat.S_ISREG(status.st_mode)]


def _noted(db: Store, recent: int) -> list[str]:
    spooled = [path for entry in spool.entries() for path in spool.read(entry)]
    return spooled + progress.named(db, recent)


def followed(db: Store) -> dict[str, float]:
    keys = db.column("SELECT key FROM meta WHERE key GLOB 'follow:*'")
    return {key.removeprefix("follow:"): float(meta.get(db, key)) for key in keys}


def _subagents(transcript: str) -> list[str]:
    return _transcripts_in(os.path.join(transcript.removesuffix(".jsonl"), "subagents"), 0)


def _transcripts_in(folder: str, since: float) -> list[str]:
    files = [entry for entry in _list(folder) if entry.name.endswith(".jsonl") and entry.is_file()]
    return [entry.path for entry in files if entry.stat().st_mtime >= since]


def _list(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
