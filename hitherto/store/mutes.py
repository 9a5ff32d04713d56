"""What the user never wants injected again. Hooks import this too."""

from hitherto.store import projects, state
from hitherto.store.db import Store


def listed(db: Store) -> list[str]:
    """The refs that the user named, of the records that are still there."""
    return db.column("""
        SELECT ref FROM mutes WHERE ref IN (SELECT ref FROM memories WHERE ref = mutes.ref)
            OR ref IN (SELECT ref FROM episodes WHERE ref = mutes.ref)
    """)


def in_all_forms(db: Store) -> set[str]:
    """Those refs, the episodes that a muted memory cites, and what was learnt from a muted one."""
    sql = """
        SELECT ref FROM mutes
        UNION ALL SELECT target FROM mutes CROSS JOIN links ON source = ref AND relation = 'cites'
        UNION ALL SELECT source FROM mutes CROSS JOIN links ON target = mutes.ref
            JOIN memories m ON m.ref = source
            WHERE relation = 'cites' AND origin IN ('overheard', 'finding')
    """
    return set(db.column(sql))


def set_muted(db: Store, ref: str, muted: bool) -> None:
    sql = (
        "INSERT OR IGNORE INTO mutes (ref) VALUES (?)"
        if muted
        else "DELETE FROM mutes WHERE ref = ?"
    )
    if db.run(sql, ref).rowcount:
        projects.mark_stale(db, None)
        state.put(db, "safekeeping_due", "1")
