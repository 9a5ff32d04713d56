"""Merging memories that say the same. The one that says most stays, with all the citations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from hitherto.agents.changes import Change

from hitherto.english import claims, lexicon, terms
from hitherto.memories import conflicts, drafts
from hitherto.model import STATEMENTS, Draft, Link, Linking, Write
from hitherto.store import links, memories
from hitherto.store.db import Store
from hitherto.store.memories import Memory
from hitherto.text import first_line

AUTHOR = "consolidate"
LONGEST = 2000  # characters; longer ones are documents
EXTRA = 0.25  # the share of words that the one that stays may have beyond the other

_PHRASE_START = re.compile(rf"(?i)[,;]|\b(?=(?:{'|'.join(sorted(lexicon.PREPOSITIONS))})\s)")
# Words that narrow or turn a statement, so that it no longer covers one without them.
_TURNING = re.compile(
    r"(?i)\b(?:not|never|no|only|except|unless|if|when|until|without|before|after|under|over|from"
    r"|may|might|can|sometimes|often|seldom|almost|some|most|few|was|were|my|your|their|\w+n't"
    r"|(?:usual|rare|hard|bare|most|part|partial|former|previous|occasional|probab|near)ly)\b|[<>?]"
)
_SAME_PLACE = dict.fromkeys(("in", "on", "at", "into", "inside", "with", "using", "via", "for"), "")


def merge(db: Store, scope: int | None) -> Iterator[Change]:
    active = memories.find(db, scope, states=["active"], kinds=STATEMENTS)
    kept: dict[str, list[Memory]] = defaultdict(list)  # by each of their words
    words: dict[str, frozenset[str]] = {}  # by ref; a keeper has all the words of what it absorbs
    merged: dict[str, list[Memory]] = {}
    for row in sorted((m for m in active if len(m.text) <= LONGEST and not m.due), key=_precedence):
        can_go = not (row.is_protected or row.key)
        words[row.ref] = own = frozenset(_content(row.text))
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
    words = len(claims.content(row.text))
    is_lesser = (not row.is_protected, not row.key, row.author != "user")
    age = (row.recorded, row.ref)  # the same on every machine
    return -words, *is_lesser, row.kind == "project", *age


def _absorbs(db: Store, keeper: Memory, other: Memory) -> bool:
    """What the user typed gives way only to what the user wrote too."""
    if other.author == "user" and keeper.author not in ("user", "vault"):
        return False
    if other.kind not in (keeper.kind, "project"):  # which is only the default
        return False
    if other.confidence > keeper.confidence or not _covers(keeper.text, other.text):
        return False
    return other.ref not in links.either_way(db, keeper.ref, conflicts.COEXISTS)


def _covers(longer: str, shorter: str) -> bool:
    """The same words in the same roles, and at most a few that only add detail."""
    turning = [
        sorted(_TURNING.findall(text.lower().replace("n't", " not"))) for text in (longer, shorter)
    ]
    whole, part = _content(longer), _content(shorter)
    if not part or turning[0] != turning[1]:
        return False
    phrases = _phrases(longer)
    is_one_clause = len({role for role, *_ in phrases}) == len(phrases)
    if whole == part or (is_one_clause and phrases == _phrases(shorter)):
        return True
    extra, rest = set(whole) - set(part), iter(whole)
    narrows = extra & lexicon.ENVIRONMENTS or not all(word.isalpha() for word in extra)
    narrows = narrows or _qualifies(longer, extra)
    is_close = len(whole) - len(part) <= EXTRA * len(whole) and not narrows
    return is_close and whole[0] == part[0] and all(word in rest for word in part)


def _qualifies(text: str, extra: set[str]) -> bool:
    """Whether an extra word stands before a shared one, as "unit" does before "tests"."""
    stems = [set(_content(word)) for word in terms.split(text)]
    return any(one & extra and following - extra for one, following in pairwise(stems))


def _content(text: str) -> tuple[str, ...]:
    return tuple(w for w in claims.content(text) if w != claims.BE and w not in lexicon.WHOLE)


def _phrases(text: str) -> list[tuple[str, ...]]:
    """A text's phrases, sorted, so that "For tests, use pytest" equals "Use pytest for tests"."""
    found = []
    for phrase in _PHRASE_START.split(text.lower()):
        opening = "".join(phrase.split()[:1])
        role = _SAME_PLACE.get(opening, opening) if opening in lexicon.PREPOSITIONS else "-"
        found += [(role, *words) for words in [_content(phrase)] if words]
    return sorted(found)


def _writes(db: Store, group: list[Memory]) -> tuple[Write, ...]:
    """Those that merge the group's last into its first."""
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
