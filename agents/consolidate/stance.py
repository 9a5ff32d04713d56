"""Whether two rules ask for the same thing in other words, or for opposite things."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from hitherto.english import claims, lexicon
from hitherto.english.compare import Verdict, judge

T = TypeVar("T")
NEAREST = 40  # of those that share a word, the latest; this keeps the work linear

_REASON = re.compile(
    r"(?is),? (?:because|since|so that|otherwise|it's|they're)\b.*|, (?:it|they) .*|\nWhy:.*"
)
_FRAMING = re.compile(
    r"(?i)\b(?:from (?:now|here) on|(?:going|moving) forward|in (?:the )?future|as a rule"
    r"|make sure|(?:every|each|any) ?time|in general|no (?:more|longer) than|don'?t forget)\b"
)
# "Keep emoji out of commits" and "mocks are banned" rule out what comes before the cue.
_RULES_OUT = re.compile(
    r"(?i)^(?:keep|leave) (.{1,60}?) (?:out|off)\b|^(.{1,80}?) (?:is|are)"
    r"(?: banned| forbidden| off limits| not allowed|n'?t allowed)"
)
_TURN = re.compile(
    r"(?i)\b(?P<against>never|not|no|(?:do|does|wo|should)n'?t|avoid|stop|skip|hate|dislike"
    r"|drop(?:ped|ping)?|instead of|rather than|ditch(?:ed)?|away from)\b"
    r"|\b(?P<swap>over|from)\b|\b(?P<to>to)\b|[,;:]|\s[—–-]\s|\bbut\b"
)
_SWAPS = {
    "over": re.compile("prefer|favo|chose|pick"),
    "from": re.compile("switch|mov|migrat|chang"),
}
_SAYS_NOTHING = lexicon.stems("""
    use prefer want like need remember here ever any anything everything every each new make go
    keep let's let i'd we're we've d re ve ll m t be me or that stick instead project repository
    codebase rather rule convention decided decision agreed switch move migrate now more add put
    write include get also them stuff thing code sure there than then too first so way manage
""")
_SYNONYMS_TEXT = """
    short brief concise terse; answer reply response respond; dependency package library dep deps;
    test spec suite; message subject msg; character char; run execute; lint linter;
    type typing annotation hint annotate; folder directory dir; delete remove; function method;
    install installation; ask check confirm; main master; document docs; format formatter;
    timestamp datetime time date; edit modify change touch; directly straight; store save;
    big large; secret credential; environment env; variable var; exception error; manually hand;
    under below within maximum; uppercase capitalise capitalize; british uk; american us
"""
_SYNONYMS = {
    lexicon.stem(word): lexicon.stem(group[0])
    for group in map(str.split, _SYNONYMS_TEXT.split(";"))
    for word in group
}
_GROUPS = (*lexicon.EXCLUSIVE, *lexicon.RIVALS, *lexicon.ALTERNATIVES)
_CHOICES = frozenset().union(*_GROUPS) - lexicon.stems("go main short brief concise on off open")
# Of these, two statements that agree have the same, or one has none.
_RELATIONS = re.compile(r"\b(?:before|after|at most|at least)\b")
# And of these they have the same.
_TWISTS = re.compile(r"\b(?:only if|unless|except|remov|delet)")


class Stance(NamedTuple):
    wanted: frozenset[str]
    unwanted: frozenset[str]

    @property
    def words(self) -> frozenset[str]:
        return self.wanted | self.unwanted


@lru_cache(maxsize=8192)
def read(statement: str) -> Stance:
    text = _FRAMING.sub("", _REASON.sub("", statement[:600].replace("’", "'").replace("`", "")))
    text = _RULES_OUT.sub(r"no \1\2", text).lower()
    sides: tuple[set[str], set[str]] = (set(), set())
    is_against, is_leaving, start = False, False, 0
    for turn in _TURN.finditer(text):
        swaps = bool(turn["swap"] and _SWAPS[turn["swap"]].search(text))
        if (turn["swap"] and not swaps) or (turn["to"] and not is_leaving):
            continue
        sides[is_against].update(_words(text[start : turn.start()]))
        is_against, is_leaving, start = swaps or bool(turn["against"]), swaps, turn.end()
    sides[is_against].update(_words(text[start:]))
    return Stance(frozenset(sides[0]), frozenset(sides[1] - sides[0]))


def agree(one: str, other: str) -> bool:
    a, b = read(one), read(other)
    if not a.words & b.words or _differ(a, b) or _are_twisted(one.lower(), other.lower()):
        return False
    # "Use pnpm" and "use pnpm, not npm" agree, so what is ruled out counts only if it is all.
    compared = (a.wanted, b.wanted) if a.wanted and b.wanted else (a.words, b.words)
    fewer, more = sorted(compared, key=len)
    common = fewer & more
    says_where = fewer <= more and len(more - fewer) <= 2 and "run" not in more - fewer
    is_same_choice = common & a.wanted & _CHOICES and (a.unwanted & b.unwanted or says_where)
    is_mostly_same = len(common) >= max(2, 0.66 * len(fewer), 0.5 * len(more))
    has_two_subjects = len(fewer - more) == 1 and (len(more - fewer) == 1 or len(common) < 3)
    is_same = fewer == more or is_same_choice or (is_mostly_same and not has_two_subjects)
    return bool(is_same) and not judge(one, other)


def _are_twisted(one: str, other: str) -> bool:
    relations = [set(_RELATIONS.findall(text)) for text in (one, other)]
    is_reordered = all(relations) and relations[0] != relations[1]
    return is_reordered or bool(_TWISTS.search(one)) != bool(_TWISTS.search(other))


def overrules(earlier: str, later: str) -> bool:
    old, new = read(earlier), read(later)
    is_all_ruled_out = new.unwanted <= old.words | _CHOICES  # "pnpm", not "the pnpm lockfile"
    is_flipped = bool(old.wanted & new.unwanted & _CHOICES and is_all_ruled_out) or (
        old.words == new.words and old.wanted != new.wanted and _differ(old, new)
    )
    return is_flipped or judge(earlier, later) >= Verdict.UPDATES


def _differ(a: Stance, b: Stance) -> bool:
    """Opposite signs, other numbers, other environments, or rival choices."""
    flipped = (a.wanted & b.unwanted) | (b.wanted & a.unwanted)
    agreed = (a.wanted & b.wanted) | (a.unwanted & b.unwanted)
    if flipped & _CHOICES or len(flipped) >= len(agreed):
        return True
    only_a, only_b = a.wanted - b.words, b.wanted - a.words
    if not (a.wanted and b.wanted):
        only_a, only_b = a.words - b.words, b.words - a.words
    numbers = all(any(c.isdigit() for word in side for c in word) for side in (only_a, only_b))
    return numbers or any(only_a & g and only_b & g for g in (*_GROUPS, lexicon.ENVIRONMENTS))


def _words(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z]{3})-(?=[a-z]{3})", " ", text).replace("pull request", "pr")
    return {_SYNONYMS.get(w, w) for w in claims.content(spaced) if w not in _SAYS_NOTHING}


class Index(Generic[T]):
    """Finds the items whose text shares a word, or a choice's rivals, with a text."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self.positions: dict[object, list[int]] = defaultdict(list)

    def add(self, text: str, item: T) -> None:
        for key in self._keys(text):
            self.positions[key].append(len(self.items))
        self.items.append(item)

    def near(self, text: str) -> Iterator[T]:
        found = {n for key in self._keys(text) for n in self.positions.get(key, [])[-NEAREST:]}
        return (self.items[position] for position in sorted(found))

    @staticmethod
    def _keys(text: str) -> set[object]:
        words = read(text).words
        return {words, *words, *(group for group in _GROUPS if words & group)}
