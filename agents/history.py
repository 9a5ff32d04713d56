"""A project's sessions as the agents read them: in order, and one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Row

from hitherto import clock
from hitherto.model import Episode
from hitherto.store import episodes
from hitherto.store.db import Store
from hitherto.work import results

RECENT_DAYS = 90  # before the project's last session, so that a holiday forgets nothing


@dataclass(frozen=True)
class Past:
    """One session, less what was forgotten of it."""

    session: Row
    episodes: list[Episode]

    @property
    def calls(self) -> list[Episode]:
        return [e for e in self.episodes if results.is_project_work(e, self.session["folder"])]

    def relative(self, text: str) -> str:
        return text.replace(f"{self.session['folder']}/", "")


def read(db: Store, project: int, days: int = 0) -> Iterator[Past]:
    """The clients' sessions by last activity; with ``days``, only the recent ones."""
    latest = last_activity(db, project)
    since = clock.shift(latest, days=-days) if days and latest else ""
    sql = """
        SELECT id FROM sessions WHERE project_id = ? AND client != 'git' AND ended >= ?
        ORDER BY ended, id
    """
    for (number,) in db.execute(sql, (project, since)).fetchall():
        session = db.row("SELECT * FROM sessions WHERE id = ?", number)
        if session and (found := episodes.of_session(db, number)):
            yield Past(session, found)


def last_activity(db: Store, project: int) -> str:
    sql = "SELECT max(ended) FROM sessions WHERE project_id = ? AND client != 'git'"
    return db.text(sql, project)


def is_users_word(episode: Episode) -> bool:
    """Whether a person typed it, or approved it as a plan."""
    if episode.kind == "plan":
        return episode.outcome in ("", "ok") and episode.actor != "subagent"
    return episode.kind == "prompt" and episode.via != "slash"


def may_state_rules(episode: Episode) -> bool:
    """An answer only picks among the model's own words."""
    return is_users_word(episode) and episode.via != "answer"


def evidence_of(db: Store, memory: str) -> list[str]:
    """The episodes that a memory cites and that are not forgotten, oldest first."""
    sql = """
        SELECT ref FROM links JOIN episodes ON ref = target
        WHERE source = ? AND relation = 'cites' AND NOT retired ORDER BY time, id
    """
    return db.column(sql, memory)
