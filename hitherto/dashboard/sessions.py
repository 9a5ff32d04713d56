"""The pages of sessions: by date, and one with its conversation."""

from collections import defaultdict
from datetime import date

from hitherto import clock
from hitherto.api import briefing, options
from hitherto.api.sessions import list_sessions
from hitherto.dashboard import audit
from hitherto.dashboard.visit import Values, Visit
from hitherto.errors import HithertoError
from hitherto.reports import entries
from hitherto.store import Store, conclusions, episodes, inspecting
from hitherto.store import sessions as stored
from hitherto.store.sessions import Session

SESSIONS, EPISODES = 20, 100


def days(db: Store, session: Session) -> dict[date, str]:
    """The days on which a session was active, each with the time at which it began then."""
    is_short = clock.day(session.started) == clock.day(session.ended)
    times = [session.started] if is_short else inspecting.first_times(db, session.id)
    return {clock.local(time).date(): time for time in times}


def sessions(visit: Visit) -> Values:
    period = visit.given("since", "until")
    try:
        first, last = options.period(period.get("since"), period.get("until"))
    except HithertoError as error:
        return {"days": [], "has_more": False, "report": "", "problem": str(error)}
    cursor = str(visit.page * SESSIONS)
    listing = list_sessions(project=visit.project_id, limit=SESSIONS, cursor=cursor, **period)
    by_day = defaultdict(list)
    for entry in listing.sessions:
        (row,) = stored.find(visit.db, visit.project_id, name=entry.id, client=entry.client)
        for day, time in days(visit.db, row).items():
            if options.end_of(day) >= first and time <= last:
                by_day[day].append((time, row.id, entry))
    has_report = period and listing.sessions and not visit.page
    return {
        "days": [(day, sorted(by_day[day], reverse=True)) for day in sorted(by_day, reverse=True)],
        "has_more": listing.next_cursor,
        "report": briefing.report(visit.project_id, **period) if has_report else "",
        "problem": "",
    }


def session(visit: Visit) -> Values:
    db = visit.db
    if not (row := stored.get(db, min(visit.asked["number"], 1 << 62))):
        raise HithertoError("There is no such session. It may have been purged.")
    visit.enter(row.project_id)
    found = episodes.page(db, row.id, EPISODES + 1, visit.page * EPISODES)
    is_talk = row.client != stored.LOG
    return {
        "session": row,
        "entry": entries.of(db, row, []) if row.digest and is_talk else None,
        "settled": conclusions.of_session(db, row.id) if is_talk else [],
        "deliveries": audit.deliveries(db, row.name),
        "episodes": found[:EPISODES],
        "has_more": len(found) > EPISODES,
    }


def address(visit: Visit) -> str:
    """Where an episode is shown in its session, opened up."""
    if not (episode := episodes.by_ref(visit.db, visit.asked["ref"])):
        raise HithertoError("That episode is not here. It was purged, or is on another machine.")
    visit.enter(episode.project_id)
    page = episodes.position(visit.db, episode) // EPISODES
    query = {"page": page, "hit": episode.ref, **visit.given("q")}
    return f"{visit.url(f'/sessions/{episode.session_id}', **query)}#{episode.ref}"
