"""What the store holds, what sessions were told of it, and what they then used."""

from dataclasses import dataclass, field

from hitherto.api import access
from hitherto.quoting import code
from hitherto.store import Store, episodes, injections, memories, projects, sessions
from hitherto.store.injections import Injection


@dataclass(frozen=True)
class Injected:
    """All that was told at one kind of moment."""

    moment: str
    sessions: int
    items: int
    characters: int
    read: int  # items whose record the model went on to read
    run: int = 0  # cures of which it went on to run a command


@dataclass(frozen=True)
class Stats:
    projects: int
    sessions: int
    episodes: int
    memories: int
    injected: list[Injected] = field(default_factory=list)


def stats() -> Stats:
    with access.maintained() as db:
        return count_all(db)


def count_all(db: Store) -> Stats:
    run = sum(_was_run(db, cure) for cure in injections.of_moment(db, "failure"))
    injected = [Injected(*row, run=run * (row[0] == "failure")) for row in injections.totals(db)]
    in_use = len(projects.by_activity(db))
    return Stats(in_use, sessions.count(db), episodes.count(db), memories.count(db), injected)


def _was_run(db: Store, cure: Injection) -> bool:
    """Whether its session went on to run a command that it gives, other than the failing one."""
    failure = episodes.by_ref(db, cure.ref)
    said = (e for s in sessions.find(db, name=cure.session) for e in episodes.of_session(db, s.id))
    later = {e.text for e in said if e.action == "run" and e.time >= cure.time}
    return any(code(text) in cure.text for text in later - {failure and failure.text} if text)
