"""SessionStart: print the stored greeting, after letting the worker catch up if it must."""

from hitherto.hooks import allowed

from hitherto import clock, log
from hitherto.capture import backlog, shown
from hitherto.privacy.policy import Policy
from hitherto.store import db as store
from hitherto.store import greetings, meta, projects
from hitherto.store.db import DatabaseError, Store
from hitherto.system import spawn
from hitherto.system.checkout import Checkout

BUDGET = 1.5  # seconds; a usual backlog takes a small part of it
PAUSED = "Hitherto is paused in this project. `hitherto resume` turns it on again."
BEHIND = "Hitherto is still catching up, so the latest work may be missing."
CRASHING = "Hitherto's {} hook keeps crashing. See `hitherto status`."


class Found:
    def __init__(self, text: str = "", banner: str = "", is_fresh: bool = False) -> None:
        self.text, self.banner, self.is_fresh = text, banner, is_fresh
        self.agents_are_due = False


def respond(event: dict[str, str], client: str) -> tuple[str, str]:
    """The context for the model, and the banner for the user."""
    transcript = event.get("transcript_path", "")
    compacted = event.get("session_id", "") if event.get("source") == "compact" else ""
    checkout, warning = allowed.checkout(event), ""
    try:
        found = _look_up(checkout, transcript, compacted, client)
        if not found.is_fresh or log.failure():
            in_time = spawn.run(checkout.folder, transcript, compacted, client, seconds=BUDGET)
            found = _look_up(checkout, transcript, compacted, client)
            warning = _warning(log.failure()) or ("" if in_time else BEHIND)
        if found.agents_are_due:
            spawn.start(job="hitherto.api.improving:make_up_missed_runs")
    except DatabaseError as error:
        found, warning = Found(), _warning(store.explain(error))
        log.error("greeting failed", error)
    if crashing := [hook for hook in log.crashing_hooks() if hook != "SessionStart"]:
        warning = warning or CRASHING.format(crashing[0])
    if compacted:
        shown.start_over(compacted)
    # Only memories count as shown: of an episode the greeting has a line, and a hint has more.
    named = [line[-14:-1] for line in found.text.splitlines() if line[-15:-13] in ("[m", "[e")]
    refs = [ref if ref[0] == "m" else shown.BRIEFLY + ref for ref in named]
    shown.add(event.get("session_id", ""), "greeting", refs)
    return "\n".join(filter(None, [warning, found.text])), warning or found.banner


def _look_up(checkout: Checkout, transcript: str, compacted: str, client: str) -> Found:
    db = store.connect_if_current(allowed.PATIENCE)
    if db is None:
        return Found()
    with db:
        found = _stored(db, checkout, compacted, client)
        found.agents_are_due = (meta.get(db, "agents_due") or clock.NEVER) <= clock.now()
        if not meta.has_current_settings(db) or backlog.nearby(db, transcript):
            found.is_fresh = False
        return found


def _stored(db: Store, checkout: Checkout, compacted: str, client: str) -> Found:
    policy = Policy(db)
    if meta.get(db, "no_greeting") or policy.is_excluded(checkout):
        return Found(is_fresh=True)
    if policy.is_paused(checkout):
        return Found(banner=PAUSED, is_fresh=True)
    project = projects.find(db, checkout)
    lead = greetings.lead(db, project, checkout.branch, compacted)
    if row := greetings.get(db, project, lead, client):
        return Found(*row)
    row = greetings.get(db, project, "")  # better than nothing, should the worker fail
    return Found(row["text"], row["banner"]) if row else Found()


def _warning(failure: str) -> str:
    return failure and f"Hitherto may be missing recent work ({failure}) See `hitherto status`."
