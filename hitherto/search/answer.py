"""The one sentence among the best hits that answers a question, if there is one."""

import re
from dataclasses import dataclass

from hitherto.search import content, excerpt, terms
from hitherto.search.query import Candidate
from hitherto.search.rarity import Rarity
from hitherto.store.db import Store
from hitherto.text import one_line

HITS = 5
SHARE = 0.35  # of the question's idf that the record must hold
_SENTENCE_END = re.compile(r"(?<=[.!?])\s++|(?<=[。！？])|\n")


@dataclass(frozen=True)
class Answer:
    ref: str
    text: str
    time: str


def best(db: Store, rarity: Rarity, ranked: list[Candidate]) -> Answer | None:
    """A sentence counts by the question's words in it, and by its record's place in the ranking."""
    current = [c for c in ranked[:HITS] if not c.is_outdated]
    total = sum(rarity.idf.values()) or 1
    shares = dict.fromkeys((candidate.id for candidate in current), 0.0)
    for word, idf in rarity.idf.items():
        for holder in rarity.holders(word, list(shares), "focus"):
            shares[holder] += idf / total
    options = [
        (weight / total + 0.5 * found.score / current[0].score, found, sentence)
        for found in current
        if shares[found.id] >= SHARE and found.score > 0
        for sentence, weight in _statements(content.of(db, found.id), rarity.idf)
    ]
    if not options:
        return None
    _, found, sentence = max(options, key=lambda option: option[0])
    return Answer(found.ref, one_line(sentence, 400), found.row["time"])


def _statements(text: str, idf: dict[str, float]) -> list[tuple[str, float]]:
    """Each with the weight of the question's words that it holds. A mere echo answers nothing."""
    stems = {excerpt.stem(word): weight for word, weight in idf.items()}
    found = []
    for sentence in (part.strip(" -*#") for part in _SENTENCE_END.split(text[:20_000])):
        own = set(map(excerpt.stem, terms.query_words(sentence)))
        if own - stems.keys() and not sentence.endswith(("?", "？", ":")):
            found.append((sentence, sum(stems[stem] for stem in own & stems.keys())))
    return found
