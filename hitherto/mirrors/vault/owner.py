"""Which store writes a vault. Two would undo each other's forgetting."""

import secrets
import socket
from pathlib import Path

from hitherto import files, paths
from hitherto.errors import HithertoError

MARKER = ".hitherto.owner"  # its first line is the store's id; the second is for people


def claim(vault: Path) -> bool:
    """Take the vault, unless another store has. Returns whether it is ours."""
    if problem(vault):
        return False
    if not _id():
        files.write(_id_file(), secrets.token_hex(8).encode())
    if _claimant(vault)[0] != _id():
        files.write(vault / MARKER, f"{_id()}\n{paths.home()} on {socket.gethostname()}\n".encode())
    return True


def release(vault: Path) -> None:
    if _claimant(vault)[0] == _id():
        (vault / MARKER).unlink(missing_ok=True)


def check(vault: Path) -> None:
    if cause := problem(vault):
        raise HithertoError(cause)


def problem(vault: Path) -> str:
    """One inside our own folder is always ours, also if it was copied there."""
    store, where = _claimant(vault)
    if store in ("", _id()) or vault.resolve().is_relative_to(Path(paths.home()).resolve()):
        return ""
    return (
        f"{vault} is the vault of another store, {where}. Give each machine its own, and join them "
        f"with `hitherto sync REMOTE`. If that store is gone, delete {vault / MARKER}."
    )


def _claimant(vault: Path) -> tuple[str, str]:
    store, _, where = (files.read(vault / MARKER) or b"").decode(errors="replace").partition("\n")
    return store.strip(), " ".join(where[:200].split())


def _id() -> str:
    """In a file, so that a rebuilt store still has it."""
    return (files.read(_id_file()) or b"").decode(errors="replace").strip()


def _id_file() -> Path:
    return Path(paths.home("vault.id"))
