"""What a new statement does to the other memories, and they to it."""

from collections.abc import Container
from dataclasses import dataclass, field
from sqlite3 import Row

from hitherto.english import terms
from hitherto.english.compare import Verdict, judge, likeness
from hitherto.memories import timeline
from hitherto.model import CURRENT
from hitherto.store import links, memories
from hitherto.store.db import Store

CANDIDATES = 60
COMMON = 500  # versions that hold a word
SIMILAR, LIKENESS = 5, 1 / 3
COEXISTS = "coexists"  # the link by which a person has ruled that both hold
NEVER_IN_CONFLICT = ("artifact", "insight")


@dataclass(frozen=True)
class Stated:
    """A statement that has just been given its span."""

    memory: Row
    text: str
    span: int
    time: str
    is_dated: bool  # by its author, rather than by the clock
    is_written_now: bool = False  # and so after all that is stored, whatever their times
    may_end: bool = True  # what it contradicts; else it only disputes that


@dataclass
class Outcome:
    superseded: list[str] = field(default_factory=list)
    disputed: list[str] = field(default_factory=list)
    similar: list[str] = field(default_factory=list)
    released: list[str] = field(default_factory=list)  # from a dispute with its former text

    def add_superseded(self, ref: str) -> None:
        self.superseded = list(dict.fromkeys([*self.superseded, ref]))
        self.disputed = [other for other in self.disputed if other != ref]
        self.similar = [other for other in self.similar if other != ref]


def confront(db: Store, new: Stated, spared: Container[str] = ()) -> Outcome:
    """Only memories of one scope conflict: a project may well differ from the global rule."""
    outcome, near = Outcome(), _near(db, new)
    compatible = links.either_way(db, new.memory["ref"], COEXISTS)
    for old in near:
        is_comparable = new.memory["kind"] not in NEVER_IN_CONFLICT and (
            old["kind"] not in NEVER_IN_CONFLICT and old["project_id"] == new.memory["project_id"]
        )
        if is_comparable and old["ref"] not in compatible and old["ref"] not in spared:
            _confront_one(db, new, old, outcome)
    others = [o for o in near if o["state"] in CURRENT and o["ref"] not in outcome.superseded]
    scores = {old["ref"]: likeness(new.text, old["text"]) for old in others if old["is_shown"]}
    ranked = sorted((ref for ref in scores if scores[ref] >= LIKENESS), key=lambda r: -scores[r])
    outcome.similar = list(dict.fromkeys(outcome.disputed + ranked[:SIMILAR]))
    return outcome


def release(db: Store, former: Row) -> list[str]:
    """End the disputes that the rules saw in a text that is being replaced, and no others."""
    ref, text = former["ref"], former["text"]
    disputing = (memories.require(db, other) for other in links.either_way(db, ref, "contradicts"))
    released = [
        rival["ref"]
        for rival in disputing
        if max(judge(text, rival["text"]), judge(rival["text"], text)) >= Verdict.CLASHES
    ]
    for other in released:
        links.remove(db, ref, "contradicts", other)
        links.remove(db, other, "contradicts", ref)
    return released


def _confront_one(db: Store, new: Stated, old: Row, outcome: Outcome) -> None:
    ref = new.memory["ref"]
    verdict = _verdict(old["text"], new.text, old, new)
    if verdict == Verdict.UPDATES and new.is_dated and old["latest"] == new.time:
        verdict = Verdict.CLASHES  # neither is the later one
    if new.memory["confidence"] < 1 and old["is_by_hand"]:
        verdict = min(verdict, Verdict.CLASHES)  # what was only overheard must not end it
    if not new.may_end and old["latest"] <= new.time:
        verdict = min(verdict, Verdict.CLASHES)
    time = max(new.time, old["reached"]) if new.is_written_now else new.time
    if verdict >= Verdict.UPDATES:
        if timeline.end_version(db, old["version_id"], time, by=ref):
            timeline.note_write(db, old["ref"], time if new.is_written_now else "")
            links.add(db, ref, "supersedes", old["ref"])
            outcome.add_superseded(old["ref"])
    elif verdict == Verdict.CLASHES and old["is_shown"] and old["state"] in CURRENT:
        links.add(db, ref, "contradicts", old["ref"])
        outcome.disputed.append(old["ref"])
    is_late = old["latest"] > time and _verdict(new.text, old["text"], old, new) >= Verdict.UPDATES
    if is_late and timeline.give_way(db, new.span, new.time, old["version_id"], to=old["ref"]):
        links.add(db, old["ref"], "supersedes", ref)


def _verdict(earlier: str, later: str, old: Row, new: Stated) -> Verdict:
    """Two keys may name two things, and what is only for a while ends nothing for good."""
    verdict = judge(earlier, later)
    has_two_keys = old["key"] and new.memory["key"] and verdict < Verdict.REVERSES
    is_passing = new.memory["expires"] and not old["expires"]
    return min(verdict, Verdict.CLASHES) if has_two_keys or is_passing else verdict


def _near(db: Store, new: Stated) -> list[Row]:
    """The versions that share most words with it and had not ended when it began.

    Ranking costs as much as there are matches, so words that many hold are not ranked by. They
    only fill the list up, with the latest versions that hold them all.
    """
    sql = """
        SELECT m.ref, m.key, m.kind, m.state, m.project_id, m.expires, m.reached,
            v.id AS version_id, v.text, v.version = m.version AS is_shown,
            m.pinned OR m.decided_by IN ('user', 'vault') AS is_by_hand,
            (SELECT max(valid_from) FROM spans WHERE version_id = v.id) AS latest
        FROM search CROSS JOIN versions v ON v.id = search.rowid JOIN memories m ON m.id = memory_id
        WHERE search MATCH :words AND search.rowid < 1 << 32 AND m.id != :memory
            AND (project_id IS :project OR project_id IS NULL) AND standing != 'candidate'
            AND EXISTS (
                SELECT 1 FROM spans WHERE version_id = v.id AND ifnull(valid_until > :time, 1)
            )
        ORDER BY {} LIMIT :limit
    """
    values = {"memory": new.memory["id"], "project": new.memory["project_id"], "time": new.time}
    rare, common = _by_rarity(db, terms.query_words(new.text[:1000])[:32])
    found: dict[int, Row] = {}
    for words, order in ((" OR ".join(rare), "rank"), (" AND ".join(common), "search.rowid DESC")):
        wanted = values | {"words": words, "limit": CANDIDATES - len(found)}
        rows = db.execute(sql.format(order), wanted) if words else ()
        found |= {row["version_id"]: row for row in rows}
    return list(found.values())


def _by_rarity(db: Store, words: list[str]) -> tuple[list[str], list[str]]:
    """As phrases: those that few versions hold, and the others."""
    sql = "SELECT 1 FROM search WHERE search MATCH ? AND rowid < 1 << 32 LIMIT 1 OFFSET ?"
    is_common = {phrase: db.number(sql, phrase, COMMON) for phrase in map(terms.phrase, words)}
    return [p for p in is_common if not is_common[p]], [p for p in is_common if is_common[p]]
