"""The one search pipeline, for recall and for hints."""

from hitherto.search import candidates, hops, score
from hitherto.search.query import Candidate, Query
from hitherto.search.rarity import Rarity
from hitherto.store.db import Store


def search(db: Store, query: Query, rarity: Rarity, count: int, budget: int = 0) -> list[Candidate]:
    """At least ``count`` rows if there are as many, best first.

    Rows are scored a pool at a time, so a later page never reorders an earlier one.
    """
    ranked: dict[str, Candidate] = {}
    pool = 0
    while len(ranked) < count and (found := _pool(db, query, rarity, pool, budget)):
        for candidate in found:
            ranked.setdefault(candidate.ref, candidate)
        if len(found) < candidates.POOL:
            break
        pool += 1
    return list(ranked.values())


def _pool(db: Store, query: Query, rarity: Rarity, pool: int, budget: int) -> list[Candidate]:
    if not query.words:
        has_subject = (
            query.text or query.file or query.tag or query.kind or query.since or query.as_of
        )
        return score.by_time(db, query, candidates.latest(db, query, pool) if has_subject else [])
    words = rarity.rarest(budget)
    found = candidates.matching(db, query, words, pool, rarity.matches_memories) if words else []
    if (query.nearest or query.proposed) and not pool:
        found = candidates.numbered(db, query, [*query.nearest, *query.proposed]) + found
    ranked = score.by_relevance(db, query, rarity, words, list({c.id: c for c in found}.values()))
    return ranked if pool else score.in_order(hops.follow(db, query, ranked))
