"""Fetching the rows that are worth scoring, within a query's filters."""

from hitherto import clock
from hitherto.search.query import Candidate, Query
from hitherto.store import Store
from hitherto.store.projects import FIRST_EPISODE

POOL = 200  # rows of each type that are scored together
LOOKS = ("read", "search", "todo")  # the actions that tell least
PURPOSE = "ifnull(json_extract(detail, '$.purpose'), '')"

_BM25 = "-bm25(search, 1.0, 0.3)"
_EPISODE = "e.id, e.ref, e.kind, e.action, e.actor, e.time, e.session_id, e.words"
_MEMORY = """
    v.id, m.ref, m.kind, m.state, m.importance, m.pinned, m.uses,
    iif(
        v.version = m.version, m.valid_from,
        (SELECT min(valid_from) FROM spans WHERE version_id = v.id)
    ) AS time
"""
# The file, or anything in a folder of that name; and a mention that is not part of a longer name.
_NAMES_FILE = "instr('/' || {0} || '/', '/' || :file || '/')"
_MENTIONS_FILE = """(instr({0}, :file)
    AND substr(' ' || {0}, instr({0}, :file), 1) NOT GLOB '[A-Za-z0-9_-]')"""


def matching(
    db: Store, query: Query, words: list[str], pool: int, memories: bool
) -> list[Candidate]:
    """The best rows by bm25, from the first pool or a later one."""
    values = _values(query, pool) | {"match": query.match(*words)}
    tests = _episode_tests(query)
    found = _fetch(db, _matching_episodes(tests), values)
    if query.periods and not pool:  # or the best of those days might not be among the best of all
        found += _fetch(db, _matching_episodes([*tests, _during(query, "e.time")]), values)
    sql = f"""
        SELECT {_MEMORY}, {_BM25} AS bm25 FROM search
        CROSS JOIN versions v ON v.id = search.rowid JOIN memories m ON m.id = memory_id
        WHERE search MATCH :match AND search.rowid < {FIRST_EPISODE}
            AND {_all(_memory_tests(query))}
        ORDER BY bm25 DESC, v.id DESC LIMIT {POOL} OFFSET :offset
    """
    return found + (_fetch(db, sql, values) if memories else [])


def latest(db: Store, query: Query, pool: int) -> list[Candidate]:
    """For a query with no words: what its filters and dates admit, or what holds its symbols."""
    episodes, memories = ["e.id BETWEEN :first AND :last"], []
    if query.periods:
        episodes.append(f"({_during(query, 'e.time')} AND kind != 'call' OR instr(text, :text))")
        memories.append(f"({_during(query, 'm.valid_from')} OR instr(text, :text))")
    elif query.text:
        episodes.append("instr(e.text, :text)")
        memories.append("instr(v.text, :text)")
    return _episodes(db, query, episodes, pool) + _memories(db, query, memories, pool)


def memories_named(db: Store, query: Query, refs: list[str]) -> list[Candidate]:
    """Refs are our own hex digits, so they can stand in the SQL."""
    listed = ",".join(f"'{ref}'" for ref in refs)
    return _memories(db, query, [f"m.ref IN ({listed})"], 0)


def numbered(db: Store, query: Query, ids: list[int]) -> list[Candidate]:
    listed = ",".join(map(str, ids))
    episodes = _episodes(db, query, [f"e.id IN ({listed})"], 0)
    return episodes + _memories(db, query, [f"v.id IN ({listed})"], 0)


def text_of(db: Store, rowid: int) -> str:
    """The whole text behind a row of the index."""
    if rowid < FIRST_EPISODE:
        return db.text("SELECT text FROM versions WHERE id = ?", rowid)
    sql = f"SELECT kind, via, path, outcome, text, {PURPOSE}, output FROM episodes WHERE id = ?"
    for kind, tool, path, outcome, text, purpose, output in db.run(sql, rowid):
        heading = f"{tool} {path}".strip() + (
            ":" if outcome in ("ok", "unknown") else f" ({outcome}):"
        )
        parts = [heading, text, purpose and f"# {purpose}", output] if kind == "call" else [text]
        return "\n".join(filter(None, parts))
    return ""


def _episodes(db: Store, query: Query, tests: list[str], pool: int) -> list[Candidate]:
    sql = f"""
        SELECT {_EPISODE}, 0 AS bm25 FROM episodes e
        WHERE {_all(tests + _episode_tests(query))} AND +e.id BETWEEN :first AND :last
            AND NOT retired AND action != 'remember'
        ORDER BY time DESC LIMIT {POOL} OFFSET :offset
    """
    return _fetch(db, sql, _values(query, pool))


def _memories(db: Store, query: Query, tests: list[str], pool: int) -> list[Candidate]:
    sql = f"""
        SELECT {_MEMORY}, 0 AS bm25 FROM versions v JOIN memories m ON m.id = memory_id
        WHERE {_all(tests + _memory_tests(query))} ORDER BY time DESC LIMIT {POOL} OFFSET :offset
    """
    return _fetch(db, sql, _values(query, pool))


def _matching_episodes(tests: list[str]) -> str:
    # Without filters, only the winners are joined, which is several times faster.
    join = "CROSS JOIN episodes e ON e.id = search.rowid" if tests else ""
    return f"""
        SELECT {_EPISODE}, bm25 FROM (
            SELECT search.rowid AS id, {_BM25} AS bm25 FROM search {join}
            WHERE search MATCH :match AND search.rowid BETWEEN :first AND :last AND {_all(tests)}
            ORDER BY 2 DESC, 1 DESC LIMIT {POOL} OFFSET :offset
        ) found CROSS JOIN episodes e ON e.id = found.id
    """


def _episode_tests(query: Query) -> list[str]:
    tests = {
        "kind": "(e.kind = :kind OR :kind = 'episode')",
        "tag": "0",
        "file": f"""e.action NOT IN {LOOKS} AND ({_MENTIONS_FILE.format("e.text")} OR EXISTS (
            SELECT 1 FROM touches t WHERE episode_id = e.id AND {_NAMES_FILE.format("t.path")}
        ))""",
        "since": "e.time >= :since",
        "as_of": "e.time <= :as_of",
        "without": f"e.project_id NOT IN ({query.without})",
    }
    return [test for name, test in tests.items() if getattr(query, name)]


def _memory_tests(query: Query) -> list[str]:
    tests = {
        "project": "(m.project_id = :project OR m.project_id IS NULL)",
        "without": f"ifnull(m.project_id, 0) NOT IN ({query.without})",
        "kind": "(m.kind = :kind OR :kind = 'memory')",
        "tag": ":tag IN (SELECT value FROM json_each(m.tags))",
        "file": f"""({_MENTIONS_FILE.format("v.text")} OR EXISTS (
            SELECT 1 FROM links WHERE source = m.ref AND {_NAMES_FILE.format("substr(target, 6)")}
        ))""",
        "since": "EXISTS (SELECT 1 FROM spans WHERE version_id = v.id AND valid_from >= :since)",
    }
    held_then = """m.standing = '' AND ifnull(m.expires > :as_of, 1) AND EXISTS (
        SELECT 1 FROM spans WHERE version_id = v.id
        AND valid_from <= :as_of AND ifnull(valid_until > :as_of, 1)
    )"""
    # A hook may look before the worker has settled what fell due.
    holds_now = """m.state IN ('active', 'disputed') AND v.version = m.version
        AND ifnull(m.due > :now, 1)"""
    chosen = [test for name, test in tests.items() if getattr(query, name)]
    return [*chosen, held_then if query.as_of else holds_now]


def _during(query: Query, column: str) -> str:
    """The periods are our own formatting of dates, never the user's text."""
    return (
        "(" + " OR ".join(f"{column} BETWEEN '{a}' AND '{b}'" for a, b in query.periods[:50]) + ")"
    )


def _all(tests: list[str]) -> str:
    return " AND ".join(tests) or "1"


def _values(query: Query, pool: int) -> dict[str, object]:
    return vars(query) | {"offset": pool * POOL, "now": clock.now()}


def _fetch(db: Store, sql: str, values: dict[str, object]) -> list[Candidate]:
    return [Candidate(row) for row in db.execute(sql, values)]
