"""The names of Codex's sessions, which it keeps in one file beside the folders of rollouts."""

from functools import lru_cache
from pathlib import Path

from hitherto.clients import lines
from hitherto.clients.codex import CLIENT


def beside(rollout: str) -> dict[str, str]:
    """By session id."""
    homes = [
        f.parent for f in Path(rollout).absolute().parents if f.name in CLIENT.transcript_folders
    ]
    try:
        index = homes[0] / "session_index.jsonl"
        return _read(index, index.stat().st_size, index.stat().st_mtime_ns)
    except (IndexError, OSError):
        return {}


@lru_cache(maxsize=1)
def _read(index: Path, *stamp: int) -> dict[str, str]:
    """A session that was renamed has a later line."""
    with index.open("rb") as file:
        records = (record for line in lines.read(file) for record in line.records)
        return {str(one.get("id")): str(one.get("thread_name") or "") for one in records}
