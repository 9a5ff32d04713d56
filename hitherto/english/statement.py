"""Reading what a statement claims: its subject, verb and values, and what it gives up."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from hitherto import regex
from hitherto.english import cues, grammar, lexicon
from hitherto.english.grammar import stem

HEADLINE = 400  # a longer first sentence is no plain statement
CACHED = 2**15  # texts; an import compares each with 60 others from anywhere in its project
BE, USE = stem("be"), stem("use")

Words = tuple[str, ...]


class Slot(NamedTuple):
    preposition: str  # none for the direct object
    words: Words
    is_name: bool  # capitalised, or an identifier


@dataclass(frozen=True)
class Claim:
    subject: Words
    verb: str
    slots: tuple[Slot, ...]
    negated: bool = False
    is_of_one: bool = False  # its subject is "the" something, in the singular

    @property
    def words(self) -> Words:
        return self.subject + tuple(word for slot in self.slots for word in slot.words)


@dataclass(frozen=True)
class Statement:
    text: str
    sentence: str = ""  # the one that makes the claims
    claims: tuple[Claim, ...] = ()
    dropped: tuple[Words, ...] = ()  # the values that it says are given up
    is_change: bool = False  # it says "now", "moved" or the like
    is_addition: bool = False  # it says "also"
    is_rewording: bool = False  # what it gives up is in quotes, as text on a screen is
    says_more: bool = False  # it holds other facts besides
    applies_to: Words = ()  # where an afterthought says that it holds


_UNSURE = cues.any_of(
    rf"\?|\b(?:{cues.HEDGE}|may|could|would|if|evaluat\w+|propos\w+|plan(?:s|ning)? to|wants? to"
    r"|thinking|tried|trying|previously|formerly|temporarily|today|tonight|sometimes|said|asked"
    r"|rejected|against)\b"
)
_TITLE = regex.lazy(r"#++\s")
_NEGATION = cues.any_of(rf"\b(?:{grammar.NEGATION})\b")
_COMMENTARY = cues.any_of(r"\W*(?:why|how|because|reason|rationale|it|its|this|that|they|so|see)\b")
_LABEL = cues.any_of(r"^\W*(?:decision|decided|rule|note|update|fact)\W*[:,]\W*")
_CORRECTION = cues.any_of(rf"\b(?:{cues.CORRECTION})\b|^no\b")
_BEGINS_CLAUSE = cues.any_of(r"(?:the|we|our|i|let'?s|use|don't|never|always)\b")
_INTENT = cues.any_of(
    r"\b(?:let'?s|(?:we|i)(?:'ll| will|(?:'re|'m| are) going to|'re| are(?= \w+ing)))(?= )"
)
_DECIDED = cues.any_of(r"^(?:(?:we|i)(?: have|'ve)? )?(?:decided|agreed|chose) (?:to|that) ")
_CHOSE = cues.any_of(
    r"\b(?:chose|picked|settled on|decided on|adopted)\b|\bwent with\b"
    r"|(?:^|(?<=we ))(?:go|going|stick|sticking) (?:with|back to(?: using)?)\b"
)
_ASIDE = regex.lazy(r" [—–-] .*")
_APPLIES = cues.any_of(
    r"(?:how to apply:\W*(?:only )?(?:in|for|on|under)|applies (?:only )?(?:to|in)"
    r"|\. th(?:is|at) is (?:for|the)"
    r"|(?<=\w) [—–-](?=(?: \S+){1,3}\s*$)) ([^\n,;]{1,80})"
)
_PAST = cues.any_of(r"\b(?:was|were|had|did)\b")
_ADDITION = cues.any_of(
    r"\b(?:also|as well|additionally|in addition|alongside|another)\b|\btoo\W*$"
)
_CHANGE = cues.any_of(
    r"\b(?:from (?:now|here) on|going forward|now|these days|any ?more|instead(?! of)|actually"
    r"|after all)\b,?"
)
_AVOID = cues.any_of(r"\b(?:avoid|stop(?:ped)?)(?: using)?\b")
_MOVED = r"(?:mov|switch|migrat|chang|upgrad|downgrad|bump|rais|lower|increas|reduc|renam)\w*"
_NEXT = r"(?P<rest> (?:for|in|on|as|when|across) .*)?$"
_NEW = rf"(?P<new>.+?){_NEXT}"
# Each says that `old` is given up. What surrounds `old` and `new` limits where.
_REPLACEMENTS = [
    cues.any_of(pattern)
    for pattern in (
        rf"^(?P<head>.*?)\b{_MOVED}(?P<what>.*?) (?:away )?from (?P<old>.+?) to {_NEW}",
        rf"^(?P<head>.*?)\b{_MOVED}(?P<what>.*?) to (?P<new>.+?) from (?P<old>.+?){_NEXT}",
        rf"^(?P<head>.*?)\b{_MOVED}(?P<what>.*?) (?:away from|off) (?P<old>.+?){_NEXT}",
        rf"^(?P<old>.+?) (?:is|was|has been|got) replaced (?:by|with) {_NEW}",
        rf"^(?P<head>.*?)\breplaced? (?P<old>.+?) (?:with|by) {_NEW}",
        rf"^(?P<new>.+?) (?:has )?replace[sd] (?P<old>.+?){_NEXT}",
        rf"^(?:(?:we|i)(?: have|'ve)? )?(?:(?:dropp?|ditch|abandon)(?:ed|ing)?|removed|forget) "
        rf"(?P<old>.+?)(?: (?:in favou?r of) (?P<new>.+?))?{_NEXT}",
        rf"^(?P<old>.+?) (?:is|was|has been) (?:dropped|removed|abandoned|no longer used){_NEXT}",
    )
]
_MOVED_TO = cues.any_of(rf"^(?P<head>.*?)\b{_MOVED}(?P<what>.*?) to {_NEW}")
_IN_PLACE_OF = "(?:instead of|rather than|in place of)"
_REWORDING = cues.any_of(rf'\b{_IN_PLACE_OF} ["“]')
_INSTEAD = cues.any_of(
    rf"(?:,? {_IN_PLACE_OF}|, not|(?P<prefer>\bprefers? .+?) over) "
    r"(?:(?:on|in|to|at|with|using) )?(?P<old>.+?)(?=,| (?:for|in|on|as|when|to) |$)"
)
_CLAUSE_END = cues.any_of(
    r"; |,? (?:and|but) (?=(?:we|i|use|now|never|don't)\b)|, (?=(?:we|use)\b)"
)
_WORD = regex.lazy(r"[\w~/#@$][\w.:/+#@%-]*(?<![.:-])|[:=]")
_NO_CONTENT = lexicon.FILLER | lexicon.PREPOSITIONS | {"a", "an", "and", "have", "has", ":", "="}
_POINTS_BACK = ("that", "which", "who")


@lru_cache(maxsize=CACHED)
def read(text: str) -> Statement:
    """What the first sentence claims. A hedge, a question, a report or a title claims nothing."""
    opener, rest = opening(re.sub("[*`]", "", text[:4000]).replace("’", "'"))
    first, *others = grammar.sentences(rest) or [""]
    headline = _DECIDED.sub("", _LABEL.sub("", first[: HEADLINE + 1]).rstrip(".! "))
    headline = _ASIDE.sub("", cues.REASON.sub("", _CHOSE.sub("use", _INTENT.sub("we", headline))))
    if len(first) > HEADLINE or _TITLE.match(first) or _UNSURE.search(headline):
        return Statement(text)
    parts = [_clause(clause) for clause in _CLAUSE_END.split(_CHANGE.sub("", headline))]
    dropped = tuple(old for _, old in parts if old)
    is_change = _CORRECTION.search(opener) or _CHANGE.search(headline) or _MOVED_TO.match(headline)
    return Statement(
        text,
        sentence=first,
        claims=tuple(claim for claim, _ in parts if claim),
        dropped=dropped,
        is_change=bool(is_change or dropped),
        is_addition=bool(_ADDITION.search(f"{opener} {headline}")),
        is_rewording=bool(_REWORDING.search(first)),
        applies_to=content(" ".join(_APPLIES.findall(text[:4000]))),
        says_more=_says_more(headline, others) or (len(parts) > 1 and not dropped),
    )


def opening(text: str) -> tuple[str, str]:
    """Split off the words before a claim, such as "No wait,". "Wait time" is none of them."""
    found = cues.OPENER.match(text)
    opener, rest = (found[0], text[found.end() :]) if found else ("", text)
    is_apart = not opener.rstrip()[-1:].isalpha() or _BEGINS_CLAUSE.match(rest)
    return (opener, rest) if is_apart or _CORRECTION.search(opener) else ("", text)


def content(text: str) -> Words:
    """The stems of the words that carry meaning."""
    lowered = (word.lower() for word in _WORD.findall(text))
    return tuple(stem(word) for word in lowered if word not in _NO_CONTENT)


def _says_more(headline: str, others: list[str]) -> bool:
    """Whether a later sentence is about something else, before any "Why:" begins."""
    own = set(content(headline)) - lexicon.VERBS
    for sentence in others:
        if _COMMENTARY.match(sentence):
            return False
        if own.isdisjoint(content(sentence)):
            return True
    return False


def _clause(text: str) -> tuple[Claim | None, Words]:
    """A clause's claim, and the value that it gives up."""
    text = " ".join(text.split())
    if not _NEGATION.search(text.replace(", not ", " ")):
        for pattern in (*_REPLACEMENTS, _MOVED_TO):
            if match := pattern.match(text):
                return _after_change(match.groupdict(""))
        if match := _INSTEAD.search(text):
            rest = text[: match.start()] + (match["prefer"] or "") + text[match.end() :]
            return _claim(rest), content(match["old"])
    claim = None if _PAST.search(text) else _claim(text)
    return claim, ()


def _after_change(parts: dict[str, str]) -> tuple[Claim | None, Words]:
    """Read "moved the cache from A to B" as "the cache uses B"."""
    subject = content(_PAST.sub("", f"{parts.get('head', '')} {parts.get('what', '')}"))
    subject = tuple(w for w in subject if w not in lexicon.WHOLE | {BE, "ve", "back", "re"})
    value = parts.get("new") or parts["old"]
    if not content(value):  # "we switched to it"
        return None, ()
    slots = _slots(_WORD.findall(value + parts["rest"]))
    return Claim(subject, USE, slots, negated=not parts.get("new")), content(parts.get("old", ""))


def _claim(text: str) -> Claim | None:
    negated = bool(_NEGATION.search(text) or _AVOID.search(text))
    text = re.sub(r"(?i)\b(is|are)n't", r"\1", text)
    words = _WORD.findall(_NEGATION.sub("", _AVOID.sub(_without_avoid, text)))
    position = _verb_position(words)
    if position is None or any(word.lower() in _POINTS_BACK for word in words[:position]):
        return None
    subject, verb, rest = words[:position], words[position].lower(), words[position + 1 :]
    is_label = verb == ":" and lexicon.ATTRIBUTES.isdisjoint(content(" ".join(subject)))
    if (is_label and not any(map(str.isdigit, "".join(rest[:1])))) or _is_one_of_many(subject):
        return None
    if verb == "=":
        subject = [*subject, "setting"]
    verb = BE if verb in (":", "=") else stem(verb)
    if verb == BE and rest[:1] in (["called"], ["named"]):
        rest = rest[1:]
    if verb == BE and rest[1:] and _is_participle(rest[0]):
        verb, rest = stem(rest[0].lower()), rest[1:]
    is_of_one = bool(subject) and subject[0].lower() == "the" and not subject[-1].endswith("s")
    claim = Claim(_subject(subject), verb, _slots(rest), negated, is_of_one)
    return _with_name_as_value(claim, subject, rest) if claim.slots else None


def _subject(subject: list[str]) -> Words:
    """A subject's stems. Words for the whole project go, unless as in "the user service"."""
    words = content(" ".join(subject))
    return tuple(
        word
        for word, following in zip_longest(words, words[1:])
        if word not in lexicon.WHOLE or (following and following not in lexicon.ATTRIBUTES)
    )


def _is_one_of_many(subject: list[str]) -> bool:
    return bool(subject) and subject[0].lower() in ("a", "an", "one", "some")


def _without_avoid(match: re.Match[str]) -> str:
    """Read "avoid mocks" as "not use mocks", and "stop pinning" as "not pinning"."""
    following = match.string[match.end() :].split()[:1]
    return "" if following and following[0].endswith("ing") and " " not in match[0] else "use"


def _verb_position(words: list[str]) -> int | None:
    lowered = [word.lower() for word in words]
    real = [i for i, word in enumerate(lowered) if word not in lexicon.FILLER]
    if not real:
        return None
    if real[0] and lowered[real[0] - 1] in ("we", "i", "always", "should", "must", "do"):
        return real[0]
    clause = [i for i in real[1:] if not {"when", "whenever", "unless"} & set(lowered[:i])]
    copulas = [i for i in clause if lowered[i] in ("is", "are", "be", ":", "=")]
    verbs = [i for i in clause if _is_verb(lowered, i)]
    is_order = not real[0] and lowered[0] in ("use", "prefer", "keep", "write", "run", "store")
    return next(iter(copulas or ([0] if is_order else verbs) or real))


def _is_verb(words: list[str], position: int) -> bool:
    """Many verbs are nouns too. A verb agrees with the word before it, and never ends a clause."""
    word, before = words[position], words[position - 1]
    if stem(word) not in lexicon.VERBS or word.endswith("ing") or position == len(words) - 1:
        return False
    if any(earlier in lexicon.PREPOSITIONS - {"of", "for"} for earlier in words[:position]):
        return False
    if before in ("does", "do", "should", "must", "will", "can", "always") or word == "has":
        return True
    return before not in lexicon.FILLER and (word.endswith("s") or before.endswith("s"))


def _is_participle(word: str) -> bool:
    lowered = word.lower()
    is_adjective = any(stem(lowered) in group for group in lexicon.EXCLUSIVE)
    return not is_adjective and (word.endswith(("ed", "ing")) or stem(word) in lexicon.VERBS)


def _slots(words: list[str]) -> tuple[Slot, ...]:
    """Split the words after a verb at each preposition. "Locally" is a slot of its own."""
    groups: list[tuple[str, list[str]]] = [("", [])]
    for position, word in enumerate(words):
        lowered = word.lower()
        if lowered in lexicon.PREPOSITIONS - {"of"} and position < len(words) - 1:
            groups.append((lowered, []))
        elif lowered == "locally":
            groups.append(("in", [word]))
        elif lowered not in lexicon.FILLER | {"of", ":", "="}:
            groups[-1][1].append(word)
    return tuple(
        Slot(
            preposition,
            tuple(stem(word.lower()) for word in group if word.lower() not in ("a", "an")),
            all(map(_is_name, group)),
        )
        for preposition, group in groups
        if group
    )


def _is_name(word: str) -> bool:
    is_adjective = word.endswith(("-only", "-based", "-compatible", "-backed", "-ready"))
    return word == "and" or not (is_adjective or (word.isalpha() and word.islower()))


def _with_name_as_value(claim: Claim, subject: list[str], rest: list[str]) -> Claim:
    """Turn "Ana owns billing" and "Ana is the owner" around, so that Ana is the value."""
    role = {stem("own"): "owner", stem("lead"): "lead"}.get(claim.verb)
    first, others = claim.slots[0], claim.slots[1:]
    if role and first.preposition == "by":
        value = Slot("", first.words, is_name=True)
        return Claim((*claim.subject, role), BE, (value, *others), claim.negated)
    is_named = bool(subject) and not subject[-1].islower() and subject[0].lower() != "the"
    is_role = claim.verb == BE and rest[0].lower() in ("the", "our", "my") and is_named
    if claim.subject and not first.preposition and (role or is_role):
        turned = (*first.words, role) if role else first.words
        if not lexicon.ATTRIBUTES.isdisjoint(turned):
            value = Slot("", claim.subject, is_name=True)
            return replace(claim, subject=turned, verb=BE, slots=(value, *others))
    return claim
