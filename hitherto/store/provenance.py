"""Finding the episodes that made a commit, or changed a file."""

from hitherto.store import projects
from hitherto.store.db import IN_LIST, Store

_MADE = """
    SELECT ref FROM commits CROSS JOIN episodes ON id = episode_id
    WHERE episode_id BETWEEN ? AND ? AND NOT retired
"""


def message(db: Store, project: int, sha: str) -> str:
    """The ref of a commit's stored message."""
    return db.text(f"{_MADE} AND kind = 'commit' AND sha = ?", *projects.id_range(project), sha)


def calls(
    db: Store, project: int, sha: str, subjects: list[str], span: tuple[str, str]
) -> list[str]:
    """The refs of the calls that made a commit, the latest first.

    A rebase or a squash changes its hash. Then its subjects tell, within that span of time.
    """
    sql = f"""{_MADE} AND kind = 'call'
        AND (length(sha) > 6 AND instr(?, sha) = 1 OR subject {IN_LIST} AND time BETWEEN ? AND ?)
        ORDER BY time DESC
    """
    return db.column(sql, *projects.id_range(project), sha, subjects, *span)


def edits(db: Store, project: int, paths: list[str], span: tuple[str, str]) -> list[str]:
    """The refs of the calls that changed these files within a span of time, the latest first."""
    sql = f"""
        SELECT ref FROM touches CROSS JOIN episodes ON id = episode_id
        WHERE touches.path {IN_LIST} AND episode_id BETWEEN ? AND ? AND time BETWEEN ? AND ?
            AND action IN ('edit', 'write', 'run') AND outcome NOT IN ('failed', 'refused')
            AND NOT (retired OR undone)
        ORDER BY time DESC LIMIT 50
    """
    return db.column(sql, paths, *projects.id_range(project), *span)
