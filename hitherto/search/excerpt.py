"""The part of a text that a query is about."""

from hitherto.text import one_line

LENGTH = 300


def around(text: str, words: list[str], length: int = LENGTH) -> str:
    flat = " ".join(text.split())
    if len(flat) <= length:
        return flat
    places = _places(flat.lower(), words)
    reach = length * 2 // 3

    def variety(at: int) -> int:
        return len({word for place, word in places if at <= place < at + reach})

    start = _opening(flat, max((place for place, _ in places), key=variety, default=0), length // 3)
    return ("…" if start else "") + one_line(flat[start:], length)


def stem(word: str) -> str:
    """Near enough to the index's stemming to find the word again in a text."""
    for ending in ("ing", "ion", "ies", "ed", "es", "ly", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word[: -len(ending)]
    return word


def _places(lowered: str, words: list[str]) -> list[tuple[int, str]]:
    found = []
    for word in map(stem, words):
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
    sentence = max(text.rfind(mark, at - lead, at) for mark in (". ", "? ", "! ", ": "))
    return sentence + 2 if sentence >= 0 else text.find(" ", at - lead // 2, at) + 1 or at
