"""Rendering a project's views whenever it has news."""

import re
from pathlib import Path

from hitherto import files, paths, templates
from hitherto.config import Config
from hitherto.store import greetings, projects
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store
from hitherto.views import digest, greeting

LOGGED_SESSIONS = 50
LAST_SESSION, SESSIONS = "episodic_last_session.md", "episodic_sessions.md"


def stale_projects(db: Store, config: Config) -> None:
    stale = [row[0] for row in db.execute("SELECT id FROM projects WHERE stale")]
    for project in stale:
        with db.writing():
            refresh(db, project)
        write_pages(db, config, project)
    if stale and (home := projects.find(db, Checkout(paths.user_home()))):
        with db.writing():
            refresh(db, home)  # its greeting is the overview of all the others


def refresh(db: Store, project: int) -> None:
    """Prepare the greetings that are likely to be wanted; others are rendered on demand."""
    digest.update(db, project)
    greetings.drop(db, project)
    branches = {session["branch"] for session in greeting.recent(db, project, 5)}
    for lead in {greetings.lead(db, project, branch) for branch in {"", *branches}}:
        store_greeting(db, project, lead)
    db.execute("UPDATE projects SET stale = 0 WHERE id = ?", (project,))


def store_greeting(db: Store, project: int, lead: str) -> None:
    rendered = greeting.render(db, project, lead)
    greetings.put(db, project, lead, rendered.text, rendered.banner, rendered.expires)


def write_pages(db: Store, config: Config, project: int) -> None:
    entries = [greeting.as_entry(s) for s in greeting.recent(db, project, LOGGED_SESSIONS)]
    for page in (LAST_SESSION, SESSIONS):
        path = vault_folder(db, config, project) / page
        if entries:
            text = templates.render(page, project=projects.name(db, project), entries=entries)
            files.write(path, text.encode())
        else:
            path.unlink(missing_ok=True)


def vault_folder(db: Store, config: Config, project: int) -> Path:
    name, key = db.execute("SELECT name, key FROM projects WHERE id = ?", (project,)).fetchone()
    safe = re.sub(r"[^\w.-]+", "-", name).strip("-.")[:50] or "project"
    return config.vault / "projects" / f"{safe}-{key}"
