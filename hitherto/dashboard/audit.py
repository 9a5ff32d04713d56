"""The record: what sessions were sent, what that cost, and what changed each memory."""

from dataclasses import dataclass
from itertools import groupby

from hitherto import clock
from hitherto.api import mute, stats
from hitherto.dashboard.visit import Values, Visit
from hitherto.store import Store, injections, sessions, versions
from hitherto.store import events as stored_events
from hitherto.store import runs as stored_runs
from hitherto.store.injections import Injection
from hitherto.views import digest

SESSIONS, EVENTS, RUNS, CHANGES = 10, 50, 15, 30


@dataclass(frozen=True)
class Delivery:
    """One greeting or hint. Its items, each on a new line, are the text that was sent."""

    time: str
    moment: str
    trigger: str
    items: list[Injection]

    @property
    def size(self) -> int:
        return sum(item.size + 1 for item in self.items) - 1


def deliveries(db: Store, session: str) -> list[Delivery]:
    sent = groupby(injections.of_session(db, session), lambda i: (i.time, i.moment))
    found = [(*when, list(items)) for when, items in sent]
    return [Delivery(time, moment, max(i.trigger for i in own), own) for time, moment, own in found]


def audit(visit: Visit) -> Values:
    db, shown = visit.db, []
    names = injections.sessions(db, visit.project_id, SESSIONS + 1, visit.page * SESSIONS)
    for name in names[:SESSIONS]:
        row = next(iter(sessions.find(db, name=name)), None)  # it may not be captured yet
        title = digest.title(db, digest.load(row)) if row and row.digest else ""
        shown.append((name, row, title, deliveries(db, name)))
    return {"sessions": shown, "has_more": len(names) > SESSIONS}


def cost(visit: Visit) -> Values:
    return {"injected": stats.injected(visit.db, visit.project_id), "muted": mute.list_muted()}


def events(visit: Visit) -> Values:
    db = visit.db
    found = stored_events.page(db, visit.project_id, EVENTS + 1, visit.page * EVENTS)
    told = [(e, versions.text_at(db, e.ref, e.time) if e.ref else e.text) for e in found[:EVENTS]]
    # Format 1 logged each edit twice.
    alike = groupby(told, lambda t: (t[0].ref or t[0].id, t[0].type, clock.minute(t[0].time), t[1]))
    return {"events": [next(same) for _, same in alike], "has_more": len(found) > EVENTS}


def runs(visit: Visit) -> Values:
    """The agents' runs with their first changes, or all for the run named by ``only``."""
    db, shown, only = visit.db, [], visit.asked.get("only")
    found = stored_runs.page(db, RUNS + 1, visit.page * RUNS)
    for run in found[:RUNS]:
        made = stored_runs.made_by(db, run, visit.project_id)
        some = made if only == str(run.id) else made[:CHANGES]
        shown.append((run, len(made), [(c, versions.text_at(db, c.ref, c.time)) for c in some]))
    return {"runs": shown, "has_more": len(found) > RUNS}
