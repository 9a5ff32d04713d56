"""Looking memories up. Only memories/write.py changes them."""

from sqlite3 import Row

from hitherto.errors import HithertoError
from hitherto.store.db import Store

IS_CURRENT = "state IN ('active', 'disputed')"
IN_SIGHT = "(project_id = :project OR project_id IS NULL)"
# What no agent may retire or rewrite: it is pinned, or somebody wrote or edited its note.
IS_PROTECTED = """(pinned OR decided_by = 'vault'
    OR EXISTS (SELECT 1 FROM versions WHERE memory_id = m.id AND author = 'vault'))"""
IS_FINDING = "(kind = 'insight' AND key GLOB 'found:*')"
# What an agent made of its evidence, which it counts and quotes: a finding, or an overheard rule.
IS_DERIVED = f"({IS_FINDING} OR confidence < 1 AND NOT pinned)"

# Of those, what somebody has forgotten, undone or replaced, and no agent may make again.
IS_REFUSED = f"""(standing = 'retired' AND decided_by != 'consolidate'
    OR {IS_FINDING} AND state = 'superseded')"""


def has_tag(tag: str) -> str:
    """SQL for one of our own tags."""
    return f"instr(tags, '\"{tag}\"')"


def by_ref(db: Store, ref: str) -> Row | None:
    return db.row("SELECT * FROM shown_memories WHERE ref = ?", ref)


def by_key(db: Store, project: int | None, key: str) -> Row | None:
    return db.row("SELECT * FROM shown_memories WHERE key = ? AND project_id IS ?", key, project)


def require(db: Store, ref: str) -> Row:
    if found := by_ref(db, ref):
        return found
    raise HithertoError(f"No memory has the ref {ref[:60]!r}. `hitherto list` shows them.")


def history(db: Store, memory_id: int) -> list[Row]:
    """Every version, oldest first, from when it first held to when it last did."""
    sql = """
        SELECT version, text, author, recorded, min(valid_from) AS valid_from,
            iif(count(valid_until) = count(*), max(valid_until), NULL) AS valid_until
        FROM versions v JOIN spans ON version_id = v.id
        WHERE memory_id = ? GROUP BY v.id ORDER BY version
    """
    return db.execute(sql, (memory_id,)).fetchall()
