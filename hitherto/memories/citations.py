"""Tying a memory to the session in which it was written."""

from dataclasses import dataclass

from hitherto import clock
from hitherto.model import UNKNOWN_SESSION
from hitherto.store import Store, episodes, links, memories


@dataclass(frozen=True)
class Citation:
    ref: str
    record_id: str


def for_session(db: Store, session: str, time: str = clock.NEVER) -> tuple[str, ...]:
    """The session, and the prompt that it was answering if that has been captured yet."""
    if session == UNKNOWN_SESSION:
        return ()
    return (f"session:{session}", *episodes.last_request(db, session, time))


def from_transcripts(db: Store) -> None:
    """Cite the prompt before each captured `remember` call.

    The transcript lags the call, and after `/clear` a server still holds the old session's id, so
    the call's own record is the evidence that settles it.
    """
    for call in episodes.new_memory_writes(db):
        from hitherto.memories.write import write  # which a reading command has no time for
        from hitherto.writes import Link, Linking

        for ref in call.detail.wrote:
            wanted = for_session(db, call.session, call.time) if memories.by_ref(db, ref) else ()
            for target in set(wanted) - set(links.targets(db, ref, "cites")):
                write(db, Linking(Link(ref, "cites", target), author="capture"))


def of(db: Store, ref: str) -> list[Citation]:
    """A memory's citations. A session is listed only if none of its episodes is."""
    targets = links.targets(db, ref, "cites")
    cited = sorted(filter(None, (episodes.by_ref(db, t) for t in targets)), key=lambda e: e.time)
    others = set(targets) - {name for e in cited for name in (e.ref, f"session:{e.session}")}
    return [Citation(episode.ref, episode.record_id) for episode in cited] + [
        Citation(other, other.removeprefix("session:")) for other in sorted(others)
    ]
