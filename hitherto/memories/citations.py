"""Tying a memory to the session in which it was written."""

from dataclasses import dataclass

from hitherto.memories.write import write
from hitherto.model import Link, Linking
from hitherto.store import links, memories
from hitherto.store.db import Store

UNKNOWN_SESSION = "unknown"  # a write from a session, which only its transcript can name
_LAST_PROMPT = """
    SELECT ref FROM episodes e JOIN sessions s ON s.id = session_id
    WHERE s.name = ? AND (actor = 'user' OR kind = 'plan' AND outcome = 'ok') AND time <= ?
    ORDER BY time DESC, e.id DESC LIMIT 1
"""


@dataclass(frozen=True)
class Citation:
    ref: str
    record_id: str


def for_session(db: Store, session: str, time: str = "9999") -> tuple[str, ...]:
    """The session, and the prompt that it was answering if that has been captured yet."""
    if session == UNKNOWN_SESSION:
        return ()
    return (f"session:{session}", *db.column(_LAST_PROMPT, session, time))


def from_transcripts(db: Store) -> None:
    """Cite the prompt before each captured `remember` call.

    The transcript lags the call, and after `/clear` a server still holds the old session's id, so
    the call's own record is the evidence that settles it.
    """
    sql = """
        SELECT output, time, name FROM sessions s CROSS JOIN episodes ON s.id = session_id
        WHERE via = 'remember' AND output != '' AND s.digest IS NULL
    """
    for written, time, session in db.execute(sql).fetchall():
        for ref in written.split():
            wanted = for_session(db, session, time) if memories.by_ref(db, ref) else ()
            for target in set(wanted) - set(links.targets(db, ref, "cites")):
                write(db, Linking(Link(ref, "cites", target), author="capture"))


def of(db: Store, ref: str) -> list[Citation]:
    """A session is named by itself only while none of its episodes is cited."""
    sql = """
        SELECT e.ref, record_id, 'session:' || s.name FROM links
        JOIN episodes e ON e.ref = target JOIN sessions s ON s.id = session_id
        WHERE source = ? AND relation = 'cites' ORDER BY time
    """
    rows = db.execute(sql, (ref,)).fetchall()
    others = set(links.targets(db, ref, "cites")) - {name for row in rows for name in row}
    return [Citation(*row[:2]) for row in rows] + [
        Citation(other, other.removeprefix("session:")) for other in sorted(others)
    ]
