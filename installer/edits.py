"""Turning a change to a user's text into a step that can be undone."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from hitherto import files
from hitherto.errors import HithertoError
from hitherto.installer.entries import Notes
from hitherto.installer.plan import Step, shown
from hitherto.installer.receipt import Receipt

Change = Callable[[str, Notes], str]


class Target(Protocol):
    """A text that may not exist, which reads and writes as None."""

    name: str

    def read(self) -> str | None: ...
    def write(self, text: str | None) -> None: ...
    def check_writable(self) -> None: ...
    def note_created(self, receipt: Receipt) -> None: ...


class File:
    """Bytes that are not UTF-8, and the byte-order mark, pass through unchanged."""

    def __init__(self, path: Path | str, mode: int = 0o600) -> None:
        self.path, self.mode, self.name = Path(path), mode, str(path)
        self._new_folders = [p for p in self.path.parents if not p.exists()]

    def read(self) -> str | None:
        data = files.read(self.path)
        if data and b"\0" in data:
            raise HithertoError(f"{self.path} is not UTF-8 text. Save it as UTF-8 and try again.")
        return None if data is None else data.decode(errors="surrogateescape")

    def write(self, text: str | None) -> None:
        if text is not None:
            files.write(self.path, text.encode(errors="surrogateescape"), self.mode)
            return
        self.path.resolve().unlink(missing_ok=True)
        remove_if_empty(self._new_folders)

    def check_writable(self) -> None:
        real = self.path.resolve()
        folder = next(parent for parent in real.parents if parent.exists())
        for path in (folder, real):
            if path.exists() and not os.access(path, os.W_OK):
                raise HithertoError(f"{path} is read-only. Make it writable and try again.")

    def note_created(self, receipt: Receipt) -> None:
        receipt.note_created(self.path)


def adding(description: str, target: Target, change: Change, receipt: Receipt) -> Step | None:
    before = target.read()
    if before is None:
        target.note_created(receipt)
    return replacing(description, target, before, _changed(target, before, change, receipt))


def removing(description: str, target: Target, change: Change, receipt: Receipt) -> Step | None:
    before = target.read()
    if before is None:
        return None
    after = _changed(target, before, change, receipt)
    is_gone = not after and target.name in receipt.created
    return replacing(description, target, before, None if is_gone else after)


def replacing(what: str, target: Target, before: str | None, after: str | None) -> Step | None:
    def apply() -> None:
        if target.read() != before:
            raise HithertoError("it changed in the meantime. Run the command again.")
        target.write(after)

    if after == before:
        return None
    target.check_writable()
    return Step(what.format(shown(target.name)), apply, lambda: target.write(before))


def remove_if_empty(folders: list[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _changed(target: Target, text: str | None, change: Change, receipt: Receipt) -> str:
    try:
        return change(text or "", receipt.notes.setdefault(target.name, {}))
    except ValueError as error:
        raise HithertoError(
            f"Cannot edit {target.name}: {error}. Nothing was changed; correct it and try again."
        ) from None
