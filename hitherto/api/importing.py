"""Bringing in history."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hitherto import config, paths, worker
from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.capture import backlog, transcripts
from hitherto.capture.intake import Intake
from hitherto.errors import HithertoError
from hitherto.progress import Progress, silently
from hitherto.search import semantic
from hitherto.store import db as store
from hitherto.store import meta
from hitherto.store.db import Store

KNOWN = f"The known formats are {', '.join(transcripts.READERS)}."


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
    progress: Progress = silently,
) -> Imported:
    """Import a file or a folder; with no path, what is new among Claude Code's transcripts."""
    if source and source not in (*transcripts.READERS, "mem0"):
        raise HithertoError(f"There is no format {source!r}. {KNOWN}")
    settings = config.load()
    with access.connected() as real, _maybe_a_copy(real, dry_run) as db:
        folder = access.checkout(db, project).folder if project else None
        intake = Intake(db, settings, project=folder)
        if source == "mem0":
            from hitherto.importers import mem0

            mem0.bring_in(intake, progress)
        elif path and path.is_file() and b'"hitherto"' in path.open("rb").read(60):
            from hitherto.mirrors import restore
            from hitherto.store import projects

            restore.read(
                intake,
                path,
                projects.register(db, access.checkout(db, project)) if project else None,
            )
        elif path:
            _import_path(intake, path, source, progress)
        else:
            _import_profile(intake, progress)
        if not dry_run:
            worker.drain(db)  # only now, or what it reads would be missing from the counts
            worker.publish(db, settings)
            semantic.catch_up(db, settings, insist=True)
    return Imported(intake.added, intake.skipped, intake.problems)


def prepare_semantic() -> str:
    """Fetch the model and embed what is stored, if semantic search is on. Returns any problem."""
    settings = config.load()
    with access.opened() as db:
        semantic.catch_up(db, settings, insist=True)
        return semantic.problem(db) if semantic.is_on(settings) else ""


@contextmanager
def _maybe_a_copy(db: Store, dry_run: bool) -> Iterator[Store]:
    """A dry run does the real work on a copy, so its counts are exact and it locks nobody out."""
    if not dry_run:
        yield db
        return
    with store.scratch_copy(db) as copy:
        yield copy


def _import_path(intake: Intake, path: Path, source: str | None, progress: Progress) -> None:
    if not path.exists():
        raise HithertoError(f"{path} does not exist. Name a transcript, or a folder of them.")
    found = [file for file in path.rglob("*") if file.suffix.lower() == ".jsonl"] or [path]
    recognised = 0
    for file in progress(
        [Path(file) for file in backlog.in_order(list(map(str, found)))], "Importing"
    ):
        with _noting_problems(intake, file):
            name = transcripts.detect(file)
            if name and name == (source or name):
                transcripts.read_whole(intake, file, name)
                recognised += 1
            elif file.stat().st_size:
                intake.problems.append(f"{file}: is not in {source or 'a known'} format")
    if not recognised:
        cause = intake.problems[0] if intake.problems else f"{path} holds no transcript"
        raise HithertoError(f"Nothing to import: {cause}. {KNOWN} Both are JSON Lines in UTF-8.")


def _import_profile(intake: Intake, progress: Progress) -> None:
    behind = backlog.behind(intake.db, backlog.in_profile(paths.claude("projects")))
    if behind:
        meta.put(intake.db, "importing", "1")  # for `status`, should we be killed
    for file in progress(list(map(Path, behind)), "Importing"):
        with _noting_problems(intake, file):
            transcripts.read_news(intake, str(file))
    meta.put(intake.db, "importing", "")


@contextmanager
def _noting_problems(intake: Intake, file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        intake.problems.append(f"{file}: {error.strerror}")
