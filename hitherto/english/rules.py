"""Picking the sentences of a prompt or a plan that are meant to last.

A rule that is picked wrongly twice ends up in every greeting, so each doubt counts against it.
"""

import re
from typing import NamedTuple

from hitherto.english import cues, grammar, statement
from hitherto.model import Episode

LONGEST = 300  # characters of a rule
TYPED = 1500  # a longer prompt is mostly pasted
ASIDE = 6  # words
PLAN_DECISIONS = 5

_NO_APOSTROPHE = re.compile(
    r"(?i)\b(?:(?:don|can|won|doesn|isn|aren|shouldn)(?=t\b)|(?:let|that)(?=s\b)"
    r"|(?:we|i)(?=ve\b)|i(?=m\b))"
)
_DECISIONS_SECTION = re.compile(
    r"^#++ (?:[\w-]+ ){0,3}(?:decisions|decision$|chosen)[^\n]*+\n(.*?)(?=^#|\Z)",
    re.I | re.M | re.S,
)


class Rule(NamedTuple):
    episode: Episode
    kind: str  # "feedback" or "decision"
    text: str


def of(episode: Episode) -> list[Rule]:
    if episode.kind == "plan":
        return [Rule(episode, "decision", text) for text in _decided_in(episode.text)]
    said = [trimmed(sentence) for sentence in grammar.sentences(typed(episode.text))]
    found = ((_kind(text), text) for at, text in enumerate(said) if not _is_qualified(said, at))
    return [Rule(episode, kind, text) for kind, text in found if kind]


def changes(episode: Episode) -> list[Rule]:
    """The sentences of a prompt that announce a change, each with any "Scratch that." before it."""
    found, opener = [], ""
    for sentence in grammar.sentences(typed(episode.text)) if episode.kind == "prompt" else ():
        whole, rest = f"{opener} {sentence}".strip(), trimmed(sentence)
        opener = "" if rest else whole
        if can_last(rest) and statement.read(whole).is_change:
            found.append(Rule(episode, "decision", whole))
    return found


def trimmed(sentence: str) -> str:
    return cues.OPENER.sub("", sentence.strip()).strip()


def can_last(sentence: str) -> bool:
    """False for a question, a maybe, a bug report, an order for this task, or a permission."""
    if len(sentence) > LONGEST or len(statement.content(sentence)) < 2 or "[redacted" in sentence:
        return False
    text = _spelled_out(sentence)
    bypass = cues.BYPASS.search(text)
    if bypass and not cues.FORBIDS.search(re.split("[,;]", text[: bypass.start()])[-1]):
        return False
    signs = (cues.QUESTION, cues.UNSURE, cues.FOR_THIS_TASK, cues.PERMISSION)
    is_complaint = cues.COMPLAINT.search(cues.REASON.sub("", text))
    return not is_complaint and not any(sign.search(text) for sign in signs)


def _kind(sentence: str) -> str:
    if not can_last(sentence):
        return ""
    text = _spelled_out(cues.QUOTATION.sub("", sentence))
    if cues.DECISION.search(text):
        return "decision"
    if cues.PREFERENCE.search(text):
        return "feedback"
    text = cues.REASON.sub("", text)
    if cues.PARTICULAR.search(text):
        return ""
    words = set(statement.content(text))
    if cues.WE_DO.search(text):
        return "decision" if text.lower().startswith("let") else "feedback"
    is_practice = words & cues.PRACTICES and not cues.NAMES_ONE_THING.search(text)
    return (
        "feedback"
        if (is_practice or words & cues.TOOLS) and cues.GENERAL_ORDER.search(text)
        else ""
    )


def _spelled_out(text: str) -> str:
    return _NO_APOSTROPHE.sub(r"\g<0>'", text.replace("’", "'"))


def _is_qualified(said: list[str], position: int) -> bool:
    """Whether a sentence beside it, such as "Just for now.", limits it to this task."""
    beside = said[max(position - 1, 0) : position + 2]
    is_limited = any(len(s.split()) <= ASIDE and cues.FOR_THIS_TASK.search(s) for s in beside)
    return is_limited and not re.search(r"(?i)\b(?:always|from now on)\b", said[position])


def typed(prompt: str) -> str:
    """The prompt less code, logs and whatever it introduces as somebody else's words."""
    prose = "\n".join(prompt.split("```")[::2])
    lines = [line[:TYPED] for line in prose.split("\n") if not cues.PASTED.search(line)]
    kept: list[str] = []
    for line in lines[:1] if len(prose) > TYPED else lines:
        lead, colon, _ = f"{line.rstrip()} ".partition(": ")
        last = "".join(grammar.sentences(lead)[-1:])
        is_lead_in = cues.LEFT_HANGING.search(last) or (
            colon and cues.INTRODUCES_PASTE.search(last)
        )
        if is_lead_in and not cues.INTRODUCES_RULES.search(last):
            return "\n".join([*kept, lead])
        kept.append(line)
    return "\n".join(kept)


def occasions(said: list[Episode], rule: str) -> int:
    """In how many sessions it was said. A paragraph that recurs word for word was pasted."""
    firsts: dict[str, str] = {}
    for episode in said:
        paragraphs = re.split(r"\n\s*\n", episode.text)
        holding = [" ".join(one.split()) for one in paragraphs if rule in one and paragraphs[1:]]
        firsts.setdefault(holding[0] if holding else episode.ref, episode.session)
    return len(set(firsts.values()))


def _decided_in(plan: str) -> list[str]:
    """The points under a heading that says "decisions", and sentences that say so themselves."""
    prose = "\n".join(plan.split("```")[::2]).replace("**", "")
    listed = [
        line
        for section in _DECISIONS_SECTION.findall(prose)
        for line in section.split("\n")
        if re.match(r"[-*] |\d{1,2}\. |\w.{20}", line) and not line.endswith(":")
    ]
    short = [s for s in grammar.sentences(prose) if len(s) <= LONGEST and not s.startswith("#")]
    said = [s for s in short if cues.DECISION.search(trimmed(s)) and not re.search('"| vs\\b', s)]
    return list(dict.fromkeys(filter(can_last, map(trimmed, listed + said))))[:PLAN_DECISIONS]
