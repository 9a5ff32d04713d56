"""Which store writes a vault. Two would undo each other's forgetting."""

import os
from pathlib import Path
from typing import NamedTuple

from hitherto.errors import HithertoError
from hitherto.system import files, paths
from hitherto.system.checkout import birth

MARKER = ".hitherto.owner"


class Owner(NamedTuple):
    """A store's identity. The id alone is not enough, since a copy of our folder has it too."""

    id: str = ""
    birth: str = ""
    place: str = ""

    def is_same(self, other: "Owner") -> bool:
        has_same_birth = bool(self.birth) and self.birth == other.birth
        return self.id == other.id and (self.place == other.place or has_same_birth)


def claim(vault: Path) -> bool:
    """Take the vault, unless another store has. Returns whether it is ours."""
    if problem(vault):
        return False
    marked = _claimant(vault)
    if _is_inside(vault) and marked.id == _id() and marked.place.startswith(f"{paths.home()} on "):
        return True  # the usual case, which is spared the slow look at the host's name
    if not _id():
        files.write(_id_file(), os.urandom(8).hex().encode())
    files.write(vault / MARKER, "\n".join(_ours()).encode())
    return True


def release(vault: Path) -> None:
    if _claimant(vault).is_same(_ours()):
        (vault / MARKER).unlink(missing_ok=True)


def check(vault: Path) -> None:
    if cause := problem(vault):
        raise HithertoError(cause)


def problem(vault: Path) -> str:
    """Why the vault is not ours, or nothing. A vault inside our own folder is always ours."""
    other = _claimant(vault)
    if _is_inside(vault) or not other.id or other.is_same(_ours()):
        return ""
    return (
        f"{vault} is the vault of another store, {other.place[:200]}. Give each machine its own, "
        f"and join them with `hitherto sync REMOTE`. If that store is gone, delete "
        f"{vault / MARKER}."
    )


def _is_inside(vault: Path) -> bool:
    return vault.resolve().is_relative_to(Path(paths.home()).resolve())


def _claimant(vault: Path) -> Owner:
    return Owner(*paths.text_of(str(vault / MARKER)).splitlines()[:3])


def _ours() -> Owner:
    return Owner(_id(), birth(paths.home()), _place())


def _id() -> str:
    """The store's id, which is kept in a file so that a rebuilt store still has it."""
    return paths.text_of(str(_id_file()))


def _place() -> str:
    import socket

    return f"{paths.home()} on {socket.gethostname()}"


def _id_file() -> Path:
    return Path(paths.home("vault.id"))
