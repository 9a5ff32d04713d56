"""Turning text into the words that the index holds and that queries ask for.

SQLite's tokenizer splits `snake_case` and stems English. It splits neither `camelCase` nor
Chinese, and evens out only the accents of Latin letters. The rest is done here, to rows and to
queries alike.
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
_ONLY_ENGLISH = frozenset(("the", "and", "this", "that", "with", "you", "what", "why", "how", "it"))

_MARKS = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~‘’“”«»„–—…¿¡·•→、。，．！？：；（）「」『』《》【】،؛؟।"
_SPACED = dict.fromkeys([*range(32), *map(ord, _MARKS)], " ")
_SYMBOLIC_NAMES = {"c++": "cplusplus", "c#": "csharp", "f#": "fsharp"}

# Each word is a letter, and then what people often type in its place.
_SPELLINGS = (
    "ёе ЁЕ ґг ҐГ İI ıi łl ŁL øo ØO đd ĐD ßss æae ÆAe œoe ŒOe "
    "ςσ άα έε ήη ίι όο ύυ ώω ϊι ϋυ ΐι ΰυ ΆΑ ΈΕ ΉΗ ΊΙ ΌΟ ΎΥ ΏΩ "
    "\u0622\u0627 \u0623\u0627 \u0625\u0627 \u0629\u0647 "  # Arabic alefs, and teh marbuta
    "\u0649\u064a \u06cc\u064a \u06a9\u0643"  # yehs and kafs
)
# What they mostly leave out: soft hyphens, stress, tatweel, and Hebrew and Arabic vowel points.
_OPTIONAL = [0xAD, 0x301, 0x307, 0x640, 0x5C1, 0x5C2, *range(0x5B0, 0x5BE), *range(0x64B, 0x653)]
_SAME_LETTERS = {ord(word[0]): word[1:] for word in _SPELLINGS.split()}
_SAME_LETTERS |= dict.fromkeys(_OPTIONAL, "")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})

STEM = "\ue000"  # ends a stem in the index; to the tokenizer it is a letter
LATIN_STEMS = STEM * 2  # a word of each row that has stems in Latin letters
SHORTEST_STEM, LONGEST_WORD = 3, 30


def split(text: str) -> list[str]:
    return text.translate(_SPACED).split()


def composed(text: str) -> str:
    """The text with each letter as one character. macOS gives accents and jamo apart."""
    if text.isascii() or "".join(set(text)).translate(_SPACED).isascii():
        return text
    import unicodedata  # only here, so that an English prompt does not wait for it

    return unicodedata.normalize("NFKC", text)


def folded(text: str) -> str:
    """The text with one spelling for the letters that have several."""
    if (text := composed(text)).isascii() or _SAME_LETTERS.keys().isdisjoint(map(ord, set(text))):
        return text  # translating is slow, and most such texts only have a dash or an emoji
    return text.translate(_SAME_LETTERS)


def without_umlauts(word: str) -> str:
    return word.translate(_UMLAUTS)


def is_english(text: str) -> bool:
    return not _ONLY_ENGLISH.isdisjoint(text.lower().split())


def may_inflect(word: str) -> bool:
    is_word = SHORTEST_STEM <= len(word) <= LONGEST_WORD and word[0].isalpha()
    return is_word and not any(c.isdigit() or _is_unspaced(c) for c in word)


def spaced(text: str) -> str:
    """A text's words in lower case and between spaces, so that a phrase matches whole words."""
    return f" {' '.join(split(text.lower()))} "


def has_phrase(words: str, phrases: str) -> bool:
    """Whether a `spaced` text holds any of the phrases, which are listed with commas."""
    return any(f" {phrase.strip()} " in words for phrase in phrases.split(","))


def extra_words(text: str, unusual: list[str]) -> list[str]:
    """The words that the tokenizer would miss. ``unusual`` are those in camelCase or CJK."""
    return [part for word in unusual for part in _parts(word)] + _symbolic_names(text)


def query_words(query: str) -> list[str]:
    """The distinct words of a query, in order. Stop words count only if it has no others."""
    words = all_words(query)
    return [word for word in words if word not in STOP_WORDS] or words


def all_words(text: str) -> list[str]:
    if text.isalnum() and _is_plain(text):  # as most are that come one at a time
        return [text.lower()]
    found = _symbolic_names(text)
    for word in split(folded(text)):
        parts = [] if _is_plain(word) else _parts(word)
        if not word.isascii() and any(map(_is_unspaced, word)):
            found += [part for part in parts if len(part) > 1] or parts
        else:
            found += [word, *parts]
    return list(dict.fromkeys(word.lower() for word in found if any(map(str.isalnum, word))))


def phrase(word: str, with_latin_stems: bool = False) -> str:
    """The FTS5 expression for a word or any of its stems. Quotes never survive `split`."""
    if word.isascii() and not with_latin_stems:
        return f'"{word}"'
    forms = dict.fromkeys([word, without_umlauts(word), *_possible_stems(word)])
    return "(" + " OR ".join(f'"{form}"' for form in forms) + ")"


def _possible_stems(word: str) -> list[str]:
    """A word's beginnings, down to half of it. Arabic has prefixes too."""
    if not may_inflect(word):
        return []
    rests = [word[start:] for start in range(4 if "\u0600" <= word[0] <= "\u06ff" else 1)]
    return [
        rest[:end] + STEM
        for rest in rests
        for end in range(max(SHORTEST_STEM, len(rest) // 2), len(rest) + 1)
    ]


def _is_plain(word: str) -> bool:
    return word.isascii() and (word.isupper() or word[1:].islower() or word.isdigit())


def _symbolic_names(text: str) -> list[str]:
    if "+" not in text and "#" not in text:
        return []
    lowered = text.lower()
    if not any(name in lowered for name in _SYMBOLIC_NAMES):
        return []
    words = {word.strip("()[],.:;?!\"'`") for word in lowered.split()}
    return [spelled for name, spelled in _SYMBOLIC_NAMES.items() if name in words]


@lru_cache(maxsize=20_000)
def _parts(word: str) -> list[str]:
    """The parts of a camelCase word or, in an unspaced script, its characters and their pairs."""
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
