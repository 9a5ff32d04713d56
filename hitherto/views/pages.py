"""The vault's folders, and the pages in them that are only ever written."""

import re
from collections.abc import Mapping
from pathlib import Path

from hitherto import templates
from hitherto.config import Config
from hitherto.store import memories, projects
from hitherto.store.db import Store
from hitherto.system import files
from hitherto.views import greeting, overview, twin

LOGGED_SESSIONS = 50
INDEX, LAST_SESSION, SESSIONS = "MEMORY.md", "episodic_last_session.md", "episodic_sessions.md"
TWIN, BRIEFING = "digital_twin.md", "daily_briefing.md"
NAMES = (INDEX, LAST_SESSION, SESSIONS, TWIN, BRIEFING)
_SIGNATURE = re.compile(rb"^[*_]Hitherto writes this (?:index|page)", re.M)


def scope_folder(db: Store, config: Config, project: int | None) -> Path:
    if project is None:
        return config.vault / "global"
    safe = re.sub(r"[^\w.-]+", "-", projects.name(db, project)).strip("-.")[:50] or "project"
    return config.vault / "projects" / f"{safe}-{projects.key(db, project)}"


def scope_folders(db: Store, config: Config) -> dict[Path, int | None]:
    scopes = [None, *(row[0] for row in db.execute("SELECT id FROM projects"))]
    return {scope_folder(db, config, project): project for project in scopes}


def write_sessions(db: Store, config: Config, project: int) -> None:
    entries = [greeting.as_entry(s) for s in greeting.recent(db, project, LOGGED_SESSIONS)]
    for page in (LAST_SESSION, SESSIONS):
        values = {"project": projects.name(db, project), "entries": entries}
        _put(scope_folder(db, config, project) / page, values if entries else None)


def write_index(db: Store, config: Config, project: int | None) -> None:
    sql = f"""
        SELECT kind, state, substr(text, 1, 400) AS text, path
        FROM shown_memories JOIN notes USING (ref)
        WHERE project_id IS ? AND {memories.IS_CURRENT}
        ORDER BY pinned DESC, importance DESC, id DESC
    """
    rows = [dict(row, stem=Path(row["path"]).stem) for row in db.execute(sql, (project,))]
    title = f"Memory of {projects.name(db, project)}" if project else "Memory of all projects"
    path = scope_folder(db, config, project) / INDEX
    _put(path, {"title": title, "memories": rows} if rows or path.exists() else None)


def write_global(db: Store, config: Config) -> None:
    """The briefing is begun by its agent. From then on it is kept free of what is forgotten."""
    folder, found = scope_folder(db, config, None), twin.gather(db)
    write_index(db, config, None)
    _put(folder / TWIN, vars(found) if found.stated or found.tallies.sessions else None)
    if (folder / BRIEFING).exists():
        write_briefing(db, config)


def briefing(db: Store) -> bytes:
    found = overview.gather(db)
    worked = [(session["project"], greeting.as_entry(session)) for session in found.yesterday]
    return templates.render(BRIEFING, **vars(found) | {"yesterday": worked}).encode()


def write_briefing(db: Store, config: Config) -> None:
    _replace(scope_folder(db, config, None) / BRIEFING, briefing(db))


def own_folders(vault: Path) -> list[Path]:
    """By their names, since a vault that was moved may lie among the user's own folders."""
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
    """Pages left behind would go stale, and be out of a purge's reach."""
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
