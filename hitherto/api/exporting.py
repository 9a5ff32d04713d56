"""Exporting the store, or one project of it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hitherto import clock, files, paths
from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.mirrors import export as exporter


@dataclass(frozen=True)
class Exported:
    path: str
    sessions: int
    episodes: int
    memories: int


def to_file(path: Path | None, project: Folder = None) -> Exported:
    """By default among the backups, where a purge reaches it."""
    name = f"hitherto-export-{clock.local(clock.now()).date()}.jsonl"
    path = Path(os.path.expanduser(path or paths.make_folder(paths.home("backups")))).absolute()
    path = path / name if path.is_dir() else path
    if path.exists() and not path.is_file():
        raise HithertoError(f"{path} is not a plain file. To write to a pipe, give no path.")
    own = [paths.config(), *(paths.database() + end for end in ("", "-wal", "-shm"))]
    if path.resolve() in [Path(file).resolve() for file in own]:
        raise HithertoError(f"{path} is one of Hitherto's own files. Choose another path.")
    with files.replacing(path) as file:
        return to_stream(file, project, str(path))


def to_stream(file: IO[bytes], project: Folder = None, name: str = "-") -> Exported:
    with access.opened() as db:
        counts = exporter.write(db, file, access.project_id(db, project) if project else None)
    return Exported(name, counts["session"], counts["episode"], counts["memory"])
