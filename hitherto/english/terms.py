"""Turning text into the words that the index holds and that queries ask for.

SQLite's tokenizer splits `snake_case` and stems English. It splits neither `camelCase` nor
Chinese, so those parts are added here, to rows and to queries alike.
"""

from functools import lru_cache

_STOP_TEXT = """
    a about after again all also am an and any are aren as at be because been before being both
    but by can could couldn d did didn do does doesn doing don for from had has hasn have haven
    having he her here hers him his how i if in into is isn it its just let ll m me more most my
    no nor not now of on once only or other our ours please re s same she should shouldn so some
    such t than that the their theirs them then there these they this those to too us ve very was
    wasn we were weren what when where which while who whom whose why will with won would wouldn
    you your yours
"""
# How people frame a question about the past. These are rare in what is stored, and so would weigh
# much, but say nothing about the subject.
_FRAMING = """
    actually anyone anything came come else ever get gets getting got happen happened kind know made
    make many may might much must myself off out over really remember remind said say says shall
    somebody someone something somewhere sort still tell thing things think thought through told up
    want wanted way yet
"""
STOP_WORDS = frozenset(f"{_STOP_TEXT} {_FRAMING}".split())

_MARKS = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~‘’“”«»„–—…¿¡·•→、。，．！？：；（）「」『』《》【】"
_SPACED = dict.fromkeys([*range(32), *map(ord, _MARKS)], " ")
_SYMBOLIC_NAMES = {"c++": "cplusplus", "c#": "csharp", "f#": "fsharp"}


def split(text: str) -> list[str]:
    return text.translate(_SPACED).split()


def spaced(text: str) -> str:
    """Its words in lower case and between spaces, so that a phrase is found only as whole words."""
    return f" {' '.join(split(text.lower()))} "


def extra_words(text: str, unusual: list[str]) -> list[str]:
    """What the tokenizer would miss in a text, given its words that have humps or are unspaced."""
    return [part for word in unusual for part in _parts(word)] + _symbolic_names(text)


def query_words(query: str) -> list[str]:
    """The distinct words of a query, in order, less stop words unless nothing else remains."""
    words = all_words(query)
    return [word for word in words if word not in STOP_WORDS] or words


def all_words(text: str) -> list[str]:
    found = _symbolic_names(text)
    for word in split(text):
        parts = [] if _is_plain(word) else _parts(word)
        if any(map(_is_unspaced, word)):
            found += [part for part in parts if len(part) > 1] or parts
        else:
            found += [word, *parts]
    return list(dict.fromkeys(word.lower() for word in found if any(map(str.isalnum, word))))


def phrase(word: str) -> str:
    """A word as FTS5 reads it literally. Quotes never survive `split`."""
    return f'"{word}"'


def _is_plain(word: str) -> bool:
    return word.isascii() and (word.isupper() or word[1:].islower() or word.isdigit())


def _symbolic_names(text: str) -> list[str]:
    lowered = text.lower() if "++" in text or "#" in text else ""
    if not any(name in lowered for name in _SYMBOLIC_NAMES):
        return []
    words = {word.strip("()[],.:;?!\"'`") for word in lowered.split()}
    return [spelled for name, spelled in _SYMBOLIC_NAMES.items() if name in words]


@lru_cache(maxsize=20_000)
def _parts(word: str) -> list[str]:
    if word.isascii() or not any(map(_is_unspaced, word)):
        return _camel_parts(word)
    spaced = "".join(" " if _is_unspaced(c) else c for c in word).split()
    runs = "".join(c if _is_unspaced(c) else " " for c in word).split()
    pairs = [run[i : i + 2] for run in runs for i in range(len(run) - 1)]
    return [*spaced, *pairs, *"".join(runs)]


def _camel_parts(word: str) -> list[str]:
    if len(word) > 60:  # encoded data, not a name
        return []
    cuts = [
        i
        for i in range(1, len(word))
        if word[i].isupper() and (word[i - 1].islower() or word[i + 1 : i + 3].islower())
    ]
    parts = [word[a:b] for a, b in zip([0, *cuts], [*cuts, len(word)], strict=True)]
    return [part for part in parts if len(part) > 1] if cuts else []


def _is_unspaced(character: str) -> bool:
    """Whether it belongs to a script whose words are not set apart: CJK, kana, Hangul, Thai."""
    return character >= "\u0e00" and (
        character <= "\u0e7f"
        or "\u3040" <= character <= "\ud7af"
        or "\uf900" <= character < "\ufb00"
    )
