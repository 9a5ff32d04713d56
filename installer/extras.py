"""The libraries of the `semantic` extra, in a folder of their own that upgrades leave alone."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hitherto import paths
from hitherto.errors import HithertoError
from hitherto.installer import libraries, runtime
from hitherto.installer.plan import Step, shown
from hitherto.search import semantic


def folder() -> Path:
    wanted = [sys.implementation.cache_tag, *libraries.requirements("semantic")]
    digest = hashlib.sha256(" ".join(wanted).encode()).hexdigest()
    return Path(paths.home("runtime", f"{digest[:12]}-semantic"))


def build() -> Step | None:
    target = folder()
    if target.is_dir():
        return None
    what = f"Add semantic search to {shown(target.parent)}: 200 MB, and a model from Hugging Face"
    return Step(what, lambda: _build(target), lambda: runtime.discard(target))


def _build(target: Path) -> None:
    draft = target.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        if semantic.is_installed() and libraries.has("semantic"):
            libraries.copy(libraries.files("semantic"), draft)
        else:
            _fetch(draft)
        draft.rename(target)
    finally:
        runtime.discard(draft)


def _fetch(target: Path) -> None:
    """By the libraries' names: Hitherto itself is in no index. A runtime has no pip of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        pip = [f"{scratch}/bin/python", "-I", "-m", "pip", "install", "--no-cache-dir", "--target"]
        for command in (
            [runtime.python(), "-I", "-m", "venv", scratch],
            [*pip, str(target), *libraries.requirements("semantic")],
        ):
            done = subprocess.run(command, capture_output=True, text=True, umask=0o077)
            if done.returncode:
                cause = (done.stderr or done.stdout).strip().rpartition("\n")[2]
                raise HithertoError(f"{cause} Mend that, or leave out --with-semantic.")
