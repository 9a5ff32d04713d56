"""Comparing two statements. Wrongly replacing one is much worse than missing it."""

from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from hitherto.english import lexicon, stance, statement
from hitherto.english.grammar import stem
from hitherto.english.lexicon import CHOICES
from hitherto.english.statement import BE, USE, Claim, Statement, Words

PREFER = stem("prefer")
_CHOOSING = (BE, USE, PREFER)
_NO_SUBJECT = lexicon.VERBS | lexicon.ATTRIBUTES | lexicon.UNITS | lexicon.WHOLE
_LOOSELY_PLACING = lexicon.stems("store keep write")
_MEANS = ("with", "using", "via", "in", "to", "on")
_BOUNDS = ("under", "below", "within", "after", "every", "at", "to")


class Verdict(IntEnum):
    HOLDS = 0  # both can be true
    CLASHES = 1  # probably not both, but nothing says which
    UPDATES = 2  # a new value for something that has one, so the later wins
    REVERSES = 3  # it says in words that the other is over


class Reading(NamedTuple):
    """A claim with one of its slots taken as the value, and all else as the topic."""

    topic: frozenset[str]
    verb: str
    preposition: str
    value: Words
    is_name: bool
    is_first: bool
    claim: Claim


def judge(earlier: str, later: str) -> Verdict:
    """How a later statement bears on an earlier one."""
    old, new = statement.read(earlier), statement.read(later)
    if new.is_addition:
        return Verdict.HOLDS
    verdicts = [_compare(a, b, new) for a in old.claims for b in new.claims]
    verdict = max(verdicts, default=Verdict.HOLDS)
    if not verdict and _turns_from(old, new) and not _is_another_case(old, new):
        return Verdict.CLASHES
    elsewhere = old.applies_to and new.applies_to and old.applies_to != new.applies_to
    return min(verdict, Verdict.CLASHES) if old.says_more or elsewhere else verdict


def likeness(one: str, other: str) -> float:
    """The share of the shorter statement's words that the other has too."""
    a, b = _vocabulary(one[:2000]), _vocabulary(other[:2000])
    shared = a & b
    if not shared - lexicon.VERBS and not _in_one_group(a - b, b - a, lexicon.GROUPS):
        return 0
    return len(shared) / min(len(a), len(b))


@lru_cache(maxsize=4096)
def _vocabulary(text: str) -> set[str]:
    return {*statement.content(text)} - {BE}


def _turns_from(old: Statement, new: Statement) -> bool:
    """Whether a statement that announces a change has another value for the other's subject.

    This goes by their words and not by their form, and so can only be a ground for a dispute.
    """
    if not (new.is_change and old.claims):
        return False
    before, after = stance.of(old.text), stance.of(new.text)
    had, said = before.wanted, after.words
    was, now = had - after.wanted, after.wanted - before.words
    values = {word for word in was if _are_rivals(word, now)} or had & after.unwanted & CHOICES
    subject = had - values - _NO_SUBJECT - (CHOICES - said)
    if not subject or not said - CHOICES:  # "Actually, let's use SQLite instead"
        is_chosen = old.claims[0].verb not in lexicon.ADDITIVE_VERBS
        is_bare = not (said - before.words) - CHOICES
        return bool(values & CHOICES) and is_chosen and is_bare
    return bool(values) and 2 * len(subject & said) > len(subject)


def _are_rivals(word: str, others: frozenset[str]) -> bool:
    if _is_number(word):
        return any(map(_is_number, others))
    return word in lexicon.GROUPED and _in_one_group({word}, {*others}, lexicon.GROUPS)


def _is_another_case(old: Statement, new: Statement) -> bool:
    """Whether the new one has an environment of its own, or the same form and another subject."""
    added = stance.of(new.text).words - stance.of(old.text).words
    return bool(lexicon.ENVIRONMENTS & added) or any(
        a.topic and b.topic - a.topic and (a.verb, a.preposition) == (b.verb, b.preposition)
        for earlier, later in product(old.claims, new.claims)
        for a, b in product(_readings(earlier)[:1], _readings(later)[:1])
    )


def _compare(old: Claim, new: Claim, whole: Statement) -> Verdict:
    """How a new claim bears on an old one. ``whole`` is the statement that makes the new claim."""
    if old.negated != new.negated and _denies(old, new):
        return Verdict.REVERSES
    if old.negated:
        return Verdict.HOLDS  # any number of things can be ruled out
    verdicts = [_gives_up(old, new, dropped) for dropped in whole.dropped]
    if not new.negated and _may_share_a_topic(old, new):
        pairs = [pair for pair in product(_readings(old), _readings(new)) if _same_question(*pair)]
        verdicts += [_new_value(a, b, whole.is_change) for a, b in pairs]
    return max(verdicts, default=Verdict.HOLDS)


def _denies(old: Claim, new: Claim) -> bool:
    """Whether it is the same claim with the other sign, or ends every use: "we don't use X"."""
    prepositions = [[slot.preposition for slot in claim.slots] for claim in (old, new)]
    if (old.verb, old.words) == (new.verb, new.words) and prepositions[0] == prepositions[1]:
        return True
    if not (new.negated and new.verb == USE and old.verb in _CHOOSING):
        return False
    ended, had = _readings(new)[0], _readings(old)[0]
    return ended.value == had.value and ended.topic <= had.topic and not had.preposition


def _gives_up(old: Claim, new: Claim, dropped: Words) -> Verdict:
    """The verdict on an old claim when the new one says "instead of" the dropped value."""
    holding = [r for r in _readings(old) if r.preposition != "for" and _is_dropped(r, dropped)]
    if not holding or (old.verb in lexicon.ADDITIVE_VERBS - lexicon.MEASURING_VERBS - {new.verb}):
        return Verdict.HOLDS
    shapes = _readings(new)
    taken = next((r for r in shapes if r.preposition == holding[0].preposition), shapes[0])
    if not new.negated and taken.value == holding[0].value:
        return Verdict.HOLDS
    limit = (taken.topic | {new.verb}) - {*_CHOOSING, *dropped}
    if limit <= {*old.words, old.verb}:
        return Verdict.REVERSES
    if holding[0].topic < limit and lexicon.ENVIRONMENTS.isdisjoint(limit - holding[0].topic):
        is_exception = any(slot.preposition in ("in", "on", "when") for slot in new.slots[1:])
        return Verdict.CLASHES if holding[0].topic or is_exception else Verdict.REVERSES
    return Verdict.HOLDS


def _is_dropped(reading: Reading, dropped: Words) -> bool:
    """Whether the value is the dropped thing, and not just something of it ("Redis backups")."""
    own = {word for word in reading.value if not _is_number(word)} - lexicon.UNITS
    return set(dropped) <= {*reading.value, *reading.topic} and (
        not set(dropped).isdisjoint(reading.value)
        and (own <= set(dropped) or reading.value[-1] in dropped or _is_number(dropped[-1]))
    )


def _readings(claim: Claim) -> list[Reading]:
    found = []
    for position, slot in enumerate(claim.slots):
        others = [w for i, other in enumerate(claim.slots) if i != position for w in other.words]
        topic, verb = {*claim.subject, *others}, claim.verb
        preposition, value = slot.preposition, slot.words
        is_main = not position and preposition != "in" and verb not in lexicon.ADDITIVE_VERBS
        is_labelled = len(value) > 1 and value[0] in lexicon.ATTRIBUTES and _is_number(value[1])
        if is_labelled and (is_main or value[0] == "port"):
            topic.add(value[0])  # "runs on port 80" is "the port is 80"
            verb, preposition, value = BE, "", value[1:]
        is_first = not position or (verb == BE and not preposition)
        found.append(
            Reading(frozenset(topic), verb, preposition, value, slot.is_name, is_first, claim)
        )
    return found


def _may_share_a_topic(old: Claim, new: Claim) -> bool:
    """A quick test that spares most pairs their readings: a subject is in each of its topics."""
    return {*old.subject} <= {*new.words} and {*new.subject} <= {*old.words}


def _same_question(a: Reading, b: Reading) -> bool:
    if a.topic != b.topic:
        return False
    if b.verb == USE and b.is_first and b.topic and (a.verb, a.preposition) in lexicon.PLACING:
        return True
    if a.preposition != b.preposition and not {a.preposition, b.preposition} <= {"to", "on", "at"}:
        return False
    return a.verb == b.verb or (a.verb in _CHOOSING and b.verb in _CHOOSING)


def _new_value(a: Reading, b: Reading, is_change: bool) -> Verdict:
    """The verdict on two answers to the same question."""
    was, now = set(a.value) - set(b.value), set(b.value) - set(a.value)
    if not was or not now or a.preposition in ("for", "when", "whenever", "unless", "except"):
        return Verdict.HOLDS  # the same value in more words, or another case
    if was & lexicon.ENVIRONMENTS and now & lexicon.ENVIRONMENTS:
        return Verdict.HOLDS
    if all(any(map(_is_number, side)) for side in (was, now)):
        verdict = _new_amount(a, b, was, now)
    elif a.verb in lexicon.ADDITIVE_VERBS and (a.verb, a.preposition) not in lexicon.PLACING:
        return Verdict.HOLDS
    else:
        verdict = _new_choice(a, b, was, now)
    if verdict and is_change:
        return Verdict.REVERSES
    if _can_be_two(a, was, now):
        return Verdict.HOLDS
    return min(verdict, Verdict.CLASHES) if "and" in a.value + b.value else verdict


def _can_be_two(old: Reading, was: set[str], now: set[str]) -> bool:
    """Whether both values can hold: two folders, two providers, or ports of unnamed services."""
    if old.claim.is_of_one or old.claim.verb == BE:
        return False
    are_folders = all(any("/" in word for word in side) for side in (was, now))
    return are_folders or old.topic == {"port"} or _in_one_group(was, now, lexicon.PROVIDERS)


def _new_amount(a: Reading, b: Reading, was: set[str], now: set[str]) -> Verdict:
    """The verdict on two numbers. They may be amounts or versions, or number different things."""
    differing = was | now
    if any(word not in lexicon.UNITS and not _is_number(word) for word in differing):
        return _new_choice(a, b, was, now)
    units = [lexicon.UNITS.intersection(reading.value) for reading in (a, b)]
    if all(units) and (units[0] <= lexicon.DURATIONS) != (units[1] <= lexicon.DURATIONS):
        return Verdict.HOLDS  # how long, and how much
    is_label = any(word[0] == "#" or (word[:2].isalpha() and "-" in word) for word in differing)
    if a.verb == BE and a.is_first and not lexicon.ATTRIBUTES.isdisjoint(a.topic):
        return Verdict.UPDATES
    if is_label or not lexicon.NUMBERED.isdisjoint(a.value[:1]):
        return Verdict.HOLDS
    if a.verb in lexicon.ADDITIVE_VERBS - lexicon.MEASURING_VERBS:
        return Verdict.HOLDS
    if a.preposition == "on" and a.topic & {"ci", "test"}:
        return Verdict.HOLDS  # a matrix of versions
    is_amount = a.preposition in _BOUNDS or not lexicon.UNITS.isdisjoint(a.value)
    is_known = a.is_first and a.verb in lexicon.VERBS and a.preposition not in ("in", "with")
    return Verdict.UPDATES if is_amount or is_known else Verdict.HOLDS


def _new_choice(a: Reading, b: Reading, was: set[str], now: set[str]) -> Verdict:
    """The verdict on two values that are not just numbers."""
    if not a.is_first and (a.preposition not in _MEANS or a.verb in _CHOOSING):
        return Verdict.HOLDS
    if a.verb in lexicon.ADDITIVE_VERBS - {stem("work")}:
        return Verdict.HOLDS
    if len(was) == len(now) == 1 and _in_one_group(was, now, lexicon.EXCLUSIVE):
        return Verdict.UPDATES
    if _is_listed(was, lexicon.EXCLUSIVE) != _is_listed(now, lexicon.EXCLUSIVE) and a.preposition:
        return Verdict.HOLDS  # "to AWS" and "on Fridays"
    is_placed = (a.verb, a.preposition) in lexicon.PLACING and a.is_first and _are_places(a, b)
    is_attribute = BE in (a.verb, b.verb) and a.is_first and bool(a.topic & lexicon.ATTRIBUTES)
    if is_placed or (is_attribute and _are_values(a, b)):
        return Verdict.UPDATES
    has_purpose = len(a.claim.slots) > 1 or BE in (a.verb, b.verb) or a.verb == PREFER
    if _in_one_group(was, now, lexicon.RIVALS):
        return Verdict.UPDATES if has_purpose or a.preposition else Verdict.CLASHES
    if has_purpose and a.topic and not a.topic <= lexicon.BROAD_PURPOSES:
        if _in_one_group(was, now, lexicon.ALTERNATIVES):
            return Verdict.UPDATES
        if a.verb in _CHOOSING and not a.preposition and a.is_name and b.is_name:
            is_role = any(slot.preposition == "as" for slot in a.claim.slots) or a.verb == BE
            return Verdict.UPDATES if is_role else Verdict.CLASHES
    return Verdict.HOLDS


def _are_places(a: Reading, b: Reading) -> bool:
    """Whether both values are places of one sort. Things are stored in UTC and in a table too."""
    if all(any("/" in word for word in reading.value) for reading in (a, b)):
        return True
    if a.verb in _LOOSELY_PLACING:
        return _in_one_group({*a.value}, {*b.value}, lexicon.PRODUCTS)
    return a.is_name == b.is_name


def _are_values(a: Reading, b: Reading) -> bool:
    """Whether both say what the attribute is. "The database is slow" only describes it."""
    if a.is_name and b.is_name:
        return True
    if a.preposition or not all(len(r.value) <= 2 for r in (a, b)):
        return False
    if not lexicon.SETTINGS.isdisjoint(a.topic):
        return not any(word in lexicon.DESCRIPTIONS for word in a.value + b.value)
    return all(r.is_name or _is_listed({*r.value}, lexicon.PRODUCTS) for r in (a, b))


def _is_listed(words: set[str], groups: list[frozenset[str]]) -> bool:
    return any(words & group for group in groups)


def _in_one_group(was: set[str], now: set[str], groups: list[frozenset[str]]) -> bool:
    return any(was & group and now & group for group in groups)


def _is_number(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word)) and word != "s3"
