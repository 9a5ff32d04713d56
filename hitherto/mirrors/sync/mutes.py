"""Carrying mutes. Each counts how often it was set or lifted, so the highest count is the latest.

A record has other refs on other machines, so a mute goes by a name: a memory's ref, that of an
episode where it happened, or a session's item.
"""

from hitherto.mirrors import wire
from hitherto.mirrors.sync import summaries
from hitherto.store import Store, episodes, extracts, memories, mutes, sent, sessions
from hitherto.views import digest

FOLDER = "mutes"  # of their own, since format 1 would complain of each such line
_ITEM = "silence:"  # noted with the count, and with the ref that it was last applied to


def _holds(count: int) -> bool:
    return count % 2 == 1


def _changed_here(db: Store, hidden: set[int]) -> dict[str, str]:
    """By name, the refs that were muted or unmuted since the last sync."""
    muted, noted = set(mutes.listed(db)), sent.all_of(db, _ITEM)
    applied = {name: one.history for name, one in noted.items() if _holds(int(one.checksum))}
    lifted = {name: ref for name, ref in applied.items() if not mutes.has(db, ref)}
    named = {name: ref for ref in muted for name in _names(db, ref, hidden)}
    return lifted | {name: ref for name, ref in named.items() if name not in applied}


def settle(db: Store, remote: list[wire.MutingLine], hidden: set[int]) -> list[wire.MutingLine]:
    """Bring our mutes in line with the remote's, and return what that lacks."""
    there = {line.name: line.count for line in sorted(remote, key=lambda line: line.count)}
    with db.writing():
        noted, changed = sent.all_of(db, _ITEM), _changed_here(db, hidden)
        counts = {name: int(one.checksum) for name, one in noted.items()}
        counts |= {name: count for name, count in there.items() if count > counts.get(name, 0)}
        for name, ref in changed.items():
            count = counts.get(name, 0)
            counts[name] = count if _holds(count) == mutes.has(db, ref) else count + 1
        for name, count in counts.items():
            ref, before = _ref(db, name), noted.get(name)
            if not before or (before.checksum, before.history) != (str(count), ref):
                if before and before.history != ref:
                    mutes.set_muted(db, before.history, False)
                mutes.set_muted(db, ref, _holds(count))
                sent.note_synced(db, _ITEM + name, str(count), ref)
    return [wire.MutingLine(name, n) for name, n in counts.items() if n > there.get(name, 0)]


def _names(db: Store, ref: str, hidden: set[int]) -> list[str]:
    """The names under which a ref's mute travels; none if its project is kept out."""
    episode = episodes.by_ref(db, ref)
    if (episode or memories.require(db, ref)).project_id in hidden:
        return []
    if not episode or not (row := sessions.get(db, episode.session_id)):
        return [ref]
    session = [summaries.item(row)] if row.digest and digest.load(row).ref == ref else []
    if not row.machine:
        return [ref, *session]
    return [summaries.item(row)] if episode.detail.digest else [extracts.counterpart(ref)]


def _ref(db: Store, name: str) -> str:
    """What a name stands for here; if nothing does, the name itself."""
    if name.startswith("session:"):
        row = sessions.digested(db, name)
        return (row and digest.load(row).ref) or name
    extract = extracts.counterpart(name)
    return extract if episodes.by_ref(db, extract) else name
