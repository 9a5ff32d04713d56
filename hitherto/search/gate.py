"""Whether a prompt deserves a hint, and which. Recall on every prompt makes an agent worse.

The test is never bm25, whose scale drifts with the size of the store. It is how unlikely it would
be for one row to hold that many of the prompt's words by chance.
"""

from math import log

from hitherto.search import content, rank, terms
from hitherto.search.candidates import LOOKS
from hitherto.search.query import Candidate, Query
from hitherto.search.rarity import Rarity
from hitherto.store.db import Store

ITEMS = 3
WORDS = 32
BUDGET, BUDGET_LOOKING_BACK = 6000, 24_000  # matching rows
# What a row must hold of the prompt: words, their mass, and their share. See `_passes`.
LOOKING_BACK, OPENING, MID_TASK, MEMORY = (
    (2, 0.85, 0.2),
    (3, 1.8, 0.5),
    (4, 2.6, 0.7),
    (2, 1.0, 0.3),
)

_PAST_TEXT = """
    did, didn t, was, wasn t, were, weren t, had, why, how come, do we, don t we, have we, are we,
    our, earlier, previously, before, remember, again, still, ever, happened, ended up, my take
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
_QUESTION_WORDS = (
    "what",
    "why",
    "when",
    "where",
    "which",
    "who",
    "how",
    "did",
    "didn",
    "was",
    "have",
)


def looks_back(prompt: str) -> bool:
    """English only. A bare "we" would add noise: "can we…"."""
    words = terms.split(prompt.lower())
    text = f" {' '.join(words)} "
    is_question = "?" in prompt or (bool(words) and words[0] in _QUESTION_WORDS)
    return any(c in text for c in _SURELY_PAST) or (is_question and any(c in text for c in _PAST))


def choose(
    db: Store, query: Query, own_session: int, is_opening: bool, shown: set[str]
) -> list[Candidate]:
    if len(query.words) > WORDS:
        query.words = query.words[: WORDS // 2] + query.words[-WORDS // 2 :]
    if len(query.words) < 2:
        return []
    is_past, rarity = looks_back(query.text), Rarity(db, query)
    found = rank.search(db, query, rarity, 1, BUDGET_LOOKING_BACK if is_past else BUDGET)[:30]
    found = [
        c for c in found if not c.is_outdated and not _is_own_prompt(db, query, c, own_session)
    ]
    if found and _session(found[0]) == own_session:
        return []  # the model has it already
    best = [c for c in found if _session(c) != own_session and _is_worth_showing(c, is_past)][
        :ITEMS
    ]
    bar = LOOKING_BACK if is_past else OPENING if is_opening else MID_TASK
    held = _held_words(rarity, best)
    passing = [
        c for c in best if _passes(rarity, held[c.id], min(bar, MEMORY) if c.is_memory else bar)
    ]
    if not any(candidate.ref not in shown for candidate in passing):
        return []
    # An answer may share no word with a question, so its near neighbours in the ranking come too.
    return [c for c in (best if is_past else passing) if c.ref not in shown]


def _session(candidate: Candidate) -> int:
    return -1 if candidate.is_memory else int(candidate.row["session_id"])


def _is_own_prompt(db: Store, query: Query, candidate: Candidate, own_session: int) -> bool:
    is_own = _session(candidate) == own_session and candidate.row["kind"] == "prompt"
    return is_own and content.of(db, candidate.id)[:200] == query.text[:200]


def _is_worth_showing(candidate: Candidate, is_past: bool) -> bool:
    row = candidate.row
    if candidate.is_memory:
        return is_past or row["kind"] != "artifact"
    return row["via"] not in LOOKS if is_past else row["kind"] in ("reply", "plan", "commit")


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
