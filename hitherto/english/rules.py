"""Picking the sentences of a prompt or a plan that are meant to last.

A rule that is picked wrongly ends up in every greeting, so each doubt counts against it.
"""

import re
from typing import NamedTuple

from hitherto import regex
from hitherto.english import cues, grammar, intents, lexicon, statement, topics
from hitherto.model import Episode
from hitherto.text import without_bold

LONGEST = 300  # characters of a rule
TYPED = 1500  # a longer prompt is mostly pasted
LEAD = 600  # and so, likely, is what comes after this many characters
ASIDE = 6  # words
PLAN_DECISIONS = 5

_NO_APOSTROPHE = regex.lazy(
    r"(?i)\b(?:(?:don|can|won|doesn|isn|aren|shouldn)(?=t\b)|(?:let|that)(?=s\b)"
    r"|(?:we|i)(?=ve\b)|i(?=m\b))"
)
_DECISIONS_SECTION = regex.lazy(
    r"^#++ (?:[\w-]+ ){0,3}(?:decisions|decision$|chosen)[^\n]*+\n(.*?)(?=^#|\Z)",
    re.I | re.M | re.S,
)


class Rule(NamedTuple):
    episode: Episode
    kind: str  # "feedback" or "decision"
    text: str
    is_plain: bool = False  # it so plainly lasts that saying it once is enough


def of(episode: Episode, written: str = "") -> list[Rule]:
    """The rules and decisions in a prompt or plan. ``written`` is the code written in answer."""
    if episode.kind == "plan":
        return [Rule(episode, "decision", text) for text in _decided_in(episode.text)]
    found, said = [], grammar.sentences(typed(episode.text))
    for position, sentence in enumerate(said):
        previous = said[position - 1] if position else ""
        opener = "" if trimmed(previous) else previous
        kind, is_plain = _kind(f"{opener} {sentence}".strip())
        if kind and not _is_qualified(said, position):
            is_wrapped = episode.via == "app" and sentence not in episode.text.split("\n")[-1]
            is_plain = is_plain and not (is_wrapped or _may_be_pasted(episode.text, sentence))
            is_plain = is_plain and not _specifies(said, position, written)
            found.append(Rule(episode, kind, trimmed(sentence), is_plain))
    return found


def changes(episode: Episode) -> list[Rule]:
    """The sentences of a prompt that announce a change, each with any "Scratch that." before it."""
    found, opener = [], ""
    for sentence in grammar.sentences(typed(episode.text)) if episode.kind == "prompt" else ():
        whole, rest = f"{opener} {sentence}".strip(), trimmed(sentence)
        opener = "" if rest else whole
        if can_last(rest) and (said := statement.read(whole)).is_change and not said.is_rewording:
            found.append(Rule(episode, "decision", whole))
    return found


def lifts(episode: Episode) -> list[Rule]:
    """The permissions of a prompt that may end a rule, each as the order that would reverse it."""
    said = grammar.sentences(typed(episode.text)) if episode.kind == "prompt" else []
    return [
        Rule(episode, "feedback", found.expand(order))
        for sentence in map(_spelled_out, map(trimmed, said))
        for lift, order in cues.LIFTS.items()
        if (found := lift.match(sentence[:LONGEST]))
        and not (cues.QUESTION.search(sentence) or cues.FOR_THIS_TASK.search(sentence))
    ]


def trimmed(sentence: str) -> str:
    """A sentence without an opener such as "No wait," or a closing "please redo it"."""
    return cues.CLOSER.sub("", cues.OPENER.sub("", sentence.strip())).strip()


def can_last(sentence: str) -> bool:
    """Whether it can be a rule: no question, maybe, bug report, one-off order or permission."""
    if len(sentence) > LONGEST or len(statement.content(sentence)) < 2 or "[redacted" in sentence:
        return False
    if intents.is_follow_up(sentence):
        return False
    text = _spelled_out(sentence)
    bypass = cues.BYPASS.search(text)
    if bypass and not cues.FORBIDS.search(re.split("[,;]", text[: bypass.start()])[-1]):
        return False
    signs = (cues.QUESTION, cues.UNSURE, cues.FOR_THIS_TASK, cues.PERMISSION)
    is_complaint = cues.COMPLAINT.search(cues.REASON.sub("", text))
    return not is_complaint and not any(sign.search(text) for sign in signs)


def _kind(sentence: str) -> tuple[str, bool]:
    """A sentence's kind if it may be a rule, and whether it plainly lasts."""
    if not can_last(trimmed(sentence)):
        return "", False
    whole = _spelled_out(cues.QUOTATION.sub("", trimmed(sentence)))
    text = cues.REASON.sub("", whole)
    is_about_work, is_fit = _is_about_work(text), not cues.UNFIT.search(text)
    if cues.DECIDED.search(whole):
        return "decision", is_fit
    if cues.STANDING.search(text):
        return "feedback", is_fit
    if cues.CHOICE.search(whole):
        return "decision", False
    if cues.PREFERENCE.search(text):
        return "feedback", is_fit and is_about_work
    is_order = is_about_work and cues.GENERAL_ORDER.search(text)
    if cues.PARTICULAR.search(text) or not (is_order or cues.WE_DO.search(text)):
        return "", False
    return "feedback", is_fit and _is_house_way(sentence, text, is_about_work)


def _is_about_work(text: str) -> bool:
    words = set(statement.content(text))
    is_practice = words & cues.PRACTICES and not cues.NAMES_ONE_THING.search(text)
    return bool(is_practice or words & cues.TOOLS)


def _specifies(said: list[str], position: int, written: str) -> bool:
    """Whether an "always" or a "never" tells what the program is to do, which its code will show.

    Such a sentence follows an order to build something, or its words then turn up in the code.
    """
    cue, _, rest = trimmed(said[position]).lower().partition(" ")
    if cue not in ("always", "never") or _is_about_work(rest):
        return False
    if any(trimmed(one).lower().partition(" ")[0] in lexicon.MAKING for one in said[:position]):
        return True
    words = set(topics.stems(rest))
    return cue == "always" and 2 * len(words.intersection(topics.stems(written))) > len(words)


def _is_house_way(sentence: str, text: str, is_about_work: bool) -> bool:
    """Whether it states the project's own way, as "no, we use pnpm" does."""
    is_correction, names_tool = cues.CONTRADICTS.match(sentence), cues.NAMES_A_TOOL.search(text)
    if cues.WE_DO.search(text):
        return bool((is_correction or cues.HERE.search(text)) and (names_tool or is_about_work))
    return bool((is_correction and names_tool) or cues.HERE.search(text.replace("here", "")))


def _may_be_pasted(prompt: str, sentence: str) -> bool:
    """Whether it follows a lead-in or a heading, is within quotes, or is then asked about."""
    before, _, after = prompt.partition(sentence)
    earlier = before.split("\n")[:-1]
    is_led_in = any(
        line.startswith("#") or (line.rstrip().endswith(":") and "```" not in before)
        for line in earlier
        if not cues.INTRODUCES_RULES.search(line) or line.startswith("#")
    )
    is_quoted = before.count('"') % 2 or before.count("“") > before.count("”")
    is_discussed = cues.AFTER_PASTE.search(after.partition("\n\n")[2])
    is_far_in = len("".join(grammar.outside_code(before))) > LEAD
    is_announced = cues.ANNOUNCES_TEXT.search(before) and not cues.INTRODUCES_RULES.search(before)
    return bool(is_led_in or is_announced or is_quoted or is_discussed or is_far_in)


def _spelled_out(text: str) -> str:
    """The text with plain apostrophes, also where they were left out, as in "dont"."""
    return _NO_APOSTROPHE.sub(r"\g<0>'", text.replace("’", "'"))


def _is_qualified(said: list[str], position: int) -> bool:
    """Whether a sentence beside it, such as "Just for now.", limits it to this task."""
    beside = said[max(position - 1, 0) : position + 2]
    is_limited = any(len(s.split()) <= ASIDE and cues.FOR_THIS_TASK.search(s) for s in beside)
    return is_limited and not re.search(r"(?i)\b(?:always|from now on)\b", said[position])


def typed(prompt: str) -> str:
    """The prompt without code, logs and whatever it introduces as somebody else's words."""
    prose = "\n".join(grammar.outside_code(prompt))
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
    """The number of sessions that said a rule. A paragraph that recurs verbatim was pasted."""
    firsts: dict[str, str] = {}
    for episode in said:
        paragraphs = re.split(r"\n\s*\n", episode.text)
        holding = [" ".join(one.split()) for one in paragraphs if rule in one and paragraphs[1:]]
        firsts.setdefault(holding[0] if holding else episode.ref, episode.session)
    return len(set(firsts.values()))


def _decided_in(plan: str) -> list[str]:
    """The points under a heading that says "decisions", and sentences that say so themselves."""
    prose = without_bold("\n".join(grammar.outside_code(plan)))
    listed = [
        line
        for section in _DECISIONS_SECTION.findall(prose)
        for line in section.split("\n")
        if re.match(r"[-*] |\d{1,2}\. |\w.{20}", line) and not line.endswith(":")
    ]
    short = [s for s in grammar.sentences(prose) if len(s) <= LONGEST and not s.startswith("#")]
    said = [s for s in short if cues.DECIDED.search(trimmed(s)) and not re.search('"| vs\\b', s)]
    return list(dict.fromkeys(filter(can_last, map(trimmed, listed + said))))[:PLAN_DECISIONS]
