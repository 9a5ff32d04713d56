"""Marking the stored episodes that a transcript later says were rewound."""

from hitherto.store import sessions
from hitherto.store.db import IN_LIST, Store


def mark(db: Store, session_id: int, refs: set[str]) -> list[int]:
    """Returns the ids that changed. What a fork shares with its origin stands in the origin."""
    sql = f"""
        UPDATE episodes SET detail = json_set(ifnull(detail, '{{}}'), '$.undone', json('true'))
        WHERE ref {IN_LIST} AND +session_id = ? AND NOT undone RETURNING id
    """
    if changed := db.numbers(sql, sorted(refs), session_id) if refs else []:
        sessions.mark_changed(db, session_id)
    return changed
