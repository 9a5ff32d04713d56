"""What a statement asks for and what it rules out, as two sets of words."""

import re
from functools import lru_cache
from typing import NamedTuple

from hitherto import regex
from hitherto.english import cues, grammar, lexicon, statement

_FRAMING = regex.lazy(
    r"(?i)\b(?:from (?:now|here) on|(?:going|moving) forward|in (?:the )?future|as a rule"
    r"|make sure|(?:every|each|any) ?time|in general|no (?:more|longer) than|don'?t forget)\b"
)
# "Keep emoji out of commits" and "mocks are banned" rule out what comes before the cue.
_RULES_OUT = regex.lazy(
    r"(?i)^(?:keep|leave) (.{1,60}?) (?:out|off)\b|^(.{1,80}?) (?:is|are)"
    r"(?: banned| forbidden| off limits| not allowed|n'?t allowed)"
)
_TURN = regex.lazy(
    rf"(?i)\b(?P<against>{grammar.NEGATION}|no|avoid|stop|skip|hate|dislike"
    r"|drop(?:ped|ping)?|instead of|rather than|ditch(?:ed)?|away from)\b"
    r"|\b(?P<swap>over|from)\b|\b(?P<to>to)\b|[,;:]|\s[—–-]\s|\bbut\b"
)
_SWAPS = {
    "over": regex.lazy("prefer|favo|chose|pick"),
    "from": regex.lazy("switch|mov|migrat|chang"),
}


class Stance(NamedTuple):
    wanted: frozenset[str]
    unwanted: frozenset[str]

    @property
    def words(self) -> frozenset[str]:
        return self.wanted | self.unwanted


@lru_cache(maxsize=statement.CACHED)
def of(sentence: str) -> Stance:
    """Sort the words by side. "Not", "instead of" and the like turn against what follows them."""
    _, text = statement.opening(sentence[:600].replace("’", "'").replace("`", ""))
    text = _FRAMING.sub("", cues.REASON.sub("", text))
    text = _RULES_OUT.sub(r"no \1\2", text).lower()
    wanted: set[str] = set()
    unwanted: set[str] = set()
    side, is_leaving, start = wanted, False, 0
    for turn in _TURN.finditer(text):
        swaps = bool(turn["swap"] and _SWAPS[turn["swap"]].search(text))
        if (turn["swap"] and not swaps) or (turn["to"] and not is_leaving):
            continue
        side.update(_words(text[start : turn.start()]))
        side = unwanted if swaps or turn["against"] else wanted
        is_leaving, start = swaps, turn.end()
    side.update(_words(text[start:]))
    return Stance(frozenset(wanted), frozenset(unwanted - wanted))


def _words(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z]{3})-(?=[a-z]{3})", " ", text).replace("pull request", "pr")
    stems = set(statement.content(spaced)) - lexicon.EMPTY_IN_RULES
    return {lexicon.SYNONYMS.get(stem, stem) for stem in stems}
