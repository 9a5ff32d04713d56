"""Merging memories that say the same. The one that says most stays, with all the citations."""

from collections import defaultdict
from collections.abc import Iterator

from hitherto.agents.changes import Change
from hitherto.english import sameness, statement
from hitherto.memories import conflicts, drafts
from hitherto.model import STATEMENTS
from hitherto.store import Store, links, memories
from hitherto.store.memories import Memory
from hitherto.text import first_line
from hitherto.writes import Draft, Link, Linking, Write

AUTHOR = "consolidate"
LONGEST = 2000  # characters; longer ones are documents


def merge(db: Store, scope: int | None) -> Iterator[Change]:
    active = memories.find(db, scope, states=["active"], kinds=STATEMENTS)
    kept: dict[str, list[Memory]] = defaultdict(list)  # by each of their words
    words: dict[str, frozenset[str]] = {}  # by ref; a keeper has all the words of what it absorbs
    merged: dict[str, list[Memory]] = {}
    for row in sorted((m for m in active if len(m.text) <= LONGEST and not m.due), key=_precedence):
        can_go = not (row.is_protected or row.key)
        words[row.ref] = own = frozenset(sameness.essence(row.text))
        sharing = min((kept[word] for word in own), key=len, default=[]) if can_go else []
        keeper = next((k for k in sharing if own <= words[k.ref] and _absorbs(db, k, row)), None)
        if not keeper:
            for word in own:
                kept[word].append(row)
            continue
        merged.setdefault(keeper.ref, [keeper]).append(row)
        text = f'"{first_line(row.text, 120)}" into "{first_line(keeper.text, 120)}"'
        yield Change("merge", text, scope, _writes(db, merged[keeper.ref]))


def _precedence(row: Memory) -> tuple[object, ...]:
    words = len(statement.content(row.text))
    is_lesser = (not row.is_protected, not row.key, row.author != "user")
    age = (row.recorded, row.ref)  # the same on every machine
    return -words, *is_lesser, row.kind == "project", *age


def _absorbs(db: Store, keeper: Memory, other: Memory) -> bool:
    """Whether a memory may be merged into the keeper.

    What the user typed is merged only into what the user wrote too.
    """
    if other.author == "user" and keeper.author not in ("user", "vault"):
        return False
    if other.kind not in (keeper.kind, "project"):  # which is only the default
        return False
    if other.confidence > keeper.confidence or not sameness.covers(keeper.text, other.text):
        return False
    return other.ref not in links.either_way(db, keeper.ref, conflicts.COEXISTS)


def _writes(db: Store, group: list[Memory]) -> tuple[Write, ...]:
    """The writes that merge the group's last memory into its first."""
    keeper, other = group[0], group[-1]
    inherited = [
        Link(keeper.ref, link.relation, link.target)
        for link in links.touching(db, other.ref)
        if link.source == other.ref
        and link.relation not in ("supersedes", "contradicts", conflicts.COEXISTS)
        and link.target != keeper.ref
    ]
    joined = [
        Link(other.ref, "repeats", keeper.ref),
        Link(keeper.ref, "supersedes", other.ref),
    ]
    tags = tuple(sorted({tag for row in group for tag in row.tags}))[: drafts.TAG_LIMIT]
    importance = max(row.given_importance for row in group)
    is_richer = list(tags) != keeper.tags or importance > keeper.importance
    described = Draft(
        keeper.text,
        keeper.project_id,
        AUTHOR,
        keeper.ref,
        tags=tags,
        importance=importance,
        confidence=keeper.confidence,
        origin=keeper.origin,
    )
    linkings = [Linking(link, AUTHOR) for link in joined + inherited]
    return (*linkings, described) if is_richer and not keeper.is_protected else (*linkings,)
