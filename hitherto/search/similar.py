"""Finding the versions of memories that are most like a statement."""

from itertools import accumulate

from hitherto.english import terms
from hitherto.store.db import Record, Store
from hitherto.store.memories import Memory
from hitherto.store.projects import FIRST_EPISODE

MOST = 60
COMMON = 500  # versions that hold a word
RANKED = 700  # matches that the rarest words have between them

_COUNT = f"""
    SELECT count(*) FROM (
        SELECT 1 FROM search WHERE search MATCH ? AND rowid < {FIRST_EPISODE} LIMIT {COMMON + 1}
    )
"""
_SELECT = f"""
    SELECT m.ref, m.key, m.kind, m.state, m.origin, m.project_id, m.expires, m.reached, memory_id,
        v.id AS version_id, v.text, v.version = m.version AS is_in_force,
        m.pinned OR m.decided_by IN ('user', 'vault') AS is_by_hand,
        (SELECT max(valid_from) FROM spans WHERE version_id = v.id) AS latest
    FROM search CROSS JOIN versions v ON v.id = search.rowid JOIN memories m ON m.id = memory_id
    WHERE search MATCH ? AND search.rowid < {FIRST_EPISODE} AND m.id != ?
        AND (project_id IS ? OR project_id IS NULL) AND standing != 'candidate'
        AND EXISTS (SELECT 1 FROM spans WHERE version_id = v.id AND ifnull(valid_until > ?, 1))
        AND NOT (m.origin = 'team' AND m.origin = ?)  -- they may be of two branches
"""


class Similar(Record):
    ref: str
    key: str | None
    kind: str
    state: str
    origin: str
    project_id: int | None
    expires: str | None
    reached: str
    memory_id: int
    version_id: int
    text: str
    is_in_force: bool  # it is its memory's current version
    is_by_hand: bool
    latest: str  # when it was last stated


def versions(db: Store, memory: Memory, time: str, *texts: str) -> list[Similar]:
    """Other memories' versions that share most words with a text, and had not ended by a time.

    Each further text only fills the list up.
    """
    found: dict[int, Similar] = {}
    for words, order in (search for text in dict.fromkeys(texts) for search in _searches(db, text)):
        sql = f"{_SELECT} ORDER BY {order} LIMIT {MOST}"
        for row in db.run(sql, words, memory.id, memory.project_id, time, memory.origin):
            found.setdefault(row["version_id"], Similar(row))
        if len(found) >= MOST:
            break
    return list(found.values())[:MOST]


def _searches(db: Store, text: str) -> list[tuple[str, str]]:
    """The expressions to match, each with its order.

    Ranking costs as much as there are matches. So the rarest words go first, and common words are
    not ranked by at all: they only find the latest versions that hold them all.
    """
    phrases = [terms.phrase(word) for word in terms.query_words(text[:1000])[:32]]
    counts = {phrase: db.number(_COUNT, phrase) for phrase in phrases}
    common = [phrase for phrase in phrases if counts[phrase] > COMMON]
    rare = sorted((one for one in phrases if counts[one] <= COMMON), key=counts.__getitem__)
    rarest = sum(total <= RANKED for total in accumulate(map(counts.__getitem__, rare)))
    searches = [(" OR ".join(some), "rank") for some in (rare[:rarest], rare[rarest:])]
    searches.append((" AND ".join(common), "search.rowid DESC"))
    return [(words, order) for words, order in searches if words]
