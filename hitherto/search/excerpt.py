"""The part of a text that a query is about."""

import os

from hitherto.english import grammar, terms
from hitherto.text import one_line

LENGTH = 300


def around(text: str, words: list[str], length: int = LENGTH) -> str:
    flat = " ".join(text.split())
    if len(flat) <= length:
        return flat
    if not flat.isascii() and len(flat) - len(terms.composed(flat)) > length // 10:
        flat = terms.composed(flat)  # or the places below would lie too far from the words
    places = _places(terms.folded(flat).lower(), words)
    reach = length * 2 // 3

    def variety(at: int) -> int:
        return len({word for place, word in places if at <= place < at + reach})

    start = _opening(flat, max((place for place, _ in places), key=variety, default=0), length // 3)
    return ("…" if start else "") + one_line(flat[start:], length)


def word_start(word: str) -> str:
    """The part of a word that its other forms begin with too."""
    if not word.isascii() and terms.may_inflect(word):
        return word[: max(terms.SHORTEST_STEM, len(word) - 3)]
    shared = os.path.commonprefix([word, grammar.stem(word)])  # noqa: RUF071
    return shared if len(shared) >= 3 else word


def _places(lowered: str, words: list[str]) -> list[tuple[int, str]]:
    found = []
    for word in map(word_start, words):
        at = -1
        for _ in range(8):
            if (at := lowered.find(word, at + 1)) < 0:
                break
            if len(word) > 3 or not word.isascii() or not lowered[at - 1 : at].isalnum():
                found.append((at, word))
    return sorted(found)


def _opening(text: str, at: int, lead: int) -> int:
    """The start of the sentence, or failing that of a word, a little before a place."""
    if at <= lead:
        return 0
    *earlier, begun = grammar.sentences(text[at - lead : at + 1]) or [""]
    return at + 1 - len(begun) if earlier else text.find(" ", at - lead // 2, at) + 1 or at
