"""The one sentence among the best hits that answers a question, if there is one."""

from dataclasses import dataclass

from hitherto.english import grammar, terms
from hitherto.search import candidates
from hitherto.search.query import Candidate
from hitherto.search.rarity import Rarity
from hitherto.store import Store
from hitherto.text import one_line

HITS = 5
SHORT = 4  # words
SHARE = 0.4  # of the question's idf that the record must hold


@dataclass(frozen=True)
class Answer:
    ref: str
    text: str
    time: str


def best(db: Store, rarity: Rarity, ranked: list[Candidate]) -> Answer | None:
    """The best sentence, judged by the question's words in it and by its record's rank."""
    current = [c for c in ranked[:HITS] if not c.is_outdated and c.score > 0]
    total, options = sum(rarity.idf.values()) or 1, []
    for found in current:
        text = candidates.text_of(db, found.id)
        # A memory that was reached through a link answers together with the one that led to it.
        lead = candidates.text_of(db, current[0].id) if "link" in found.terms else ""
        if share := _share(f"{lead} {text}", rarity.idf):
            place = share + 0.5 * found.score / current[0].score
            statements = _statements(text, rarity.idf)
            is_chain = bool(lead) and share > _share(lead, rarity.idf)
            options += [(place + (1 if is_chain else w / total), found, s) for s, w in statements]
    if not options:
        return None
    _, found, sentence = max(options, key=lambda option: option[0])
    return Answer(found.ref, one_line(sentence, 400), found.time)


def _share(text: str, idf: dict[str, float]) -> float:
    """How much of the question a text covers, or 0 if too little.

    A short question that differs in its rarest word is another question: production, not staging.
    """
    own = set(map(_root, terms.all_words(text[:20_000])))
    held = [word for word in idf if _root(word) in own]
    lacks_subject = len(idf) <= SHORT and any(
        idf[w] == max(idf.values()) for w in idf.keys() - held
    )
    share = sum(idf[word] for word in held) / (sum(idf.values()) or 1)
    return 0 if lacks_subject or share < SHARE else share


def _root(word: str) -> str:
    """Coarser than a stem, so that "owner" meets "owns"."""
    return grammar.stem(word.removesuffix("er") if len(word) > 4 else word)


def _statements(text: str, idf: dict[str, float]) -> list[tuple[str, float]]:
    """A text's statements that add to the question, each with the weight of its shared words."""
    stems = {grammar.stem(word): weight for word, weight in idf.items()}
    found = []
    for sentence in (part.strip(" -*#") for part in grammar.sentences(text[:20_000])):
        own = set(map(grammar.stem, terms.query_words(sentence)))
        if own - stems.keys() and not sentence.endswith(("?", "？", ":")):
            found.append((sentence, sum(stems[stem] for stem in own & stems.keys())))
    return found
