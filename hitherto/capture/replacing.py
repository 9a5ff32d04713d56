"""Bringing what is stored of a whole transcript into line with a new reading of it.

Episodes are matched by ref. What came from the session's other transcripts, or from one that is
gone, stays as it is.
"""

import json
import os
from collections import defaultdict
from contextlib import suppress
from itertools import takewhile

from hitherto import clients, clock
from hitherto.capture.intake import Intake, Place, by_session
from hitherto.clients import lines
from hitherto.clients.lines import Json
from hitherto.clients.reader import Reader
from hitherto.errors import HithertoError
from hitherto.model import Episode, SessionNews
from hitherto.search import index
from hitherto.store import Store, episodes, links, projects, sessions, state, tombstones, undoing
from hitherto.store.bookmarks import Bookmark
from hitherto.store.episodes import Head
from hitherto.store.sessions import Session
from hitherto.system import paths
from hitherto.system.checkout import Checkout

OPENING = 24  # characters of its text, by which an episode with no id is found in its record


def dropped(db: Store, reader: Reader, path: str) -> set[str]:
    """The refs of stored episodes whose records are in the file, but which it no longer yields."""
    actors = {episode.actor for episode in reader.episodes.values()}
    rows = filter(None, (_stored(db, session) for session in reader.sessions.values()))
    missing = defaultdict[str, list[Episode]](list)
    for head in (head for row in rows for head in episodes.heads(db, row.id)):
        # A session's transcript may echo its subagents' records, and theirs may echo its.
        is_echo = head.actor == "subagent" and actors and "subagent" not in actors
        if head.ref not in reader.episodes and _may_tell(path, head) and not is_echo:
            missing[head.time] += filter(None, [episodes.by_ref(db, head.ref)])
    found = set[str]()
    if missing:
        with lines.opened(path) as file:
            for record in (record for line in lines.read(file) for record in line.records):
                with suppress(HithertoError, KeyError):
                    alike = missing.get(clock.parse(str(record["timestamp"])), ())
                    found.update(episode.ref for episode in alike if _is_from(episode, record))
    return found


def take(
    intake: Intake, reader: Reader, path: str, gone: set[str], last: Bookmark | None = None
) -> None:
    """``last`` is an older reader's bookmark, if the file is read again only for that reason."""
    changed = [_take_session(intake, *news, path, gone, last) for news in by_session(reader)]
    intake.finish(reader)  # first, since indexing a long session takes as much room as reading it
    index.refresh(intake.db, *filter(None, changed))


def _take_session(
    intake: Intake,
    session: SessionNews,
    read: list[Episode],
    path: str,
    gone: set[str],
    last: Bookmark | None,
) -> int:
    """Returns the session's id if it has to be indexed again."""
    db, was_read = intake.db, bool(last and last.cursor)
    row, expired = _stored(db, session), state.get(db, "pruned") if last else ""
    if last and not last.seen and not row:
        return 0  # only its importer could say where it belongs
    before = episodes.heads(db, row.id) if row else []
    wanted = _less_purged(db, session, [e for e in read if e.time >= expired], was_read)
    redacted = intake.take_session(session, wanted)
    if not row or redacted is None:
        return 0
    added = episodes.heads(db, row.id)[len(before) :]
    told = {head.ref for head in before if _may_tell(path, head)} | {head.ref for head in added}
    order = _order([head.ref for head in before], [e.ref for e in read if e.ref in told], gone)
    changes = (
        _keep_forgotten(db, read, before, added, was_read),
        _drop(db, [head for head in before if head.ref in gone], added),
        _rewrite(intake, session, row, order, [e for e in redacted.values() if e.ref in told]),
    )
    return row.id if any(changes) else 0


def _stored(db: Store, session: SessionNews) -> Session | None:
    found = sessions.find(db, name=session.id, client=session.client)
    return next((row for row in found if not row.machine), None)


def _may_tell(path: str, head: Head) -> bool:
    """A subagent's transcript has no say about the rest of its session."""
    return head.actor == "subagent" or not clients.is_of_subagent(path)


def _is_from(episode: Episode, record: Json) -> bool:
    """Whether a record of the episode's time holds its id or, if that is the time, its opening."""
    has_id = str(record["timestamp"]) not in episode.record_id
    opening = episode.text.partition("[")[0][:OPENING]  # up to any mark of redaction
    return json.dumps(episode.record_id if has_id else opening)[1:-1] in json.dumps(record)


# What the user ruled out --------------------------------------------------------------------------


def _ruled_out(
    read: list[Episode], out: set[str], standing: set[str], was_read: bool
) -> list[Episode]:
    """The part of a session that was purged or forgotten whole, with what is newly seen in it.

    Only refs tell of that. If the file may have grown unread, the next talk ends the part.
    """

    def is_inside(episode: Episode) -> bool:
        may_be_later = not was_read and episode.kind in ("prompt", "reply")
        return episode.ref in out or not (episode.ref in standing or may_be_later)

    part = list(takewhile(is_inside, read))
    kinds = {episode.kind for episode in part if episode.ref in out}
    return part if "reply" in kinds or (kinds and len(part) == len(read)) else []


def _less_purged(
    db: Store, session: SessionNews, read: list[Episode], was_read: bool
) -> list[Episode]:
    """A purged session is kept out by its name, but its fork holds a copy of it."""
    stored = episodes.outcomes(db, [episode.ref for episode in read])
    purged = {e.ref for e in read if e.ref not in stored and tombstones.has(db, e.ref)}
    if purged:
        session.title = ""  # it was made from all of the conversation
    return read[len(_ruled_out(read, purged, set(stored), was_read)) :] if was_read else read


def _keep_forgotten(
    db: Store, read: list[Episode], before: list[Head], added: list[Head], was_read: bool
) -> bool:
    retired = {head.ref for head in before if head.retired}
    part = {e.ref for e in _ruled_out(read, retired, {head.ref for head in before}, was_read)}
    return bool(episodes.set_retired(db, [head.ref for head in added if head.ref in part], True))


# Replacing --------------------------------------------------------------------------------------


def _drop(db: Store, gone: list[Head], added: list[Head]) -> bool:
    """One that is now told under another ref passes on its citations, and its being forgotten."""
    heirs = {(head.time, head.kind == "call"): head.ref for head in reversed(added)}
    for head in gone:
        if heir := heirs.get((head.time, head.kind == "call")):
            links.retarget(db, head.ref, heir)
            episodes.set_retired(db, [heir] if head.retired else [], True)
        _doubt(db, [heir or head.ref])
        state.put(db, "dropped", "1", of=head.ref)
    return bool(episodes.delete(db, [head.ref for head in gone]))


def _order(before: list[str], read: list[str], gone: set[str]) -> list[str]:
    """The session's refs. Those that were read fill the file's old places, in their new order."""
    old, own = set(before), set(read) | gone
    places = [number for number, ref in enumerate(before) if ref in own]
    kept = iter(number for number in places if before[number] not in gone)
    placed = [(number, ref) for number, ref in enumerate(before) if ref not in own]
    place = places[0] if places else len(before)
    for ref in read:
        place = next(kept) if ref in old else place
        placed.append((place, ref))
    return [ref for _, ref in sorted(placed, key=lambda pair: pair[0])]


def _rewrite(
    intake: Intake, session: SessionNews, row: Session, order: list[str], read: list[Episode]
) -> bool:
    """Only the transcript that a session begins with says where it ran, and who ran it."""
    db, place = intake.db, Place(row.project_id, row.folder)
    leads = any([episode.ref] == order[:1] for episode in read)
    if leads and _may_move(intake, session, row):
        place = intake.place(session)
    scripted = session.scripted if leads else row.scripted
    if place.project != row.project_id:
        tombstones.share(db, *(projects.get(db, p).key for p in (row.project_id, place.project)))
        episodes.move(db, row.id, place.project)
        projects.mark_changed(db, row.project_id)
    is_recast = (*place, scripted) != (row.project_id, row.folder, row.scripted)
    changed = episodes.replace(db, intake.fitted(session, place, read))
    undoing.mark(db, row.id, session.undone)
    _doubt(db, order if is_recast else changed)
    if has_changed := bool(episodes.reorder(db, row.id, order) or changed or is_recast):
        sessions.mark_changed(db, row.id)
    intake.extend(session, place, row.id, [])
    sessions.recast(db, row.id, place.top, scripted)
    sessions.delete_if_empty(db, [row.id])
    return has_changed


def _may_move(intake: Intake, session: SessionNews, row: Session) -> bool:
    """A folder may since have been removed, or given to another repository. That moves nothing."""
    if row.is_placed or intake.project or not session.folders:
        return False
    began = session.folders[0]
    if os.path.isdir(began) or paths.is_windows(began):
        return Checkout(began).top != row.folder
    return bool(session.remote)


def _doubt(db: Store, refs: list[str]) -> None:
    """Have the memories that cite these episodes looked at again."""
    for ref in refs:
        if links.sources(db, "cites", ref):
            state.put(db, "doubted", "1", of=ref)
