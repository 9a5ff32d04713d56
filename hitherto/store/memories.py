"""Memories, each with the text of its current version. Changes go through memories/write.py."""

from collections.abc import Collection
from typing import Literal, TypedDict, Unpack

from hitherto.errors import HithertoError
from hitherto.model import CURRENT, Origin, Standing, checksum
from hitherto.store import injections
from hitherto.store.db import IN_LIST, Record, Store
from hitherto.store.team import MARK

_ORDERS = {
    "oldest": "id",
    "newest": "id DESC",
    "best": "pinned DESC, importance DESC, valid_from DESC, id DESC",
}


class Memory(Record):
    TABLE = "memories_with_text"

    id: int
    ref: str
    project_id: int | None
    project: str  # its name
    scope: Literal["project", "global"]
    origin: Origin
    folder: str  # the work tree in which it was written or last imported, if known
    key: str | None
    kind: str
    tags: list[str]
    importance: float
    adjustment: float
    confidence: float
    pinned: bool
    expires: str | None
    standing: Standing
    standing_since: str
    decided_by: str
    uses: int
    state: str
    valid_from: str
    valid_until: str | None
    due: str | None
    reached: str
    is_protected: bool  # from the agents: it is pinned, or somebody wrote or edited its note
    version: int
    version_id: int
    author: str
    recorded: str
    text: str
    detail: dict[str, list[str]]

    @property
    def is_current(self) -> bool:
        return self.state in CURRENT

    @property
    def marked_text(self) -> str:
        """For a preview that has no other place to say whose it is."""
        return f"From {MARK}: {self.text}" if self.origin == "team" else self.text

    @property
    def is_derived(self) -> bool:
        """Whether an agent made it of evidence, which it counts and may quote."""
        return self.origin == "finding" or (self.origin == "overheard" and not self.pinned)

    @property
    def is_refused(self) -> bool:
        """Whether somebody has forgotten, undone or replaced it, so no agent makes it again."""
        is_rejected = self.standing == "retired" and self.decided_by != "consolidate"
        return is_rejected or (self.origin == "finding" and self.state == "superseded")

    @property
    def given_importance(self) -> float:
        return round(self.importance - self.adjustment, 6)


class Changes(TypedDict, total=False):
    project_id: int | None
    origin: Origin
    key: str | None
    kind: str
    tags: Collection[str]
    importance: float
    adjustment: float
    confidence: float
    pinned: bool
    expires: str | None
    standing: Standing
    standing_since: str
    decided_by: str
    uses: int
    state: str
    version: int
    valid_from: str
    valid_until: str | None
    due: str | None
    lapsed: str | None


def by_ref(db: Store, ref: str | None) -> Memory | None:
    return db.first(Memory, "ref = ?", ref)


def by_key(db: Store, project: int | None, key: str | None) -> Memory | None:
    # Without the plus, SQLite reads the whole project rather than the index of keys.
    return db.first(Memory, "key = ? AND +project_id IS ?", key, project)


def require(db: Store, ref: str) -> Memory:
    if found := by_ref(db, ref):
        return found
    raise HithertoError(f"No memory has the ref {ref[:60]!r}. `hitherto list` shows them.")


def finding_key(agent: str, identity: str) -> str:
    """The key under which an agent keeps a finding."""
    return f"found:{agent}:{checksum(identity)[:12]}"


def find(
    db: Store,
    *scopes: int | None,
    states: Collection[str] | None = None,
    kinds: Collection[str] | None = None,
    origins: Collection[Origin] | None = None,
    tags: Collection[str] | None = None,
    is_import: bool | None = None,
    team: Collection[str] | None = (),
    before: int | None = None,
    order: Literal["oldest", "newest", "best"] = "oldest",
    limit: int = -1,
) -> list[Memory]:
    """The memories of some projects, where None is the global scope; with no scope, all.

    The team's notes are not the user's to pass on or to learn from, so only those are found whose
    refs ``team`` has, or all if it is None.
    """
    tests = {
        f"ifnull(project_id, 0) {IN_LIST}": [scope or 0 for scope in scopes] or None,
        f"state {IN_LIST}": states,
        f"kind {IN_LIST}": kinds,
        f"origin {IN_LIST}": origins,
        f"EXISTS (SELECT 1 FROM json_each(tags) t WHERE t.value {IN_LIST})": tags,
        "(origin = 'import' AND NOT pinned) = ?": is_import,
        f"(origin != 'team' OR ref {IN_LIST})": team,
        "id < ?": before,
    }
    return db.find(Memory, dict(tests), f"{_ORDERS[order]} LIMIT {limit:d}")


def of_project(db: Store, project: int | None) -> list[Memory]:
    """A project's own memories or, with None, every memory."""
    return find(db, project, team=None) if project else find(db, team=None)


def linking_to(db: Store, nodes: list[str], relation: str | None = None) -> list[Memory]:
    sources = f"SELECT source FROM links WHERE target {IN_LIST} AND relation = ifnull(?, relation)"
    return db.select(Memory, f"ref IN ({sources}) ORDER BY ref", nodes, relation)


def count_current(db: Store, project: int, kinds: Collection[str]) -> int:
    """How many current memories of these kinds the project and the global scope have."""
    sql = "SELECT count(*) FROM memories WHERE ifnull(project_id, 0) IN (?, 0) AND origin != 'team'"
    return db.number(f"{sql} AND state {IN_LIST} AND kind {IN_LIST}", project, CURRENT, kinds)


def count(db: Store) -> int:
    return db.number("SELECT count(*) FROM memories")


def next_due(db: Store) -> str:
    return db.text("SELECT min(due) FROM memories WHERE due IS NOT NULL")


def out_of_date(db: Store, now: str) -> list[str]:
    """The refs whose state must be worked out again, since time has passed or gone back."""
    sql = "SELECT ref FROM memories WHERE"
    return db.column(f"{sql} due <= ?1 UNION {sql} lapsed > ?1", now)


def create(db: Store, ref: str, origin: Origin, folder: str = "") -> int:
    """Add a memory that still needs its first version, and return its id."""
    row = db.insert("memories", ref=ref, origin=origin, folder=folder, kind="project", version=1)
    return row.lastrowid or 0


def update(db: Store, ref: str, **changes: Unpack[Changes]) -> None:
    db.update("memories", "ref = ?", ref, **changes)


def note_write(db: Store, ref: str, time: str) -> None:
    db.run("UPDATE memories SET reached = max(reached, ?) WHERE ref = ?", time, ref)


def note_import(db: Store, ref: str, folder: str) -> None:
    where = "ref = ? AND origin = 'import' AND folder != ?"
    db.update("memories", where, ref, folder, folder=folder)


def delete(db: Store, ref: str) -> None:
    injections.erase(db, [ref])
    db.run("DELETE FROM memories WHERE ref = ?", ref)
