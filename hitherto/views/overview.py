"""The morning's overview across projects."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from hitherto import clock
from hitherto.model import AGENTS
from hitherto.privacy.policy import Policy
from hitherto.store import Store, memories, projects, runs, sessions
from hitherto.store.memories import Memory
from hitherto.store.sessions import WORK, Session

LIVE_DAYS = 14
MOST = 30


@dataclass(frozen=True)
class Overview:
    today: str
    yesterday: list[Session]
    threads: list[Memory]
    blockers: list[Memory]
    changes: list[tuple[str, str, Memory]]  # since yesterday began, each with its agent and action


def gather(db: Store) -> Overview:
    midnight = datetime.combine(clock.local(clock.now()).date(), time())
    start, end = clock.stamp(midnight - timedelta(days=1)), clock.stamp(midnight)
    hidden = Policy(db).kept_out_projects()

    def live(tag: str, since: str) -> list[Memory]:
        found = memories.find(db, states=["active"], kinds=["insight"], tags=[tag], order="best")
        allowed = [finding for finding in found if finding.project_id not in (None, *hidden)]
        return [f for f in allowed if any(s.ended >= since for s in sessions.cited_by(db, f.ref))][
            :MOST
        ]

    worked = sessions.find(db, since=start, substance=WORK, is_digested=True)
    worked = [session for session in worked if not session.scripted] or worked
    yesterday = [s for s in worked if s.started < end and s.project_id not in hidden]
    yesterday.sort(key=lambda session: (projects.get(db, session.project_id).name, session.ended))
    changes = [change for change in _changes(db, start) if change[2].project_id not in hidden]
    threads = live("thread", clock.shift(end, days=-LIVE_DAYS))
    return Overview(end, yesterday[:MOST], threads, live("blocker", ""), changes[:MOST])


def _changes(db: Store, since: str) -> Iterator[tuple[str, str, Memory]]:
    for agent, action, ref in dict.fromkeys(
        (c.agent, c.action, c.ref) for c in runs.changes(db, AGENTS, since)
    ):
        memory = memories.require(db, ref)
        stands = memory.is_current or memory.decided_by == agent or action == "merge"
        if stands and action not in ("propose", "expire"):
            yield agent, action, memory
