"""Whether a prompt deserves a hint, and which. Recall on every prompt makes an agent worse.

The test is never bm25, whose scale drifts with the size of the store. It is how unlikely it would
be for one row to hold that many of the prompt's words by chance.
"""

from math import log

from hitherto.english import terms
from hitherto.search import candidates, rank
from hitherto.search.candidates import LOOKS
from hitherto.search.query import Candidate, Query
from hitherto.search.rarity import Rarity
from hitherto.store.db import Store

ITEMS = 3
WORDS = 32  # the first ones; a long prompt says what it is about before it goes into detail
LONG = 300  # characters
BUDGET, BUDGET_ASKING = 5000, 9000  # matching rows
# What a row must hold of the prompt: words, their mass, and their share. See `_passes`.
ONE_WORD = (1, 0.5, 1.0)  # "why redis?"
LOOKING_BACK = (2, 0.85, 0.2)
MEMORY = (2, 1.0, 0.3)
QUESTION = (3, 1.4, 0.42)
OPENING = (3, 1.8, 0.42)
MID_TASK = (4, 2.6, 0.7)

_PAST_TEXT = """
    did, didn t, was, wasn t, were, weren t, had, why, how come, do we, don t we, have we, are we,
    our, earlier, previously, remember, again, still, ever, happened, ended up, my take,
    my rule, my preference, these days
"""
_PAST = [f" {cue.strip()} " for cue in _PAST_TEXT.split(",")]
_SURELY_PAST = (
    " remind me ",
    " last time ",
    " that time ",
    " we decided ",
    " we agreed ",
    " we discussed ",
)
_QUESTION_WORDS = (" what ", " why ", " when ", " where ", " which ", " who ", " how ", " did ")
_ORDERS = (" can you ", " could you ", " can we ", " could we ", " please ", " let s ")
_GENERAL = (" how do i ", " how can i ", " how to ", " what is a ", " what is an ")
_AT_HAND = {"this", "these", "here"}


def choose(
    db: Store, query: Query, own_session: int, is_opening: bool, seen: set[str]
) -> list[tuple[Candidate, list[str]]]:
    """The records to hint at, each with the prompt's words that it holds."""
    query.words = query.words[:WORDS]
    bar = _bar(query.text, is_opening)
    if len(query.words) == 1 and bar == LOOKING_BACK:
        bar = ONE_WORD
    elif len(query.words) < 2:
        return []
    rarity = Rarity(db, query)
    asks = bar in (ONE_WORD, LOOKING_BACK, QUESTION)
    found = rank.search(db, query, rarity, 1, BUDGET_ASKING if asks else BUDGET)[:30]
    found = [c for c in found if not c.is_outdated and not _is_echo(db, query, c)]
    if found and found[0].session_id == own_session:
        return []  # the model has it already
    best = [c for c in found if c.session_id != own_session and _is_worth_showing(db, c, asks)][
        :ITEMS
    ]
    held = _held_words(rarity, best)
    passing = [
        c for c in best if _passes(rarity, held[c.id], min(bar, MEMORY) if c.is_memory else bar)
    ]
    if not any(candidate.ref not in seen for candidate in passing):
        return []
    # An answer may share no word with a question, so its near neighbours in the ranking come too.
    related = [c for c in best if held[c.id] or c.kind != "prompt"]
    return [(candidate, held[candidate.id]) for candidate in (related if asks else passing)]


def _bar(prompt: str, is_opening: bool) -> tuple[int, float, float]:
    """By English cues. "Can you do it again?" is an order, and a long paste asks all sorts."""
    words = terms.split(prompt.lower())
    text = f" {' '.join(words)} "
    if any(cue in text for cue in _SURELY_PAST):
        return LOOKING_BACK
    is_question = "?" in prompt or text.startswith(_QUESTION_WORDS)
    # In mid-task, "why did this fail?" is about what has just happened.
    is_at_hand = (not is_opening or len(words) < 6) and not _AT_HAND.isdisjoint(words)
    if is_question and len(prompt) <= LONG and not text.startswith(_ORDERS) and not is_at_hand:
        if any(cue in text for cue in _PAST):
            return LOOKING_BACK
        if is_opening and not text.startswith(_GENERAL):
            return QUESTION
    return OPENING if is_opening else MID_TASK


def _is_echo(db: Store, query: Query, candidate: Candidate) -> bool:
    """The prompt itself, already captured, or the same one from another day."""
    is_input = not candidate.is_memory and candidate.kind in ("prompt", "plan")
    return is_input and candidates.text_of(db, candidate.id)[:200] in query.text[:300]


def _is_worth_showing(db: Store, candidate: Candidate, asks: bool) -> bool:
    if candidate.is_memory:
        return asks or candidate.kind not in ("artifact", "insight")
    if candidate.kind == "reply" and candidate.words < 40:
        return not candidates.text_of(db, candidate.id).endswith(":")  # "Let me look at the tests:"
    return candidate.action not in LOOKS if asks else candidate.kind in ("reply", "plan", "commit")


def _held_words(rarity: Rarity, best: list[Candidate]) -> dict[int, list[str]]:
    held: dict[int, list[str]] = {candidate.id: [] for candidate in best}
    for word in filter(rarity.counts.get, rarity.counts):
        for holder in rarity.holders(word, list(held), "focus"):
            held[holder].append(word)
    return held


def _passes(rarity: Rarity, held: list[str], bar: tuple[int, float, float]) -> bool:
    """Mass above 1 means that chance alone would hardly put these words in one row.

    Share counts unknown words too: a prompt that is mostly new is about something new.
    """
    weight = sum(rarity.idf[word] for word in held)
    mass, share = weight / log(rarity.rows + 1), weight / (sum(rarity.idf.values()) or 1)
    return len(held) >= bar[0] and mass >= bar[1] and share >= bar[2]
