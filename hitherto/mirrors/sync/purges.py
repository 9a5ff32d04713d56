"""Carrying the purges of memories and of whole sessions. Those of episodes go with the extracts."""

from collections.abc import Container, Iterable, Iterator

from hitherto import clock
from hitherto.memories import forgetting, purge, reach
from hitherto.memories.replicas import merging, purged
from hitherto.mirrors import wire
from hitherto.mirrors.sync.memories import AUTHOR
from hitherto.model import REF
from hitherto.privacy import policy
from hitherto.store import Store, events, memories, sent, sessions, tombstones, versions


def receive(db: Store, times: dict[str, str]) -> int:
    """Purge the memories with these refs, and return how many were here."""
    erased = 0
    for ref, time in sorted(times.items()):
        if memories.by_ref(db, ref):
            going = reach.widen(db, forgetting.of_ref(db, ref), time)
            purged.note(db, going)
            purge.erase(db, going, AUTHOR, time)
            erased += 1
    tombstones.add(db, sorted(times))
    return erased


def unsent(db: Store, refs: Iterable[str], there: Container[str]) -> Iterator[wire.PurgeLine]:
    """The purges that the remote lacks, also because its branch was begun anew."""
    ever_synced = filter(REF.fullmatch, sent.all_synced(db))
    for ref in sorted({*refs, *ever_synced}):
        if ref not in there and tombstones.has(db, ref):
            times = [event.time for event in events.find(db, ref=ref, type="memory.purged")]
            yield wire.PurgeLine(ref, max(times, default=clock.now()))


def is_of_a_purged_split(db: Store, line: wire.MemoryLine) -> bool:
    """Whether it is from before a merge, which made a memory of its text that is now purged."""
    ref, known = line.memory.ref, memories.by_ref(db, line.memory.ref)
    ours = versions.texts(db, known) if known else []
    return any(
        version.text not in ours and tombstones.has(db, merging.split_ref(ref, n, version.text))
        for n, version in enumerate(line.memory.versions)
    )


def receive_sessions(db: Store, remote: set[wire.SessionPurgeLine]) -> int:
    """Purge these sessions, wherever they ran, and return how many were here."""
    erased = 0
    for line in remote:
        if not purged.has_session(db, line.client, line.name):
            policy.keep_out(line.name)
            purged.note_session(db, line.client, line.name)
        for row in sessions.find(db, name=line.name, client=line.client):
            named = forgetting.of_session(db, row.name, row.project_id, only_here=True)
            purge.erase(db, reach.widen(db, named), AUTHOR, clock.now())
            erased += 1
    return erased


def unsent_sessions(
    db: Store, summaries: Iterable[wire.SummaryLine], there: set[wire.SessionPurgeLine]
) -> list[wire.SessionPurgeLine]:
    """Only of sessions that the remote knows, so that no other's name leaves."""
    lines = (wire.SessionPurgeLine(one.client, one.name) for one in summaries)
    return [n for n in lines if n not in there and purged.has_session(db, n.client, n.name)]
