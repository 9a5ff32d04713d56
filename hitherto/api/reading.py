"""Reading one thing whole, and listing memories."""

import json
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from sqlite3 import Row

from hitherto.api import access, options
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.memories import citations, drafts, graph
from hitherto.memories.citations import Citation
from hitherto.memories.graph import Neighbour
from hitherto.model import CURRENT, STATES
from hitherto.search import content
from hitherto.store import links, memories
from hitherto.store.db import Store
from hitherto.text import one_line


@dataclass(frozen=True)
class Version:
    version: int
    text: str
    author: str
    recorded: str
    valid_from: str
    valid_until: str | None


@dataclass(frozen=True)
class Memory(Version):
    ref: str
    kind: str
    state: str
    key: str | None
    scope: str
    tags: list[str]
    importance: float
    confidence: float
    pinned: bool
    expires: str | None
    cites: list[Citation]
    superseded_by: list[str]
    disputed_with: list[str]
    type: str = "memory"


@dataclass(frozen=True)
class EpisodeRecord:
    ref: str
    kind: str
    state: str
    text: str
    time: str
    actor: str
    session: str
    record_id: str
    version: int = 1
    type: str = "episode"


@dataclass(frozen=True)
class Reading:
    record: Memory | EpisodeRecord
    history: list[Version] = field(default_factory=list)
    links: list[Neighbour] = field(default_factory=list)

    def flat(self) -> dict[str, object]:
        return vars(self.record) | {"history": self.history, "links": self.links}


@dataclass(frozen=True)
class Listing:
    memories: list[Memory]
    next_cursor: str | None


def read(
    name: str, *, history: bool = False, depth: int = 0, project: Folder = None, is_use: bool = True
) -> Reading:
    """A use raises a memory a little in later searches."""
    if not 0 <= depth <= graph.DEPTH_LIMIT:
        raise HithertoError(f"A walk goes at most {graph.DEPTH_LIMIT} links deep. Use less depth.")
    with access.opened() as db:
        ref = access.resolve(db, name, project)
        row = memories.by_ref(db, ref)
        scope = (row and row["project_id"]) or access.project_id(db, project)
        around = graph.walk(db, ref, depth, scope)
        if not row:
            return Reading(_episode(db, ref), links=around)
        with suppress(sqlite3.OperationalError), db.hurrying():  # not worth failing a read for
            db.execute("UPDATE memories SET uses = uses + ? WHERE ref = ?", (is_use, ref))
        versions = [Version(*v) for v in memories.history(db, row["id"])] if history else []
        return Reading(_memory(db, row), versions, around)


def list_memories(
    *,
    state: str | None = None,
    kind: str | None = None,
    tag: str | None = None,
    limit: int = options.PAGE,
    cursor: str | None = None,
    project: Folder = None,
) -> Listing:
    """The project's memories and the global ones, newest first; by default the current ones."""
    sql = f"""
        SELECT * FROM shown_memories WHERE {memories.IN_SIGHT} AND (id < :before OR NOT :before)
            AND state IN (SELECT value FROM json_each(:states)) AND kind = ifnull(:kind, kind)
            AND (:tag IS NULL OR :tag IN (SELECT value FROM json_each(tags)))
        ORDER BY id DESC LIMIT :limit + 1
    """
    values = {
        "before": options.page(limit, cursor),
        "states": json.dumps(_states(state)),
        "kind": drafts.kind(kind) if kind else None,
        "tag": drafts.label("tag", tag).lower() if tag else None,
        "limit": limit,
    }
    with access.opened() as db:
        rows = db.execute(sql, values | {"project": access.project_id(db, project)}).fetchall()
        found = [_memory(db, row) for row in rows[:limit]]
    return Listing(found, str(rows[limit - 1]["id"]) if len(rows) > limit else None)


def previews(refs: list[str], length: int) -> dict[str, str]:
    with access.connected() as db:
        found = filter(None, (memories.by_ref(db, ref) for ref in refs))
        return {memory["ref"]: one_line(memory["text"], length) for memory in found}


def has_later_session(session: str) -> bool:
    """Whether another session of the same project has been active since."""
    sql = """
        SELECT 1 FROM sessions own JOIN sessions other USING (project_id)
        WHERE own.name = ? AND other.client = own.client AND other.ended > own.ended
    """
    with access.opened() as db:
        return bool(db.number(sql, session))


def _states(state: str | None) -> tuple[str, ...]:
    name = (state or "").lower()
    if name not in ("", "all", *STATES):
        raise HithertoError(f"There is no state {name[:40]!r}. Use {', '.join(STATES)} or all.")
    return {"": CURRENT, "all": STATES}.get(name, (name,))


def _memory(db: Store, row: Row) -> Memory:
    ref, state = row["ref"], row["state"]
    plain = {name: row[name] for name in Memory.__dataclass_fields__.keys() & row.keys()}
    plain.update(tags=json.loads(row["tags"]), pinned=bool(row["pinned"]))
    return Memory(
        **plain,
        scope="project" if row["project_id"] else "global",
        cites=citations.of(db, ref),
        superseded_by=links.sources(db, "supersedes", ref) if state == "superseded" else [],
        disputed_with=links.either_way(db, ref, "contradicts") if state == "disputed" else [],
    )


def _episode(db: Store, ref: str) -> EpisodeRecord:
    sql = "SELECT e.*, name FROM episodes e JOIN sessions s ON s.id = session_id WHERE ref = ?"
    row = db.execute(sql, (ref,)).fetchone()
    state, text = "retired" if row["retired"] else "active", content.of_episode(row)
    return EpisodeRecord(
        ref, row["kind"], state, text, row["time"], row["actor"], row["name"], row["record_id"]
    )
