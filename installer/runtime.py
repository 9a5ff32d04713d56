"""A copy of Hitherto and its libraries that outlives the clone and pipx's cache.

It is a plain folder for `sys.path`, not a virtualenv, which would break as soon as its
interpreter's link led to another minor version.
"""

import hashlib
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hitherto import clients, config, packed, regex, system, templates
from hitherto.errors import HithertoError
from hitherto.installer import bootstrap, edits, libraries
from hitherto.installer.choices import Choices
from hitherto.installer.plan import Step
from hitherto.search import semantic
from hitherto.system import files, launcher, paths, programs
from hitherto.system.paths import printable
from hitherto.system.programs import python

NAMES = f"{bootstrap.RUNTIME}*"  # of runtimes and their drafts
_SMOKE_TEST = """
import sys; sys.path.append(sys.argv[1])
import hitherto.cli, hitherto.hooks.moments.greeting, hitherto.jobs
from hitherto.installer import libraries; sys.exit(libraries.problem() or None)
"""

PURPOSES = {
    "semantic": "semantic search to {}: 200 MB",
    "mem0": "Mem0's library and semantic search to {}: 400 MB",
}


def folder() -> Path:
    """This version's runtime, named by a hash of its code so that it is never built twice."""
    exact = f"{sys.implementation.cache_tag} {sys.hexversion}"  # which alone reads its patterns
    digest = hashlib.sha256(f"{exact} {libraries.declared()}".encode())
    for name, source in sorted(libraries.own_files().items()):
        digest.update(name.encode() + source.read_bytes())
    return Path(paths.home("runtime", digest.hexdigest()[:12]))


def build() -> Step | None:
    target = folder()
    if not problem(target):
        return None
    edits.File(target / "hitherto").check_writable()
    what = f"Copy Hitherto and its libraries to {printable(target.parent)}"
    return Step(what, lambda: _build(target), lambda: discard(target))


def launcher_text(runtime: Path, extras: Path | None) -> str:
    places = {"python": python(), "runtime": str(runtime), "extras": str(extras or "")}
    served = {"clients": clients.every(), "guests": list(map(clients.get, clients.GUESTS))}
    usual = clients.get(clients.USUAL)
    script = templates.render("launcher.sh", home=paths.home(), usual=usual, **places, **served)
    return launcher.text(
        script,
        home=paths.home(),
        folders=[str(folder) for folder in (runtime, extras) if folder],
        calls=dict(_calls()),
        guests={guest.hook_variable: list(guest.moments) for guest in served["guests"]},
        usual=usual.hook_variable,
    )


def _calls() -> Iterator[tuple[str, dict[str, object]]]:
    """For the hook after a tool call, its arguments and how its client tells of the call."""
    for client in clients.every():
        name = "" if client.name == clients.USUAL else client.name
        form: dict[str, object] = {"file": client.file_argument, "editors": client.editors}
        form["parent"] = client.parent_field
        form |= {"failed": client.failure_in_payload, "passed": client.success_in_transcript}
        for event in (event for event, moment in client.moments.items() if moment == "call"):
            yield f"hook {event} {name}".strip(), form


def write_launcher(extras: Path | None) -> Step | None:
    text = launcher_text(folder(), extras)
    return edits.replacing("Write the launcher {}", edits.File(launcher.script(), 0o700), text)


def write_program() -> Step | None:
    program, file = launcher.program(), edits.Bytes(paths.launcher())
    return edits.replacing("Write the program {}", file, file.as_text(program)) if program else None


def remove_others(extras: Path | None) -> None:
    """Delete older runtimes and extras but the last of each, which open sessions' servers use."""
    keep = {folder(), extras, *map(Path, sys.path)}
    others = sorted(set(folder().parent.glob(NAMES)) - {folder(), extras}, key=os.path.getmtime)
    finished = [old for old in others if not old.suffix]  # a draft has one
    keep.update([old for old in finished if "-" in old.name][-1:])  # an extra
    keep.update([old for old in finished if "-" not in old.name][-1:])
    for old in set(others) - keep:
        files.delete_tree(old)


def problem(runtime: Path) -> str:
    """Why a runtime does not work, or nothing if it does."""
    if not runtime.is_dir():
        return "it is missing"
    done = programs.run(python(), "-I", "-S", "-B", "-c", _SMOKE_TEST, str(runtime))
    return done.last_line if done.code else ""


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    """A folder to fill, which replaces the target only if all goes well."""
    draft = target.with_suffix(".draft")
    files.delete_tree(draft)
    try:
        yield draft
        files.delete_tree(target)
        files.move(draft, target)
    finally:
        discard(draft)


def _build(target: Path) -> None:
    with _drafting(target) as draft:
        libraries.copy(libraries.files() | libraries.own_metadata() | libraries.own_files(), draft)
        precompile(draft / "hitherto", target / "hitherto")
        if cause := problem(draft):
            raise HithertoError(
                f"the copy does not run ({cause}). Use {system.INSTALLER} in a clone."
            )


def precompile(package: Path, final: Path) -> None:
    """Compile a copy's modules and patterns. ``final`` is where it will be."""
    packed.write(str(package), str(final))
    for file in package.rglob("*.py"):
        if b"regex.lazy(" in file.read_bytes():
            name = ".".join(file.relative_to(package.parent).with_suffix("").parts)
            importlib.import_module(name.removesuffix(".__init__"))
    regex.save(str(package))


def discard(runtime: Path) -> None:
    files.delete_tree(runtime)
    edits.remove_if_empty([runtime.parent])


def needed_extra(choices: Choices, before: str) -> str:
    if (choices.mem0_backend or config.load().mem0.backend) == "library":
        return "mem0"
    return "semantic" if before or choices.with_semantic or semantic.is_installed() else ""


def extra_folder(extra: str) -> Path | None:
    wanted = [sys.implementation.cache_tag, *libraries.requirements(extra), *_packages(extra)]
    digest = hashlib.sha256(" ".join(wanted).encode()).hexdigest()
    return Path(paths.home("runtime", f"{digest[:12]}-{extra}")) if extra else None


def build_extra(extra: str) -> Step | None:
    target = extra_folder(extra)
    if not target or target.is_dir():
        return None
    what = f"Add {PURPOSES[extra].format(printable(target.parent))}, and a model from Hugging Face"
    what += "".join(f", and {package}" for package in _packages(extra))
    return Step(what, lambda: _build_extra(extra, target), lambda: discard(target))


def _packages(extra: str) -> list[str]:
    """The further packages that config.toml asks for, such as another vector store's driver."""
    return config.load().mem0.packages if extra == "mem0" else []


def _build_extra(extra: str, target: Path) -> None:
    with _drafting(target) as draft:
        if semantic.is_installed() and not libraries.problem(extra) and not _packages(extra):
            libraries.copy(libraries.files(extra), draft)
        else:
            bootstrap.fetch([*libraries.requirements(extra), *_packages(extra)], draft)
