"""The formats, and which of them each file is in. A new format is a module and a line here."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from hitherto import paths
from hitherto.capture import kept_out
from hitherto.capture.intake import Intake
from hitherto.errors import HithertoError
from hitherto.importers.admission import Admission
from hitherto.importers.item import Importer
from hitherto.importers.notes import auto_memory, basic_memory, markdown, memory_machine
from hitherto.importers.rules import agents_md, cline, cursor, memory_bank, roo, rule, windsurf
from hitherto.importers.stores import claude_mem, memento, memorymaster, memorymesh, ultimate_memory
from hitherto.progress import Progress
from hitherto.store.checkout import Checkout

STORES: tuple[Importer, ...] = (claude_mem, memorymesh, memento, memorymaster, ultimate_memory)
RULES: tuple[Importer, ...] = (cursor, roo, cline, windsurf, agents_md, memory_bank)
NOTES: tuple[Importer, ...] = (memory_machine, basic_memory, auto_memory, markdown)
IMPORTERS = {one.NAME: one for one in (*STORES, *RULES, *NOTES)}  # the first to know a file wins

_NOT_THEIRS = {".git", ".obsidian", ".trash", ".venv", "venv", "node_modules", "site-packages"}
Sorted = dict[str, list[Path]]


def sort(intake: Intake, path: Path, source: str | None) -> Sorted:
    """The files at a path, by format."""
    files, wanted = list(_walk(intake, path.resolve())), IMPORTERS.get(source or "")
    if wanted in NOTES:
        return {wanted.NAME: list(filter(markdown.recognises, files))}
    found = defaultdict[str, list[Path]](list)
    for file in files:
        try:
            candidates = [wanted] if wanted else IMPORTERS.values()
            found[next((one.NAME for one in candidates if one.recognises(file)), "")].append(file)
        except (HithertoError, OSError) as error:
            intake.problems.append(f"{file}: {getattr(error, 'strerror', error)}")
    others, is_repository = found.pop("", []), (path / ".git").exists()
    if wanted in RULES and not is_repository and not found:  # loose copies, under any name
        return {wanted.NAME: [f for f in others if f.suffix.lower() in ("", *rule.SUFFIXES)]}
    has_rules = any(one.NAME in found for one in RULES)
    if has_rules and is_repository and not (path / ".obsidian").exists():
        found.pop(markdown.NAME, None)  # a project's own documentation is no notes
    return dict(found)


def on_machine(intake: Intake, sources: list[str]) -> Sorted:
    """In their usual places, in the current folder, and in the projects that we know."""
    hidden, rows = (
        kept_out.all_projects(intake.db),
        intake.db.execute("SELECT id, folder FROM projects"),
    )
    known = [Checkout(".").top, *(folder for project, folder in rows if project not in hidden)]
    folders = [Path(folder) for folder in ([intake.project] if intake.project else known)]
    found: Sorted = {}
    for name in sources:
        places = [place for place in dict.fromkeys(IMPORTERS[name].find(folders)) if place.exists()]
        files = [file for place in places for file in sort(intake, place, name).get(name, ())]
        found |= {name: list(dict.fromkeys(files))} if files else {}
    return found


def bring_in(intake: Intake, found: Sorted, progress: Progress) -> int:
    """Returns how many files there were."""
    for name, files in found.items():
        Admission(intake, name).take(IMPORTERS[name].read(files), progress)
    return sum(map(len, found.values()))


def _walk(intake: Intake, path: Path) -> Iterator[Path]:
    vault = intake.settings.vault.resolve()
    ours = (Path(paths.home()).resolve(), vault / "global", vault / "projects")
    if path.is_file():
        yield path
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(f for f in set(folders) - _NOT_THEIRS if Path(parent, f) not in ours)
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(names)))
