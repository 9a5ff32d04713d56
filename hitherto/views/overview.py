"""The morning's overview across projects."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from hitherto import clock
from hitherto.model import AGENTS
from hitherto.privacy.policy import Policy
from hitherto.store import Store, memories, projects, runs, sessions
from hitherto.store.memories import Memory
from hitherto.store.sessions import WORK, Session
from hitherto.views import digest, fates

LIVE_DAYS = 14
MOST = 30


@dataclass(frozen=True)
class Overview:
    today: str
    yesterday: list[Session]
    threads: list[Memory]
    blockers: list[Memory]
    changes: int  # memories that the agents have changed since yesterday began


def gather(db: Store) -> Overview:
    midnight = datetime.combine(clock.local(clock.now()).date(), time())
    start, end = clock.stamp(midnight - timedelta(days=1)), clock.stamp(midnight)
    hidden, unlisted = Policy(db).kept_out_memories(), Policy(db).kept_out_sessions()

    def live(tag: str, since: str) -> list[Memory]:
        found = memories.find(db, states=["active"], kinds=["insight"], tags=[tag], order="best")
        allowed = [finding for finding in found if finding.project_id and finding.ref not in hidden]
        return [finding for finding in allowed if _is_live(db, finding, since)][:MOST]

    worked = sessions.find(db, since=start, substance=WORK, is_digested=True)
    worked = [session for session in worked if not session.scripted] or worked
    yesterday = [s for s in worked if s.started < end and s.id not in unlisted]
    yesterday.sort(key=lambda session: (projects.get(db, session.project_id).name, session.ended))
    changed = {change.ref for change in runs.changes(db, AGENTS, start) if change.ref}
    threads = live("thread", clock.shift(end, days=-LIVE_DAYS))
    return Overview(end, yesterday[:MOST], threads, live("blocker", ""), len(changed))


def _is_live(db: Store, finding: Memory, since: str) -> bool:
    """Whether a session has touched on it since then, whose work is not merged or deleted."""
    cited, known = sessions.cited_by(db, finding.ref), fates.load(db, finding.project_id or 0)
    if known.names_deleted(finding.text) or not any(session.ended >= since for session in cited):
        return False
    if "thread" not in finding.tags:
        return True
    committing = [session for session in cited if session.digest and digest.load(session).commits]
    last = max(committing, key=lambda session: session.ended, default=None)
    return not last or digest.merge_time(last, known) is None
