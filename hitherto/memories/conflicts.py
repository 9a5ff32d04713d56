"""What a new statement does to the other memories, and they to it."""

from collections.abc import Container
from dataclasses import dataclass, field

from hitherto.english import lexicon, statement
from hitherto.english.compare import Verdict, judge, likeness
from hitherto.model import CURRENT, STATEMENTS
from hitherto.search import similar
from hitherto.search.similar import Similar
from hitherto.store import Store, links, memories, versions
from hitherto.store.memories import Memory
from hitherto.store.versions import Span

SIMILAR, LIKENESS = 5, 1 / 3
COEXISTS = "coexists"  # the link by which a person has ruled that both hold
WRITTEN_IN = "written_in"  # the link to the subfolder in which a memory was first written


@dataclass(frozen=True)
class Stated:
    """A statement that has just been given its span."""

    memory: Memory
    text: str
    span: int
    time: str
    is_dated: bool  # by its author, rather than by the clock
    is_written_now: bool = False  # and so after all that is stored, whatever their times
    may_end: bool = True  # what it contradicts; else it only disputes that


@dataclass
class Effects:
    superseded: list[str] = field(default_factory=list)
    disputed: list[str] = field(default_factory=list)
    similar: list[str] = field(default_factory=list)
    released: list[str] = field(default_factory=list)  # from a dispute with its former text

    def add_superseded(self, ref: str) -> None:
        self.superseded = list(dict.fromkeys([*self.superseded, ref]))
        self.disputed = [other for other in self.disputed if other != ref]
        self.similar = [other for other in self.similar if other != ref]


def confront(db: Store, new: Stated, spared: Container[str] = ()) -> Effects:
    """Supersede or dispute what a new statement contradicts.

    Only memories of one scope conflict: a project may well differ from the global rule.
    """
    effects, compatible = Effects(), links.either_way(db, new.memory.ref, COEXISTS)
    for old in _rivals(db, new):
        is_comparable = new.memory.kind in STATEMENTS and (
            old.kind in STATEMENTS and old.project_id == new.memory.project_id
        )
        if is_comparable and old.ref not in compatible and old.ref not in spared:
            if "team" in (new.memory.origin, old.origin):
                _dispute(db, new, old, effects)
            else:
                _confront_one(db, new, old, effects)
    return effects


def _rivals(db: Store, new: Stated) -> list[Similar]:
    """The versions to compare it with. Its claim goes first, or its reasons would crowd those out.

    "We switched to Vite" shares no word with "We use Webpack". So a change also meets those that
    name an alternative, but only if it plainly ends them: "Parcel tracking is slow" names one too.
    """
    read = statement.read(new.text)
    found = similar.versions(db, new.memory, new.time, read.sentence, new.text)
    if read.is_change:
        others = lexicon.alternatives(frozenset(statement.content(read.sentence)))
        named = similar.versions(db, new.memory, new.time, others)
        found += [old for old in named if judge(old.text, new.text) > Verdict.CLASHES]
    return list({old.version_id: old for old in found}.values())


def alike(db: Store, new: Stated, effects: Effects) -> list[str]:
    """The refs to show a statement's writer: those that it disputes, then those most like it."""
    near = similar.versions(db, new.memory, new.time, new.text)
    others = [o for o in near if o.state in CURRENT and o.ref not in effects.superseded]
    scores = {old.ref: likeness(new.text, old.text) for old in others if old.is_in_force}
    ranked = sorted((ref for ref in scores if scores[ref] >= LIKENESS), key=lambda r: -scores[r])
    return list(dict.fromkeys(effects.disputed + ranked[:SIMILAR]))


def release(db: Store, former: Memory) -> list[str]:
    """End the disputes that the rules saw in a text that is being replaced. Returns the rivals."""
    ref, text = former.ref, former.text
    disputing = (memories.require(db, other) for other in links.either_way(db, ref, "contradicts"))
    released = [rival.ref for rival in disputing if _clash(text, rival.text)]
    for other in released:
        links.remove(db, ref, "contradicts", other)
        links.remove(db, other, "contradicts", ref)
    return released


def _clash(one: str, other: str) -> bool:
    """Whether two texts cannot both hold, whichever is the later."""
    return max(judge(one, other), judge(other, one)) >= Verdict.CLASHES


def _dispute(db: Store, new: Stated, old: Similar, effects: Effects) -> None:
    """Mark a dispute in which one side is a note of the team's.

    Such a note ends nothing, and nothing ends it unasked. The link is the note's, and so stays on
    this machine. A stale note gets it too, for its return.
    """
    pair = [new.memory.ref, old.ref]
    may_hold = old.state in CURRENT or (old.origin, old.state) == ("team", "stale")
    if old.is_in_force and may_hold and _clash(old.text, new.text):
        note, own = reversed(pair) if old.origin == "team" else pair
        links.add(db, note, "contradicts", own)
        if old.state in CURRENT:
            effects.disputed.append(old.ref)


def _confront_one(db: Store, new: Stated, old: Similar, effects: Effects) -> None:
    ref = new.memory.ref
    verdict = _verdict(old.text, new.text, old, new)
    if Verdict.HOLDS < verdict < Verdict.REVERSES and _are_of_two_parts(db, ref, old.ref):
        return
    if verdict == Verdict.UPDATES and new.is_dated and old.latest == new.time:
        verdict = Verdict.CLASHES  # neither is the later one
    if new.memory.origin == "overheard" and old.is_by_hand:
        verdict = min(verdict, Verdict.CLASHES)  # what was only overheard must not end it
    if not new.may_end and old.latest <= new.time:
        verdict = min(verdict, Verdict.CLASHES)
    time = max(new.time, old.reached) if new.is_written_now else new.time
    if verdict >= Verdict.UPDATES:
        spans = _spans(db, old)
        if holding := [span for span in spans if span.valid_from <= time and span.lasts_past(time)]:
            for span in holding:
                versions.end_span(db, span, time, by=ref)
            memories.note_write(db, old.ref, time if new.is_written_now else "")
            links.add(db, ref, "supersedes", old.ref)
            effects.add_superseded(old.ref)
    elif verdict == Verdict.CLASHES and old.is_in_force and old.state in CURRENT:
        links.add(db, ref, "contradicts", old.ref)
        effects.disputed.append(old.ref)
    is_late = old.latest > time and _verdict(new.text, old.text, old, new) >= Verdict.UPDATES
    if is_late:
        _give_way(db, new, old)


def _are_of_two_parts(db: Store, *refs: str) -> bool:
    """Whether two memories were written in subfolders of which neither holds the other."""
    one, other = ("".join(links.targets(db, ref, WRITTEN_IN)[:1]) for ref in refs)
    return not one.startswith(other) and not other.startswith(one)


def _give_way(db: Store, new: Stated, old: Similar) -> None:
    """End a statement that arrived late at the time when its replacement began."""
    replaced = min(span.valid_from for span in _spans(db, old) if span.valid_from > new.time)
    for span in versions.spans(db, new.memory.id):
        if span.id == new.span and span.lasts_past(replaced):
            versions.end_span(db, span, replaced, by=old.ref)
            links.add(db, old.ref, "supersedes", new.memory.ref)


def _spans(db: Store, old: Similar) -> list[Span]:
    return [span for span in versions.spans(db, old.memory_id) if span.version_id == old.version_id]


def _verdict(earlier: str, later: str, old: Similar, new: Stated) -> Verdict:
    """What the later text does to the earlier, at most a clash where the memories may both hold.

    Two keys may name two things, and what is only for a while ends nothing for good.
    """
    verdict = judge(earlier, later)
    has_two_keys = old.key and new.memory.key and verdict < Verdict.REVERSES
    is_passing = new.memory.expires and not old.expires
    return min(verdict, Verdict.CLASHES) if has_two_keys or is_passing else verdict
