"""A copy of Hitherto and its libraries that outlives the clone and pipx's cache.

It is a plain folder for `sys.path`, not a virtualenv, which would break as soon as its
interpreter's link led to another minor version.
"""

import compileall
import hashlib
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import hitherto
from hitherto import paths, templates
from hitherto.errors import HithertoError
from hitherto.installer import edits
from hitherto.installer.plan import Step, shown

NAMES = "[0-9a-f]" * 12 + "*"  # of runtimes and their drafts
_SMOKE_TEST = """
import sys; sys.path.append(sys.argv[1])
import hitherto.cli, hitherto.hooks.greet, hitherto.worker
"""


def python() -> str:
    """The interpreter behind any virtualenv that we run in."""
    return str(getattr(sys, "_base_executable", sys.executable))


def folder() -> Path:
    """Named after what it holds, so that the same version is never built twice."""
    digest = hashlib.sha256(sys.implementation.cache_tag.encode())
    for name, source in sorted(_own_files().items()):
        digest.update(name.encode() + source.read_bytes())
    return Path(paths.home("runtime", digest.hexdigest()[:12]))


def build() -> Step | None:
    target = folder()
    if not problem(target):
        return None
    edits.File(target / "hitherto").check_writable()
    what = f"Copy Hitherto and its libraries to {shown(target.parent)}"
    return Step(what, lambda: _build(target), lambda: _discard(target))


def write_launcher() -> Step | None:
    launcher = edits.File(paths.launcher(), mode=0o700)
    text = templates.render(
        "launcher.sh", python=python(), runtime=str(folder()), home=paths.home()
    )
    return edits.replacing("Write the launcher {}", launcher, text)


def remove_others() -> None:
    """Delete older runtimes, except the one that this process may still be importing from."""
    keep = {folder(), Path(hitherto.__file__).parent.parent}
    for old in set(folder().parent.glob(NAMES)) - keep:
        shutil.rmtree(old, ignore_errors=True)


def problem(runtime: Path) -> str:
    """Why a runtime does not work, or nothing if it does."""
    if not runtime.is_dir():
        return "it is missing"
    command = [python(), "-I", "-S", "-B", "-c", _SMOKE_TEST, str(runtime)]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stderr.strip().rpartition("\n")[2] if done.returncode else ""


def _build(target: Path) -> None:
    draft = target.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        for name, source in {**_library_files(), **_own_files()}.items():
            _copy(source, draft / name)
        compileall.compile_dir(draft / "hitherto", ddir=target / "hitherto", quiet=2)
        if cause := problem(draft):
            raise HithertoError(f"the copy does not run ({cause}). Use ./install.sh in a clone.")
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)
    finally:
        _discard(draft)


def _discard(runtime: Path) -> None:
    shutil.rmtree(runtime, ignore_errors=True)
    edits.remove_if_empty([runtime.parent])


def _copy(source: Path, target: Path) -> None:
    """Times are kept so that the libraries' compiled files stay valid."""
    paths.make_folder(str(target.parent))
    shutil.copy2(source, target)
    target.chmod(target.stat().st_mode & 0o700 | 0o600)


def _own_files() -> dict[str, Path]:
    """Walked rather than listed from the metadata, which an editable install leaves empty."""
    package = Path(hitherto.__file__).parent
    return {
        str(Path(parent, name).relative_to(package.parent)): Path(parent, name)
        for parent, _, names in os.walk(package, followlinks=True)
        for name in names
        if name.endswith((".py", ".j2", ".sql", ".typed"))
    }


def _library_files() -> dict[str, Path]:
    # A checkout on sys.path may hold an egg-info as well, which lists other files.
    own = next(d for d in metadata.distributions(name="hitherto") if d.read_text("METADATA"))
    found = {
        str(file): Path(str(file.locate()))
        for library in _needed(own, {""}, {}).values()
        for file in library.files or ()
        if ".." not in file.parts and os.path.isfile(str(file.locate()))
    }
    described = [file for file in own.files or () if file.name in ("METADATA", "RECORD")]
    return found | {str(file): Path(str(file.locate())) for file in described}


def _needed(
    distribution: metadata.Distribution, extras: set[str], found: dict[str, metadata.Distribution]
) -> dict[str, metadata.Distribution]:
    """The libraries that a distribution needs, and none of its neighbours in the environment."""
    for requirement in map(Requirement, distribution.requires or ()):
        marker, key = requirement.marker, f"{requirement.name.lower()}{sorted(requirement.extras)}"
        if key not in found and (not marker or any(marker.evaluate({"extra": e}) for e in extras)):
            found[key] = metadata.distribution(requirement.name)
            _needed(found[key], {"", *requirement.extras}, found)
    return found
