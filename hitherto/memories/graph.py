"""Walking links in both directions."""

from dataclasses import dataclass

from hitherto.store import Store, episodes, links, memories
from hitherto.text import one_line
from hitherto.writes import Link

DEPTH_LIMIT = 5
NODE_LIMIT = 100


@dataclass(frozen=True)
class Neighbour:
    ref: str  # or `file:`, `name:` or `session:` and what it names
    depth: int
    link: Link  # the one that led here
    state: str
    text: str


def walk(db: Store, start: str, depth: int, project: int | None) -> list[Neighbour]:
    """A memory's neighbours, nearest first. A shared name does not lead into another project."""
    seen, frontier = {start}, [start]
    found: list[Neighbour] = []
    for distance in range(1, depth + 1):
        steps = [(node, link) for node in frontier for link in links.touching(db, node)]
        frontier = []
        for node, link in steps:
            other = link.target if link.source == node else link.source
            if other in seen or (":" in node and not _in_sight(db, other, project)):
                continue
            if len(found) == NODE_LIMIT:
                return found
            seen.add(other)
            frontier.append(other)
            found.append(Neighbour(other, distance, link, *_state_and_text(db, other)))
    return found


def _in_sight(db: Store, ref: str, project: int | None) -> bool:
    return memories.require(db, ref).project_id in (None, project)


def _state_and_text(db: Store, ref: str) -> tuple[str, str]:
    if memory := memories.by_ref(db, ref):
        return memory.state, one_line(memory.marked_text, 200)
    episode = episodes.by_ref(db, ref)
    if episode and not episode.retired:
        return "active", one_line(episode.described or episode.path, 200)
    return "retired" if episode else "", ""
