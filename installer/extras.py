"""The libraries of an extra, in a folder of their own that upgrades leave alone."""

import hashlib
import shutil
import sys
import tempfile
from pathlib import Path

from hitherto.installer import libraries, runtime
from hitherto.installer.choices import Choices
from hitherto.installer.plan import Step

from hitherto import config
from hitherto.errors import HithertoError
from hitherto.search import semantic
from hitherto.system import paths, programs
from hitherto.system.paths import printable

PURPOSES = {
    "semantic": "semantic search to {}: 200 MB",
    "mem0": "Mem0's library and semantic search to {}: 400 MB",
}


def needed(choices: Choices, before: str) -> str:
    if (choices.mem0_backend or config.load().mem0.backend) == "library":
        return "mem0"
    return "semantic" if before or choices.with_semantic or semantic.is_installed() else ""


def folder(extra: str) -> Path | None:
    wanted = [sys.implementation.cache_tag, *libraries.requirements(extra), *_packages(extra)]
    digest = hashlib.sha256(" ".join(wanted).encode()).hexdigest()
    return Path(paths.home("runtime", f"{digest[:12]}-{extra}")) if extra else None


def build(extra: str) -> Step | None:
    target = folder(extra)
    if not target or target.is_dir():
        return None
    what = f"Add {PURPOSES[extra].format(printable(target.parent))}, and a model from Hugging Face"
    what += "".join(f", and {package}" for package in _packages(extra))
    return Step(what, lambda: _build(extra, target), lambda: runtime.discard(target))


def _packages(extra: str) -> list[str]:
    """A runtime sees nothing that the user installs, such as another vector store's driver."""
    return config.load().mem0.packages if extra == "mem0" else []


def _build(extra: str, target: Path) -> None:
    draft = target.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        if semantic.is_installed() and libraries.has(extra) and not _packages(extra):
            libraries.copy(libraries.files(extra), draft)
        else:
            _fetch(extra, draft)
        draft.rename(target)
    finally:
        runtime.discard(draft)


def _fetch(extra: str, target: Path) -> None:
    """By the libraries' names: Hitherto itself is in no index. A runtime has no pip of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        pip = [f"{scratch}/bin/python", "-I", "-m", "pip", "install", "--no-cache-dir", "--target"]
        for command in (
            [runtime.python(), "-I", "-m", "venv", scratch],
            [*pip, str(target), *libraries.requirements(extra), *_packages(extra)],
        ):
            if (done := programs.run(*command)).code:
                raise HithertoError(f"{done.last_line} Mend that, or leave out --with-{extra}.")
