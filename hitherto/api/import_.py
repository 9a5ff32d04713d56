"""Bringing in history: the clients' own, exports, and what other tools kept."""

import os
import re
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import OperationalError

from hitherto import clients, config, rereading, worker
from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.capture import backlog, transcripts
from hitherto.capture.intake import Intake
from hitherto.clients import lines
from hitherto.errors import HithertoError
from hitherto.importers import live_sources
from hitherto.mirrors.vault import publishing
from hitherto.model import Progress, silently
from hitherto.search import semantic
from hitherto.store import bookmarks, state
from hitherto.store import db as store
from hitherto.system import paths

LARGE = 10_000  # records, after which the indexes are merged without waiting for the night
OWN = (*transcripts.FORMATS, "export", "git", "auto-memory", "mem0")
_ALIASES = {
    **{client.title.lower().replace(" ", ""): client.name for client in clients.every()},
    "claudememorymachine": "memory-machine",
    "obsidian": "markdown",
    "roocode": "roo",
    "agents": "agents-md",
    "hitherto": "export",
}
_EXPORT = re.compile(rb'\W*\{[^\n]{0,40}"type": ?"hitherto"')


@dataclass(frozen=True)
class Imported:
    added: int
    skipped: int
    problems: list[str]


def import_history(
    path: Path | None = None,
    *,
    source: str | None = None,
    project: Folder = None,
    dry_run: bool = False,
    others: tuple[str, ...] = (),
    progress: Progress = silently,
) -> Imported:
    """Import a file or a folder, or a source from where it usually is.

    With neither, import what is new in the clients' own history, and the sources in ``others``.
    """
    source, settings = source and _named(source), config.load()
    # A dry run does the real work on a copy, so its counts are exact and it locks nobody out.
    with (
        access.connected() as real,
        store.scratch_copy(real) if dry_run else nullcontext(real) as db,
    ):
        intake = Intake(
            db, settings, project=access.checkout(db, project).folder if project else None
        )
        if source == "mem0":
            from hitherto.importers import mem0

            mem0.bring_in(intake, progress)
        elif source == "git":
            _import_commits(intake, path or project)
        elif path:
            _import_path(intake, path, source, progress)
        elif source and source not in clients.NAMES:
            has_usual_places = source not in ("plain", "export")
            if not (has_usual_places and _import_usual_places(intake, [source], progress)):
                raise HithertoError(f"Found nothing of {source} here. Give its file or folder.")
        else:
            _import_profiles(intake, source, progress)
            if others:
                _import_usual_places(intake, list(others), progress)
        if not (dry_run or path):
            rereading.finish(db, progress, with_postponed=True)
        if not dry_run:
            worker.drain(db)  # only now, or what it reads would be missing from the counts
            publishing.publish(db, settings)
            semantic.catch_up(db, settings, insist=True)
            if intake.added >= LARGE:
                with suppress(OperationalError):  # all is stored, and the night will merge them
                    store.merge_indexes(db)
    return Imported(intake.added, intake.skipped, intake.problems)


def prepare_semantic() -> str:
    """Fetch the model and embed what is stored, if semantic search is on. Returns any problem."""
    settings = config.load()
    with access.maintained() as db:
        semantic.catch_up(db, settings, insist=True)
        return semantic.problem(db) if semantic.is_on(settings) else ""


def _sources() -> list[str]:
    from hitherto.importers.catalogue import IMPORTERS  # which an import of transcripts is spared

    return list(dict.fromkeys([*OWN, *IMPORTERS]))


def _known() -> str:
    return f"The known formats are {', '.join(_sources())}."


def _named(source: str) -> str:
    """The format that a name stands for, however it is spelt."""
    names = {name.replace("-", ""): name for name in (OWN if source in OWN else _sources())}
    if name := (names | _ALIASES).get(re.sub(r"[\W_]", "", source.lower())):
        return name
    raise HithertoError(f"There is no format {source[:60]!r}. {_known()}")


def _import_path(intake: Intake, path: Path, source: str | None, progress: Progress) -> None:
    if not path.exists():
        raise HithertoError(f"{path} does not exist. Name a file or a folder to import.")
    inside = list(path.rglob("*"))
    found = [file for file in inside if clients.may_be_transcript(paths.slashed(file.absolute()))]
    found += map(Path, clients.held_in(paths.slashed(path.absolute())))
    is_note = path.suffix.lower() in (".md", ".mdc")
    recognised = 0
    if source in (None, "export", *transcripts.FORMATS) and not is_note:
        ordered = backlog.in_order([paths.slashed(file) for file in found or [path]])
        for file in progress(ordered, "Importing"):
            try:
                recognised += _import_lines(intake, Path(file), source)
            except lines.NotUtf8 as error:
                if len(ordered) == 1:
                    raise
                intake.problems.append(str(error))
    if recognised and not source and any(map(_is_of_another_tool, inside)):
        from hitherto.importers import catalogue

        others = catalogue.sort(intake, path, None, has_transcripts=True)
        catalogue.bring_in(intake, others, progress)
    elif source not in ("export", *transcripts.FORMATS) and not recognised:
        from hitherto.importers import catalogue

        intake.problems[:] = [problem for problem in intake.problems if "UTF-8" in problem]
        recognised = catalogue.bring_in(intake, catalogue.sort(intake, path, source), progress)
        is_all_skipped = intake.skipped and len(intake.problems) == intake.skipped
        if path.is_file() and is_all_skipped and not intake.added:
            raise HithertoError(f"Nothing was imported from {intake.problems[0]}")
    if not recognised:
        cause = intake.problems[0] if intake.problems else f"{path} is in no known format."
        raise HithertoError(
            f"Nothing to import: {cause.rstrip('.')}. {_known()} Text must be UTF-8."
        )


def _is_of_another_tool(file: Path) -> bool:
    is_of_a_client = file.suffix.lower() in (".jsonl", ".json", ".txt", ".zst")
    return not is_of_a_client and not os.path.isdir(file)


def _import_lines(intake: Intake, file: Path, source: str | None) -> bool:
    """Import a transcript or an export. Returns whether the file was one."""
    with intake.noting_problems(file):
        with lines.opened(named := paths.slashed(file)) as opened:
            name = "export" if _EXPORT.match(opened.read(100)) else transcripts.detect(named)
        if not name or (source and name != source):
            if file.stat().st_size:
                intake.problems.append(f"{file}: is not in {source or 'a known'} format")
            return False
        if name == "export":
            from hitherto.mirrors import restore

            restore.read(intake, file)
        else:
            transcripts.read_whole(intake, named, name)
        return True
    return False


def _import_usual_places(intake: Intake, sources: list[str], progress: Progress) -> int:
    from hitherto.importers import catalogue

    return catalogue.bring_in(intake, catalogue.on_machine(intake, sources), progress)


def _import_profiles(intake: Intake, client: str | None, progress: Progress) -> None:
    roots = {root: name for root, name in backlog.usual_roots().items() if client in (None, name)}
    bookmarks.try_unknown_again(intake.db)
    behind = backlog.behind(intake.db, backlog.under(roots))
    if behind:
        state.put(intake.db, "importing", "1")  # for `status`, should we be killed
    for file in progress(behind, "Importing"):
        with intake.noting_problems(Path(file)):
            transcripts.read_news(intake, file)
    state.put(intake.db, "importing", "")
    if not client and backlog.followed(intake.db):
        live_sources.start(intake.db, with_past=True)
        live_sources.catch_up(intake)


def _import_commits(intake: Intake, folder: Folder) -> None:
    from hitherto.importers import commits

    checkout = access.checkout(intake.db, folder)
    if not checkout.in_git:
        raise HithertoError(f"{checkout.folder} is not in a git repository. Name one.")
    commits.read(intake, intake.policy.register(checkout))


@dataclass(frozen=True)
class Discovered:
    source: str
    items: int
    files: list[str]


def other_tools() -> list[Discovered]:
    """What other tools have left on this machine, except auto memory, which is followed anyway."""
    from hitherto.importers import catalogue
    from hitherto.importers.item import Skipped

    unfollowed = [name for name in catalogue.IMPORTERS if name != "auto-memory"]
    with access.connected() as db:
        located = catalogue.on_machine(Intake(db, config.load()), unfollowed)
    found = []
    for name, files in located.items():
        items = sum(not isinstance(one, Skipped) for one in catalogue.IMPORTERS[name].read(files))
        if items:
            found.append(Discovered(name, items, list(map(str, files))))
    return found
