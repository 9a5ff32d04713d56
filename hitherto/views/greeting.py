"""The text that a session opens with."""

from dataclasses import dataclass, replace
from sqlite3 import Row

from hitherto import clock, templates
from hitherto.model import CLIENTS
from hitherto.privacy.policy import Policy
from hitherto.store import greetings
from hitherto.store.db import Store
from hitherto.system import paths
from hitherto.text import one_line
from hitherto.views import digest, highlights, overview
from hitherto.views.digest import Digest

OTHERS = 3
PROJECTS = 10
OPEN_DAYS = 7  # lists are often finished but never ticked, so open items do not stay for ever
# Hosts cut at 10,000 bytes. The margin leaves room for a line about a failure.
CHARACTERS, BYTES = 5400, 8000


@dataclass(frozen=True)
class Entry:
    """A session as the templates see it."""

    ended: str
    branch: str
    client: str  # by its name, if it is one that we know
    machine: str  # unless it is this one
    digest: Digest


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    last: Entry


@dataclass(frozen=True)
class Greeting:
    text: str
    banner: str
    expires: str


def render(db: Store, project: int, lead: str, client: str = "claude") -> Greeting:
    row = db.execute("SELECT name, folder FROM projects WHERE id = ?", (project,)).fetchone()
    first = _first_session(db, project, lead)
    others = [s for s in recent(db, project, OTHERS + 1) if s["id"] != (first and first["id"])]
    is_home = row["folder"] == paths.user_home()
    entry, expires = _with_open_items(db, first) if first else (None, clock.NEVER)
    loaded = highlights.loaded_anyway(row["folder"], client)
    found = highlights.findings(db, project, loaded)
    noted, more = highlights.lines(db, project, loaded)
    due = db.text("SELECT min(due) FROM memories WHERE due IS NOT NULL")
    expires = min(expires, due or clock.NEVER)
    values = {
        "findings": found,
        "memories": noted,
        "more": more,
        "project": "your projects" if is_home else one_line(row["name"], 60),
        "first": entry,
        "usual": CLIENTS[client]
        if client == "claude" and not uses_codex(db, None if is_home else project)
        else "",
        "is_own": bool(first and lead == f"session:{first['name']}"),
        "is_latest": not (first and others and others[0]["ended"] > first["ended"]),
        "others": [as_entry(session) for session in others[:OTHERS]],
        "projects": [p for p in latest_projects(db) if p.id != project][:PROJECTS]
        if is_home
        else [],
        "across": _across_projects(db) if is_home else [],
    }
    if not (entry or found or noted or values["projects"]):
        return Greeting("", "", expires)
    text = _fitted(templates.render("greeting", **values))
    return Greeting(text, templates.render("banner", **values).strip(), expires)


def recent(db: Store, project: int, limit: int) -> list[Row]:
    """The latest sessions that did real work or, until there is one, that at least talked."""
    sql = """
        SELECT * FROM sessions WHERE project_id = ? AND substance = ? AND digest IS NOT NULL
        ORDER BY ended DESC LIMIT ?
    """
    worked = db.execute(sql, (project, greetings.WORK, limit)).fetchall()
    return worked or db.execute(sql, (project, greetings.TALK, limit)).fetchall()


def latest_projects(db: Store) -> list[Project]:
    """Those that are neither paused nor excluded, each with its last session, newest first."""
    found = []
    for project, name in db.execute("SELECT id, name FROM projects").fetchall():
        if Policy(db).allows_project(project):
            last = map(as_entry, recent(db, project, 1))
            found += [Project(project, one_line(name, 60), entry) for entry in last]
    return sorted(found, key=lambda project: project.last.ended, reverse=True)


def as_entry(session: Row) -> Entry:
    where = CLIENTS.get(session["client"], ""), session["machine"]
    return Entry(session["ended"], one_line(session["branch"], 80), *where, digest.load(session))


def uses_codex(db: Store, project: int | None = None) -> bool:
    sql = "SELECT 1 FROM sessions WHERE client = 'codex' AND project_id = ifnull(?, project_id)"
    return bool(db.number(sql, project))


def _across_projects(db: Store) -> list[Row]:
    found = overview.gather(db)
    return [*found.blockers[:OTHERS], *found.threads[:OTHERS]]


def _first_session(db: Store, project: int, lead: str) -> Row | None:
    sql = """
        SELECT * FROM sessions WHERE project_id = :project AND digest IS NOT NULL AND (
            'session:' || name = :lead AND substance >= :talk
            OR 'branch:' || branch = :lead AND substance = :work
        ) ORDER BY ended DESC LIMIT 1
    """
    values = {"project": project, "lead": lead, "talk": greetings.TALK, "work": greetings.WORK}
    wanted = db.execute(sql, values).fetchall() if lead else []
    return next(iter(wanted or recent(db, project, 1)), None)


def _with_open_items(db: Store, session: Row) -> tuple[Entry, str]:
    """The session's entry, and when what it left open stops being worth a mention."""
    entry, expires = as_entry(session), clock.shift(session["ended"], days=OPEN_DAYS)
    if expires <= clock.now():
        return replace(entry, digest=replace(entry.digest, todos=[])), clock.NEVER
    return entry, expires if entry.digest.todos else clock.NEVER


def _fitted(text: str) -> str:
    """Essentials come first, so what does not fit is dropped from the end."""
    text = text.strip()
    while len(text) > CHARACTERS or len(text.encode()) > BYTES:
        text = text.rpartition("\n")[0]
    return text
