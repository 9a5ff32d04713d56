"""Finding and scoring episodes. docs/architecture.md explains each term of the score."""

from math import log

from hitherto.search import terms
from hitherto.store.db import Store

POOL = 200  # rows that are rescored together
WORDS = 32
LOOKS = ("Read", "Grep", "Glob", "LS", "TodoWrite", "TaskUpdate", "TaskOutput", "ToolSearch")


def search(db: Store, query: str, project: int, start: int, count: int) -> list[tuple[int, float]]:
    """Ids and scores from a place in the ranking on. Project 0 is all of them."""
    span = (project << 32, ((project + 1) << 32) - 1) if project else (1 << 32, (1 << 63) - 1)
    words = terms.query_words(query)[:WORDS]
    if not words:
        sql = """
            SELECT id, 1.0 FROM episodes WHERE id BETWEEN ? AND ? AND instr(text, ?)
            ORDER BY id DESC LIMIT ? OFFSET ?
        """
        return [tuple(row) for row in db.execute(sql, (*span, query.strip(), count, start))]
    pools = range(start // POOL, (start + count - 1) // POOL + 1)
    ranked = [hit for pool in pools for hit in _pool(db, words, span, pool)]
    return ranked[start % POOL :][:count]


def _pool(db: Store, words: list[str], span: tuple[int, int], pool: int) -> list[tuple[int, float]]:
    sql = """
        SELECT e.id, e.kind, e.via, e.words, found.bm25 FROM (
            SELECT rowid, -bm25(search, 1.0, 0.3) AS bm25 FROM search
            WHERE search MATCH ? AND rowid BETWEEN ? AND ? ORDER BY 2 DESC LIMIT ? OFFSET ?
        ) found JOIN episodes e ON e.id = found.rowid
    """
    match = " OR ".join(map(terms.phrase, words))
    rows = db.execute(sql, (match, *span, POOL, pool * POOL)).fetchall()
    best = max((row["bm25"] for row in rows), default=0)
    scored = [
        (row["id"], row["bm25"] / best + _prior(row["kind"], row["via"]) + _length(row["words"]))
        for row in rows
    ]
    return sorted(scored, key=lambda hit: -hit[1])


def _prior(kind: str, via: str) -> float:
    return -0.8 if via in LOOKS else -0.5 if kind in ("call", "summary") else 0.0


def _length(words: int) -> float:
    return 0.15 * log(1 + min(words, 50))
