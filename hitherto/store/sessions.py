"""Sessions. Hooks import this too."""

from hitherto.store import projects
from hitherto.store.db import IN_LIST, Record, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hitherto.model import Episode, SessionNews

NOTHING, TALK, WORK = range(3)  # a session's substance
LOG = "git"  # the client of the one session that is no conversation, but holds a project's commits
LABELS = ("title", "custom_title", "pull_request", "branch", "summary")  # the texts that it has


class Session(Record):
    TABLE = "sessions"

    id: int
    name: str
    project_id: int
    client: str
    folder: str
    machine: str
    scripted: bool
    is_placed: bool  # in its project by the user or by another store, whatever its folder
    started: str
    ended: str
    branch: str
    title: str
    custom_title: str
    pull_request: str
    interrupted: str
    digest: str | None
    substance: int
    summary: str | None


def get(db: Store, session_id: int) -> Session | None:
    return db.first(Session, "id = ?", session_id)


def find(
    db: Store,
    project: int | None = None,
    *,
    name: str | None = None,
    client: str | None = None,
    branch: str | None = None,
    substance: int | None = None,
    at_least: int | None = None,
    since: str | None = None,
    scripted: bool | None = None,
    is_digested: bool = False,
    with_log: bool = False,
    latest: int = 0,
) -> list[Session]:
    """The sessions that pass the filters: by id or, with ``latest``, that many of the newest."""
    tests: dict[str, object] = {
        "+project_id = ?" if name else "project_id = ?": project,  # a name's index is the better
        "name = ?": name,
        "client = ?": client,
        "client != ?": None if client or name or with_log else LOG,
        "branch = ?": branch,
        "substance = ?": substance,
        "substance >= ?": at_least,
        "ended >= ?": since,
        "scripted = ?": scripted,
        "digest IS NOT NULL AND ?": is_digested or None,
    }
    return db.find(Session, tests, f"ended DESC LIMIT {latest:d}" if latest else "id")


def full_name(client: str, name: str) -> str:
    """What tombstones, sync and Mem0 call a session."""
    return f"session:{client}:{name}"


def digested(db: Store, full: str) -> Session | None:
    """The session with that full name, if it has a digest."""
    client, _, name = full.removeprefix("session:").partition(":")
    return next(iter(find(db, name=name, client=client, is_digested=True)), None)


def undigested(db: Store, project: int, most: int = -1) -> list[Session]:
    """The sessions that changed since their last digest, git's log among them."""
    where = "id IN (SELECT id FROM sessions WHERE project_id = ? AND digest IS NULL LIMIT ?)"
    return db.select(Session, f"{where} ORDER BY id", project, most)


def cited_by(db: Store, ref: str) -> list[Session]:
    """The sessions that a memory cites, themselves or by an episode."""
    where = """id IN (SELECT session_id FROM links JOIN episodes ON ref = target WHERE source = ?1)
        OR name IN (SELECT substr(target, 9) FROM links WHERE source = ?1)"""
    return db.select(Session, where, ref)


def last_activity(db: Store, project: int | None, at_least: int | None = None) -> str:
    latest = find(db, project, at_least=at_least, latest=1)
    return latest[0].ended if latest else ""


def clients(db: Store, project: int | None = None) -> list[str]:
    sql = "SELECT DISTINCT client FROM sessions WHERE project_id = ifnull(?, project_id)"
    return db.column(sql, project)


def count(db: Store, project: int | None = None) -> int:
    sql = "SELECT count(*) FROM sessions WHERE client != ?"  # the names' index has all it needs
    return db.number(f"{sql} AND +project_id = ?", LOG, project) if project else db.number(sql, LOG)


def id_of(db: Store, news: "SessionNews", project: int) -> int:
    return next((one.id for one in find(db, project, name=news.id, client=news.client)), 0)


def create(db: Store, news: "SessionNews", project: int, folder: str, is_placed: bool) -> int:
    place = {"project_id": project, "folder": folder, "is_placed": is_placed}
    return db.insert("sessions", name=news.id, client=news.client, **place).lastrowid or 0


def extend(db: Store, session_id: int, news: "SessionNews", episodes: "list[Episode]") -> None:
    """Record what a part of a transcript adds to its session.

    Where the parts disagree, a session is scripted unless a person has spoken in it.
    """
    times = [episode.time for episode in episodes]
    branches = [e.branch for e in episodes if e.branch and e.actor != "subagent"]
    sql = """
        UPDATE sessions SET
            started = iif(started = '' OR :started BETWEEN '0' AND started, :started, started),
            ended = max(ended, :ended),
            branch = iif(:branch = '', branch, :branch),
            scripted = iif(started = '' OR scripted = :scripted, :scripted, NOT EXISTS (
                SELECT 1 FROM episodes
                WHERE session_id = :row AND kind != 'call' AND actor IN ('user', 'channel')
            )),
            title = iif(:title = '', title, :title),
            custom_title = iif(:custom_title = '', custom_title, :custom_title),
            pull_request = iif(:pull_request = '', pull_request, :pull_request),
            interrupted = max(interrupted, :interrupted),
            machine = iif(started = '' OR machine != '', :machine, '')
        WHERE id = :row
    """
    span = {"started": min(times, default=""), "ended": max(times, default="")}
    branch = branches[-1] if branches else ""
    db.execute(sql, vars(news) | span | {"branch": branch, "row": session_id})
    mark_changed(db, session_id, keep_summary=not episodes)


def recast(db: Store, session_id: int, folder: str, scripted: bool) -> None:
    """Set a session's folder, times and branch anew, after its episodes were replaced."""
    sql = """
        UPDATE sessions SET folder = ?2, scripted = ?3,
            (started, ended) = (
                SELECT ifnull(min(time), ''), ifnull(max(time), '') FROM episodes
                WHERE session_id = ?1
            ),
            branch = ifnull((
                SELECT branch FROM episodes
                WHERE session_id = ?1 AND branch != '' AND actor != 'subagent' ORDER BY id DESC
            ), '')
        WHERE id = ?1
    """
    db.run(sql, session_id, folder, scripted)


def relabel(db: Store, session_id: int, **labels: str | None) -> None:
    db.update("sessions", "id = ?", session_id, **labels)
    mark_changed(db, session_id, keep_summary=True)


def set_digest(db: Store, session_id: int, digest: dict[str, object], substance: int) -> None:
    db.update("sessions", "id = ?", session_id, digest=digest, substance=substance)


def drop_digests(db: Store) -> None:
    db.update("sessions", "1", digest=None)
    projects.mark_stale(db, None)


def mark_changed(db: Store, session_id: int, keep_summary: bool = False) -> None:
    """Have a session digested again, and its project's views rendered."""
    sql = "UPDATE sessions SET digest = NULL, summary = iif(?, summary, NULL) WHERE id = ?"
    projects.mark_changed(db, db.number(f"{sql} RETURNING project_id", keep_summary, session_id))


def delete_if_empty(db: Store, session_ids: list[int]) -> None:
    is_empty = "NOT EXISTS (SELECT 1 FROM episodes WHERE session_id = sessions.id)"
    db.run(f"DELETE FROM sessions WHERE id {IN_LIST} AND {is_empty}", session_ids)
