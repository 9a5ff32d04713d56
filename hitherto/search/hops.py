"""Following links and shared names from the memories that a query matched.

"Where does the owner of billing work?" matches who owns billing. The memory that says where that
person works may share no word with it.
"""

from hitherto.search import candidates
from hitherto.search.query import Candidate, Query
from hitherto.store.db import Store

HOPS, STARTS, BREADTH = 3, 3, 5
DECAY = 0.75
HUB = 8  # a name that more memories share, such as the project's own, ties none to another

_NEIGHBOURS = f"""
    WITH own AS (SELECT target FROM links WHERE source = :ref AND relation = 'about')
    SELECT target FROM links WHERE source = :ref AND relation != 'supersedes' AND target LIKE 'm%'
    UNION SELECT source FROM links JOIN memories ON ref = source
        WHERE target = :ref AND relation != 'supersedes' AND kind != 'insight'
    UNION SELECT source FROM links WHERE relation = 'about' AND target IN (
        SELECT target FROM own WHERE (
            SELECT count(*) FROM links JOIN memories ON ref = source
            WHERE links.target = own.target AND state IN ('active', 'disputed')
                AND (project_id IS NULL OR :project IN (project_id, 0))
        ) <= {HUB}
    )
"""


def follow(db: Store, query: Query, ranked: list[Candidate]) -> list[Candidate]:
    """The ranking, in which each memory scores at least a part of the one that leads to it."""
    known = {candidate.ref: candidate for candidate in ranked}
    frontier = [candidate for candidate in ranked[:10] if candidate.is_memory][:STARTS]
    for _ in range(HOPS):
        reached = []
        for origin in frontier:
            for found in _neighbours(db, query, origin.ref):
                near = known.setdefault(found.ref, found)
                if (lift := DECAY * origin.score - near.score) > 0:
                    near.terms["link"] = near.terms.get("link", 0) + lift
                    reached.append(near)
        frontier = sorted(reached, key=lambda candidate: -candidate.score)[:BREADTH]
    return list(known.values())


def _neighbours(db: Store, query: Query, ref: str) -> list[Candidate]:
    refs = [row[0] for row in db.execute(_NEIGHBOURS, {"ref": ref, "project": query.project})]
    return candidates.memories_named(db, query, refs)[:BREADTH] if refs else []
