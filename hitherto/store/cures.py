"""What got failing commands to work, ready for the failure hook."""

from hitherto.store.db import Record, Store


class StoredCure(Record):
    TABLE = "cures"

    session_id: int
    signature: str
    error: str
    ref: str
    time: str
    programs: str
    files: str
    text: str


def find(db: Store, project: int, signature: str, not_in_session: str) -> list[StoredCure]:
    """The latest first, but those that consist of edits last."""
    where = """signature = ? AND EXISTS (
        SELECT 1 FROM sessions WHERE id = session_id AND project_id = ? AND name != ?
    ) ORDER BY files != '', time DESC"""
    return db.select(StoredCure, where, signature, project, not_in_session)


def replace(db: Store, session_id: int, cures: list[dict[str, str]]) -> None:
    db.run("DELETE FROM cures WHERE session_id = ?", session_id)
    for fields in cures:
        db.insert("cures", session_id=session_id, **fields)
