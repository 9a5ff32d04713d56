"""The vault's folders, and the pages in them that are only ever written.

Every command looks at the folders, so what fills a page is imported only when that is written.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from hitherto import clients, regex, templates
from hitherto.config import Config
from hitherto.model import CURRENT
from hitherto.store import Store, memories, notes, projects, state
from hitherto.store.memories import Memory
from hitherto.system import files, paths

LOGGED_SESSIONS = STATED = 50
INDEX, LAST_SESSION, SESSIONS = "MEMORY.md", "episodic_last_session.md", "episodic_sessions.md"
TWIN, BRIEFING, HANDBOOK = "digital_twin.md", "daily_briefing.md", "handbook_by_area.md"
NAMES = (INDEX, LAST_SESSION, SESSIONS, TWIN, BRIEFING, HANDBOOK)
HABITS = ("habit", "trait", "request")  # the tags of the findings that the twin's page shows
_SIGNATURE = regex.lazy(rb"^[*_]Hitherto writes this (?:index|page)", re.M)


def scope_folder(db: Store, config: Config, project: int | None) -> Path:
    if project is None:
        return config.vault / "global"
    safe = re.sub(r"[^\w.-]+", "-", projects.get(db, project).name).strip("-.")[:50] or "project"
    return config.vault / "projects" / paths.unreserved(f"{safe}-{projects.get(db, project).key}")


def scope_folders(db: Store, config: Config) -> dict[Path, int | None]:
    scopes = [None, *(project.id for project in projects.every(db))]
    return {scope_folder(db, config, project): project for project in scopes}


def write_sessions(db: Store, config: Config, project: int) -> None:
    from hitherto.views import recent

    entries = [recent.view(db, s) for s in recent.of_project(db, project, LOGGED_SESSIONS)]
    for page in (LAST_SESSION, SESSIONS):
        values = {"project": projects.get(db, project).name, "entries": entries}
        _put(scope_folder(db, config, project) / page, values if entries else None)


def update_index(db: Store, config: Config, project: int) -> None:
    """Write a project's index and handbook, if its memories have changed or a page has gone."""
    folder = scope_folder(db, config, project)

    def present() -> str:
        return str([name for name in (INDEX, HANDBOOK) if (folder / name).exists()])

    if state.get(db, "indexed", str(project)) != present():
        _write_index(db, config, project)
        state.put(db, "indexed", present(), of=str(project))


def _write_index(db: Store, config: Config, project: int | None) -> None:
    noted = notes.paths(db)
    found = [m for m in memories.find(db, project, states=CURRENT, order="best") if m.ref in noted]
    stems = {memory.ref: Path(noted[memory.ref]).stem for memory in found}
    title = f"Memory of {projects.get(db, project).name}" if project else "Memory of all projects"
    path = scope_folder(db, config, project) / INDEX
    values = {"title": title, "memories": found, "stems": stems}
    _put(path, values if found or path.exists() else None)
    if project:
        from hitherto.views import handbook

        entries = [handbook.entry_of(memory) for memory in found if handbook.belongs(memory)]
        name = projects.get(db, project).name
        page = handbook.render(name, entries, is_shared=False) if entries else None
        _replace(path.with_name(HANDBOOK), page)


def write_global(db: Store, config: Config) -> None:
    """Write the global pages. The briefing is rewritten only once its agent has made it."""
    from hitherto.views import tallies

    folder, counted = scope_folder(db, config, None), tallies.load(db)
    stated = memories.find(db, states=CURRENT, kinds=("feedback", "user"))
    habits = memories.find(db, states=CURRENT, origins=["finding"], tags=HABITS)
    values = {"stated": _by_project(stated), "habits": _by_project(habits), "tallies": counted}
    _write_index(db, config, None)
    _put(folder / TWIN, values if stated or counted.sessions else None)
    if (folder / BRIEFING).exists():
        write_briefing(db, config)


def _by_project(found: list[Memory]) -> list[Memory]:
    return sorted(found, key=lambda memory: (memory.project, -memory.importance))[:STATED]


def briefing(db: Store) -> bytes:
    from hitherto.views import overview, recent

    found = overview.gather(db)
    values = vars(found) | {"yesterday": [recent.view(db, one) for one in found.yesterday]}
    return templates.render(BRIEFING, usual=clients.title(clients.USUAL), **values).encode()


def write_briefing(db: Store, config: Config) -> None:
    _replace(scope_folder(db, config, None) / BRIEFING, briefing(db))


def own_folders(vault: Path) -> list[Path]:
    """Our folders in a vault, known by their names, since it may hold the user's folders too."""
    return [*vault.glob("global"), *vault.glob(f"projects/*-{'[0-9a-f]' * 8}")]


def is_page(data: bytes) -> bool:
    """Whether we wrote it. Each page says so in a line of its own."""
    return bool(_SIGNATURE.search(data))


def existing(vault: Path) -> list[Path]:
    return [page for page in _named_as_pages(vault) if is_page(page.read_bytes())]


def foreign(vault: Path) -> list[Path]:
    """The user's own files that have the name and the place of a page. We leave them alone."""
    return [page for page in _named_as_pages(vault) if _is_foreign(page)]


def leave(vault: Path) -> None:
    """Delete our pages from a vault that is given up, where no purge would reach them."""
    for page in existing(vault):
        page.unlink()


def _named_as_pages(vault: Path) -> list[Path]:
    return [page for folder in own_folders(vault) for name in NAMES for page in folder.glob(name)]


def _is_foreign(path: Path) -> bool:
    data = files.read(path) or b""
    return bool(data.strip()) and not is_page(data)


def _put(path: Path, values: Mapping[str, object] | None) -> None:
    _replace(path, templates.render(path.name, **values).encode() if values else None)


def _replace(path: Path, data: bytes | None) -> None:
    if _is_foreign(path):
        return
    if data:
        files.write(path, data)
    else:
        path.unlink(missing_ok=True)
