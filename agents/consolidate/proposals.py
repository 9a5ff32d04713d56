"""Turning what the user said into candidates, and what plainly lasts or recurs into memories."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from hitherto import clock
from hitherto.agents import history
from hitherto.agents.changes import Change
from hitherto.agents.history import Past
from hitherto.english import rules, sameness, stance
from hitherto.english.rules import Rule
from hitherto.memories import purge
from hitherto.model import CURRENT, STATEMENTS, Episode, memory_ref
from hitherto.store import Store, episodes, events, links, memories, reverts, sessions, versions
from hitherto.store.memories import Memory
from hitherto.text import count
from hitherto.writes import Draft, Link, Linking, Ruling, Write

AUTHOR = "consolidate"
SESSIONS = 2
WAITING_DAYS = 30
UNSURE, SUPPORTED = 0.4, 0.8  # confidence


@dataclass
class Topic:
    """One rule, with its memory if it has one, and each time that it was said."""

    text: str
    kind: str
    memory: Memory | None = None
    cited: list[Episode] = field(default_factory=list)
    new: list[Episode] = field(default_factory=list)
    noted_on: list[str] = field(default_factory=list)  # the prompts that a model's memory cites
    wordings: list[str] = field(default_factory=list)  # in the episodes that stand
    plainly_at: str = ""  # when it was last said in words that need no second session
    is_unsaid: bool = False  # none of the episodes that it cites holds the user's word any more
    reversed_at: str = ""  # when the user last took it back
    disputes: list[str] = field(default_factory=list)  # the memories that it newly takes back

    @property
    def last_said(self) -> str:
        stated = self.memory.valid_from if self.memory else ""
        return max([stated, *(episode.time for episode in self.cited + self.new)])

    @property
    def is_ours(self) -> bool:
        """Whether the agent may change it: nobody else has stated, accepted or forgotten it."""
        memory = self.memory
        if not memory:
            return True
        is_rejected = memory.standing == "retired" and memory.decided_by != AUTHOR
        return memory.origin == "overheard" and not (is_rejected or memory.is_protected)


def propose(db: Store, project: int, extra: list[Rule], since: str) -> Iterator[Change]:
    """The changes that follow from all of a project's history that is kept."""
    for topic, overruled in _topics(db, project, history.read(db, project), extra, since):
        yield from _settle(db, project, topic, overruled)


def at_once(db: Store, project: int, since: str) -> Iterator[Change]:
    """The changes that a greeting would show, and that follow from the latest prompts alone.

    Of the earlier sessions, only those behind an overheard rule are read, since its words may have
    proved to be a program's. Another may have taken back what a memory cites, so that counts
    towards a promotion only at night. And a rule that was overruled earlier may have been said
    again in one, so it is withdrawn only at night.
    """
    overheard = memories.find(db, project, origins=["overheard"], states=CURRENT)
    behind = [one for memory in overheard for one in sessions.cited_by(db, memory.ref)]
    read = history.of(db, behind + sessions.find(db, project, since=since))
    for topic, overruled in _topics(db, project, read, [], since):
        is_sure = topic.plainly_at > overruled or topic.disputes or not topic.cited
        is_over = overruled >= since or topic.is_unsaid
        wanted = {"reverse": True, "promote": is_sure, "withdraw": is_over}
        yield from (c for c in _settle(db, project, topic, overruled) if wanted.get(c.action))


def overdue(db: Store, project: int) -> list[str]:
    """The candidates that have waited long enough to expire."""
    return [m.ref for m in memories.find(db, project, states=["candidate"]) if _has_waited(db, m)]


def _topics(
    db: Store, project: int, read: Iterable[Past], extra: list[Rule], since: str
) -> Iterator[tuple[Topic, str]]:
    """The topics that the agent may change, each with the time at which it was last overruled."""
    typed, lasting = _typed(db, read)
    topics = _known(db, project, typed)
    changes = [rule for episode in typed.values() for rule in rules.changes(episode)]
    said = _standing(db, lasting + extra, since)
    for rule in said:
        _add_to_topic(topics, rule)
    for rule in _standing(db, changes + said, since):
        _reverse(db, topics, rule)
    for rule in _standing(db, [r for one in typed.values() for r in rules.lifts(one)], since):
        _lift(topics, rule)
    for topic in list({id(topic): topic for topic in topics.items}.values()):
        if topic.is_ours:
            yield topic, _overruled_at(topics, topic)


def _typed(db: Store, read: Iterable[Past]) -> tuple[dict[str, Episode], list[Rule]]:
    """The user's words by ref, and their rules. Scripts and reverted plans teach nothing."""
    found, lasting = {}, []
    for past in read:
        if past.session.scripted:
            continue
        reverted = reverts.of_session(db, past.session.id)
        for position, episode in enumerate(past.episodes):
            is_given_up = episode.kind == "plan" and episode.ref in reverted
            if history.may_state_rules(episode) and not is_given_up:
                found[episode.ref] = episode
                lasting += rules.of(episode, past.written_after(position))
    return found, lasting


def _standing(db: Store, said: list[Rule], since: str) -> list[Rule]:
    """The rules in order of time, without those that are past retention or were purged."""
    kept = [rule for rule in said if rule.episode.time >= since]
    kept = [rule for rule in kept if not purge.has_refused_rule(db, rule.episode.ref)]
    return sorted(kept, key=lambda rule: rule.episode.time)


def _known(db: Store, project: int, typed: dict[str, Episode]) -> sameness.NearIndex[Topic]:
    """An index of every wording of every memory, so that nothing forgotten is proposed again."""
    topics: sameness.NearIndex[Topic] = sameness.NearIndex()
    stated = memories.find(db, project, None, kinds=STATEMENTS)
    for row in sorted(stated, key=lambda memory: not memory.is_current):
        cited = episodes.cited_by(db, row.ref) if row.origin == "overheard" else []
        noted_on = links.targets(db, row.ref, "cites") if row.origin == "model" else []
        own = [typed.get(e.ref, e) for e in cited if _is_still_said(e, typed.get(e.ref, e))]
        topic = Topic(row.text, row.kind, row, own, noted_on=noted_on)
        topic.is_unsaid = bool(cited and not own)
        for text in versions.texts(db, row):
            topics.add(text, topic if text == row.text else Topic(text, row.kind, row))
    return topics


def _is_still_said(stored: Episode, typed: Episode) -> bool:
    """Whether a cited episode still holds the user's word.

    It does not if it was rewound, or if its rule has turned out to be in a program's opening lines.
    """
    has_own = typed.text == stored.text or rules.of(typed) or rules.changes(typed)
    return bool(has_own) and not stored.undone


def _add_to_topic(topics: sameness.NearIndex[Topic], rule: Rule) -> Topic:
    """Add a rule to the topic that says the same, or to a new one, and return that topic."""
    fingerprint = versions.fingerprint(rule.text)
    plainly_at = rule.episode.time if rule.is_plain else ""
    same = [
        topic
        for topic in topics.near(rule.text)
        if versions.fingerprint(topic.text) == fingerprint or _is_same(topic, rule)
    ]
    if not same:
        topic = Topic(rule.text, rule.kind, new=[rule.episode], plainly_at=plainly_at)
        topics.add(rule.text, topic)
        return topic
    same[0].wordings.append(rule.text)
    same[0].plainly_at = max(same[0].plainly_at, plainly_at)
    if not any(rule.episode in topic.cited + topic.new for topic in same):
        same[0].new.append(rule.episode)
    return same[0]


def _is_same(topic: Topic, rule: Rule) -> bool:
    """Whether they agree. The session's model may have noted the rule in its own words."""
    if rule.episode.ref not in topic.noted_on:
        return sameness.agree(topic.text, rule.text)
    said = stance.of(rule.text).words
    return 2 * len(said.intersection(stance.of(topic.text).words)) >= len(said)


def _reverse(db: Store, topics: sameness.NearIndex[Topic], rule: Rule) -> None:
    """End the overheard rules that it reverses, and dispute what somebody has stated."""
    time = rule.episode.time
    for old in list(topics.near(rule.text)):
        memory = old.memory
        is_in_force = old.is_ours or (memory and memory.is_current and memory.text == old.text)
        if not is_in_force or not sameness.reverses(old.text, rule.text):
            continue
        if old.is_ours:
            if rule.episode not in old.cited + old.new:
                old.reversed_at = time
        elif memory and all(span.valid_from < time for span in versions.spans(db, memory.id)):
            new = _add_to_topic(topics, rule._replace(text=rules.trimmed(rule.text)))
            if rule.episode in new.new:
                new.disputes.append(memory.ref)


def _lift(topics: sameness.NearIndex[Topic], rule: Rule) -> None:
    """End the overheard rules that a permission reverses. It never becomes a memory itself."""
    for old in topics.near(rule.text):
        if old.is_ours and sameness.reverses(old.text, rule.text):
            old.reversed_at = max(old.reversed_at, rule.episode.time)


def _overruled_at(topics: sameness.NearIndex[Topic], topic: Topic) -> str:
    """When something was last said that cannot hold beside a topic. Support counts from then."""
    times = [
        other.last_said
        for other in topics.near(topic.text)
        if other is not topic and not _is_dead(other) and sameness.overrules(topic.text, other.text)
    ]
    ended = topic.memory.valid_until if topic.memory else None
    return max([ended or "", topic.reversed_at, *times])


def _is_dead(topic: Topic) -> bool:
    memory = topic.memory
    if not memory:
        return False
    is_forgotten = memory.standing and not topic.is_ours and memory.standing != "candidate"
    return bool(is_forgotten) or (memory.state == "stale" and not topic.cited)


def _settle(db: Store, project: int, topic: Topic, overruled: str) -> Iterator[Change]:
    """The change, if any, that brings a topic's memory in line with what was said."""
    memory, said = topic.memory, topic.cited + topic.new
    if memory and topic.text != memory.text:
        return  # an earlier wording
    occasions = rules.occasions([e for e in said if e.time > overruled], topic.text)
    state = memory.state if memory else ""
    if state == "stale" and topic.wordings and topic.text not in topic.wordings:
        topic = replace(topic, text=topic.wordings[0])  # its own were forgotten
    quoted = f'"{topic.text}"'
    is_lasting = occasions >= SESSIONS or (occasions and topic.plainly_at > overruled)
    if is_lasting and state not in CURRENT:
        text = f"Said in {count(occasions, 'session')}: {quoted}"
        yield Change("promote", text, project, _writes(project, topic, is_candidate=False))
    elif topic.disputes and occasions:
        writes = _writes(project, topic, is_candidate=False)
        yield Change("reverse", f"Takes back a memory: {quoted}", project, writes)
    elif memory and state in CURRENT and not occasions and overruled >= topic.last_said:
        text = f"Overruled on {clock.day(overruled)}: {quoted}"
        yield Change("withdraw", text, project, (Ruling(memory.ref, "stale", AUTHOR),))
    elif memory and state in CURRENT and not said and topic.is_unsaid:
        stale = Ruling(memory.ref, "stale", AUTHOR)
        yield Change("withdraw", f"Not the user's word: {quoted}", project, (stale,))
    elif topic.new and state in CURRENT:
        writes = _writes(project, topic, is_candidate=False)
        yield Change("support", f"Said again: {quoted}", project, writes)
    elif topic.new and occasions and state != "superseded":
        yield Change("propose", quoted, project, _writes(project, topic, is_candidate=True))
    elif memory and state == "candidate" and _has_waited(db, memory):
        retired = Ruling(memory.ref, "retired", AUTHOR)
        yield Change("expire", f"Never said again: {quoted}", project, (retired,))


def _has_waited(db: Store, memory: Memory) -> bool:
    """Whether a candidate is due to expire, counting from when it was last proposed."""
    touched = events.last_time(db, memory.ref)
    return clock.shift(touched, days=WAITING_DAYS) <= clock.now()


def _writes(project: int, topic: Topic, is_candidate: bool) -> tuple[Write, ...]:
    memory = topic.memory
    ref = memory.ref if memory else memory_ref()
    draft = Draft(
        topic.text,
        project,
        AUTHOR,
        ref,
        kind=topic.kind,
        valid_from=min(topic.last_said, clock.now()),
        cites=tuple(episode.ref for episode in topic.new),
        confidence=UNSURE if is_candidate else SUPPORTED,
        origin="overheard",
        is_candidate=is_candidate,
    )
    disputes = [Linking(Link(ref, "contradicts", old), AUTHOR) for old in topic.disputes]
    if not (memory and memory.standing):
        return (draft, *disputes)
    return (Ruling(ref, "candidate" if is_candidate else "", AUTHOR), draft, *disputes)
