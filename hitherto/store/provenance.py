"""Finding the episodes that made a commit or changed a file, and where memories are from."""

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


def folders(db: Store) -> dict[str, str]:
    """By ref, the folder in which each memory of a project was written or read, if known."""
    sql = "SELECT ref, folder FROM memories WHERE folder != '' AND project_id IS NOT NULL"
    return dict(db.run(sql).fetchall())


def sessions(db: Store) -> list[tuple[str, int | None, str]]:
    """Each memory's ref with a session that it cites: its id, if it is stored, and its name."""
    sql = """
        SELECT source, s.id, s.name FROM links
        CROSS JOIN episodes e ON e.ref = target JOIN sessions s ON s.id = e.session_id
        WHERE relation = 'cites'
        UNION SELECT source, s.id, substr(target, 9) FROM links
        LEFT JOIN sessions s ON s.name = substr(target, 9)
        WHERE relation = 'cites' AND target GLOB 'session:*'
    """
    return db.run(sql).fetchall()
