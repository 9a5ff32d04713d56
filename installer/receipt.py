"""What the installer did that uninstalling has to know, kept in install.json."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hitherto.installer.entries import Notes

from hitherto.errors import HithertoError
from hitherto.system import files, paths


@dataclass
class Receipt:
    format: int = 1
    profiles: list[str] = field(default_factory=list)  # Claude Code's config folders
    server_lists: list[str] = field(default_factory=list)  # their .claude.json files
    codex: list[str] = field(default_factory=list)  # Codex's config folders
    created: list[str] = field(default_factory=list)  # files and folders that were not there
    notes: dict[str, Notes] = field(default_factory=dict)  # by file
    extra: str = ""  # "semantic", or "mem0", which includes it
    cron: bool = False  # whether a schedule is wanted

    def dump(self) -> str:
        return json.dumps(asdict(self), indent=2, sort_keys=True) + "\n"

    def note_created(self, path: Path) -> None:
        missing = [str(part) for part in (path, *path.parents) if not part.exists()]
        self.created = sorted({*self.created, *missing})


def path() -> Path:
    return Path(paths.home("install.json"))


def load() -> Receipt:
    try:
        saved = json.loads(files.read(path()) or "{}")
        if saved.get("format", 1) > Receipt.format:
            raise HithertoError(f"{path()} is from a newer Hitherto. Use that one, or pull.")
        return Receipt(**saved)
    except (ValueError, TypeError, AttributeError):
        raise HithertoError(f"{path()} is damaged. Delete it and try again.") from None
