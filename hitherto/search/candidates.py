"""Fetching the rows that are worth scoring, within a query's filters."""

from hitherto import clock
from hitherto.english.dates import Period
from hitherto.search.query import Candidate, Query
from hitherto.store import Store
from hitherto.store.projects import FIRST_EPISODE
from hitherto.store.sessions import LOG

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
_NAMES_FILE = """(instr('/' || {0} || '/', '/' || :file || '/')
    OR :respelled != :file AND instr('/' || {0} || '/', '/' || :respelled || '/'))"""
_MENTIONS_FILE = """(instr({0}, :file)
    AND substr(' ' || {0}, instr({0}, :file), 1) NOT GLOB '[A-Za-z0-9_-]')"""
_HOLDS_TELLING = """+search.rowid IN (
    SELECT rowid FROM search WHERE search MATCH :telling AND rowid BETWEEN :first AND :last
)"""
_SPELLS_DATE = "(:spelled != '' AND instr(lower({0}), lower(trim(:spelled, ',.?!'))))"


def matching(
    db: Store, query: Query, words: list[str], telling: list[str], pool: int, memories: bool
) -> list[Candidate]:
    """The best rows by bm25, from the first pool or a later one.

    bm25 is slow, and a row with only common words cannot win. So if no filter thins out the
    episodes, only those that hold one of the ``telling`` words are scored.
    """
    values = _values(query, pool) | {"match": query.match(*words)}
    tests = _episode_tests(query)
    is_narrowed = not tests and len(telling) < len(words)
    values["telling"] = query.match(*telling)
    found = _fetch(db, _matching_episodes(tests, _HOLDS_TELLING if is_narrowed else "1"), values)
    if query.periods and not pool:  # or the best of those days might not be among the best of all
        during = _during(query.aftermaths, "e.time")
        found += _fetch(db, _matching_episodes([*tests, during]), values)
    sql = f"""
        SELECT {_MEMORY}, {_BM25} AS bm25 FROM search
        CROSS JOIN versions v ON v.id = search.rowid JOIN memories m ON m.id = memory_id
        WHERE search MATCH :match AND search.rowid < {FIRST_EPISODE}
            AND {_all(_memory_tests(query))}
        ORDER BY bm25 DESC, v.id DESC LIMIT :pool_size OFFSET :offset
    """
    return found + (_fetch(db, sql, values) if memories else [])


def latest(db: Store, query: Query, pool: int) -> list[Candidate]:
    """The rows for a query with no words: those that its filters, dates or symbols admit."""
    episodes, memories = ["e.id BETWEEN :first AND :last"], []
    if query.periods:
        memories.append(f"({_during(query.periods, 'm.valid_from')} OR instr(text, :text))")
        return openings(db, query, pool) + _memories(db, query, memories, pool)
    if query.text:
        episodes.append("instr(e.text, :text)")
        memories.append("instr(v.text, :text)")
    return _episodes(db, query, episodes, pool) + _memories(db, query, memories, pool)


def openings(db: Store, query: Query, pool: int = 0) -> list[Candidate]:
    """Each session's first request in the query's periods or, with none, its first episode there.

    Without sessions, the commits. A program's session counts only if it was given a request.
    """
    overlaps = " OR ".join(f"started < '{b}' AND ended >= '{a}'" for a, b in query.periods[:50])
    tests = _all([_during(query.periods, "e.time"), "NOT retired", *_episode_tests(query)])
    sql = f"""
        SELECT (
            SELECT e.id FROM episodes e WHERE session_id = s.id AND {tests}
                AND actor != 'subagent' AND (kind IN ('prompt', 'plan') OR NOT s.scripted)
            ORDER BY kind NOT IN ('prompt', 'plan'), kind = 'call', e.id LIMIT 1
        ) FROM sessions s WHERE :project IN (0, s.project_id) AND client != '{LOG}' AND ({overlaps})
    """
    ids = [str(row[0]) for row in db.execute(sql, _values(query, pool)) if row[0]]
    commits = [f"e.id IN (SELECT episode_id FROM commits) AND kind = 'commit' AND {tests}"]
    wants_commits = not ids or query.kind == "commit"
    return _episodes(db, query, commits if wants_commits else [f"e.id IN ({','.join(ids)})"], pool)


def memories_named(db: Store, query: Query, refs: list[str]) -> list[Candidate]:
    """The memories with these refs, which are our own hex digits and so can stand in the SQL."""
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
        if kind != "call":
            return str(text)
        ending = ":" if outcome in ("ok", "unknown") else f" ({outcome}):"
        parts = [f"{tool} {path}".strip() + ending, text, f"# {purpose}" if purpose else "", output]
        return "\n".join(filter(None, parts))
    return ""


def _episodes(db: Store, query: Query, tests: list[str], pool: int) -> list[Candidate]:
    sql = f"""
        SELECT {_EPISODE}, 0 AS bm25 FROM episodes e
        WHERE {_all(tests + _episode_tests(query))} AND +e.id BETWEEN :first AND :last
            AND NOT retired AND action != 'remember'
        ORDER BY time DESC LIMIT :pool_size OFFSET :offset
    """
    return _fetch(db, sql, _values(query, pool))


def _memories(db: Store, query: Query, tests: list[str], pool: int) -> list[Candidate]:
    sql = f"""
        SELECT {_MEMORY}, 0 AS bm25 FROM versions v JOIN memories m ON m.id = memory_id
        WHERE {_all(tests + _memory_tests(query))}
        ORDER BY time DESC LIMIT :pool_size OFFSET :offset
    """
    return _fetch(db, sql, _values(query, pool))


def _matching_episodes(tests: list[str], narrowed: str = "1") -> str:
    # Without filters, only the winners are joined, which is several times faster.
    join = "CROSS JOIN episodes e ON e.id = search.rowid" if tests else ""
    return f"""
        SELECT {_EPISODE}, bm25 FROM (
            SELECT search.rowid AS id, {_BM25} AS bm25 FROM search {join}
            WHERE search MATCH :match AND search.rowid BETWEEN :first AND :last AND {_all(tests)}
                AND {narrowed}
            ORDER BY 2 DESC, 1 DESC LIMIT :pool_size OFFSET :offset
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
        "without_sessions": f"e.session_id NOT IN ({query.without_sessions})",
        # In a chat among people, a day's events are told on other days. A session has them at once.
        "keeps_to_dates": f"""({_during(query.periods, "e.time")}
            OR e.kind = 'reply' AND e.actor NOT IN ('assistant', 'subagent')
            OR e.kind != 'call' AND {_SPELLS_DATE.format("e.text")})""",
    }
    return [test for name, test in tests.items() if getattr(query, name)]


def _memory_tests(query: Query) -> list[str]:
    tests = {
        "project": "(m.project_id = :project OR m.project_id IS NULL)",
        "without": f"ifnull(m.project_id, 0) NOT IN ({query.without})",
        "without_memories": "NOT instr(:without_memories, m.ref)",
        "kind": "(m.kind = :kind OR :kind = 'memory')",
        "tag": ":tag IN (SELECT value FROM json_each(m.tags))",
        "file": f"""({_MENTIONS_FILE.format("v.text")} OR EXISTS (
            SELECT 1 FROM links WHERE source = m.ref AND {_NAMES_FILE.format("substr(target, 6)")}
        ))""",
        "since": "EXISTS (SELECT 1 FROM spans WHERE version_id = v.id AND valid_from >= :since)",
        "keeps_to_dates": f"""(m.valid_from < '{max((end for _, end in query.periods), default="")}'
            OR {_SPELLS_DATE.format("v.text")})""",
    }
    held_then = """m.standing = '' AND ifnull(m.expires > :as_of, 1) AND EXISTS (
        SELECT 1 FROM spans WHERE version_id = v.id
        AND valid_from <= :as_of AND ifnull(valid_until > :as_of, 1)
    )"""
    # A hook may look before the worker has settled what fell due.
    holds_now = """m.state IN ('active', 'disputed') AND v.version = m.version
        AND ifnull(m.due > :now, 1)"""
    chosen = [test for name, test in tests.items() if getattr(query, name)]
    chosen.append("(m.origin != 'team' OR instr(:team, m.ref))")
    return [*chosen, held_then if query.as_of else holds_now]


def _during(periods: list[Period], column: str) -> str:
    """The SQL test for a time in any of the periods, which are never the user's own text."""
    spans = " OR ".join(f"{column} >= '{a}' AND {column} < '{b}'" for a, b in periods[:50])
    return f"({spans or 0})"


def _all(tests: list[str]) -> str:
    return " AND ".join(tests) or "1"


def _values(query: Query, pool: int) -> dict[str, object]:
    extra = {
        "offset": pool * query.pool_size,
        "now": clock.now(),
        "respelled": _respelled(query.file),
    }
    return vars(query) | extra


def _respelled(name: str) -> str:
    """A file's name in the other form of Unicode: macOS gives accents apart from their letters."""
    if name.isascii():
        return name
    import unicodedata  # only here, since hooks import this module

    return unicodedata.normalize("NFD" if unicodedata.is_normalized("NFC", name) else "NFC", name)


def _fetch(db: Store, sql: str, values: dict[str, object]) -> list[Candidate]:
    return [Candidate(row) for row in db.execute(sql, values)]
