"""Events, which agents post for each other, and which tell of each change to a memory."""

from dataclasses import dataclass

from hitherto import clock
from hitherto.api import access, options
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.store import events
from hitherto.store.hidden_values import HiddenValues


@dataclass(frozen=True)
class EventRecord:
    id: int
    time: str
    type: str
    author: str
    ref: str
    text: str


@dataclass(frozen=True)
class Events:
    events: list[EventRecord]
    next_cursor: str  # never empty: poll with it again later


def post(
    text: str,
    *,
    type: str | None = None,
    author: str | None = None,
    project: Folder = None,
    session: str | None = None,
) -> EventRecord:
    type = drafts.label("type", type or "note")
    author = drafts.label("author", author or access.caller().author)
    if type.startswith("memory."):
        raise HithertoError("Types that start with `memory.` are Hitherto's own. Choose another.")
    text = drafts.text(text)
    with access.opened() as db:
        place, policy = access.checkout(db, project), access.policy_of(db)
        session = session or access.caller().session
        policy.check_writer(place, session)
        text = HiddenValues.of(db, None, session or "").hide(text, stated=clock.NEVER)
        now = clock.now()
        number = events.add(db, policy.register(place), type, author, "", text, now)
    return EventRecord(number, now, type, author, "", text)


def poll(
    *,
    cursor: str | int | None = None,
    type: str | None = None,
    limit: int = options.PAGE,
    project: Folder = None,
) -> Events:
    """The project's events after a cursor, oldest first."""
    start = options.page(limit, cursor)
    with access.opened() as db:
        wanted = drafts.label("type", type) if type else None
        rows = events.find(
            db, access.project_id(db, project), None, after=start, type=wanted, limit=limit
        )
    found = [EventRecord(e.id, e.time, e.type, e.author, e.ref, e.text) for e in rows]
    return Events(found, str(found[-1].id if found else start))
