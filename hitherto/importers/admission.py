"""Making memories of imported items. An item's ref follows from its id, so it comes in once."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

from hitherto import clock
from hitherto.capture.intake import Intake, Place
from hitherto.english import sameness, subjects
from hitherto.english.compare import likeness
from hitherto.errors import HithertoError
from hitherto.importers.item import CONDITIONAL, Item, Prompt, Skipped
from hitherto.memories import drafts
from hitherto.memories.replicas import copies, receiving
from hitherto.memories.replicas.replica import Arrival, Period, Replica, Wording, cleaned
from hitherto.memories.write import write
from hitherto.model import (
    CURRENT,
    Episode,
    Progress,
    SessionNews,
    checksum,
    derived_memory_ref,
    episode_ref,
    silently,
)
from hitherto.privacy import policy
from hitherto.store import (
    identity,
    links,
    memories,
    origins,
    projects,
    sessions,
    state,
    tombstones,
    versions,
)
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.memories import Memory
from hitherto.system import paths
from hitherto.system.checkout import Checkout
from hitherto.writes import Draft, Link, Linking, Ruling


class Admission:
    """One source's items on their way in. The intake has the settings, and gets the counts."""

    def __init__(self, intake: Intake, source: str) -> None:
        self.intake, self.db, self.source = intake, intake.db, source
        self.scope, self.is_excluded = cache(self._scope), cache(self._is_excluded)
        self.hidden = cache(partial(HiddenValues.of, self.db))
        self.top = cache(lambda folder: Checkout(folder).top)
        self.refs: dict[str, str] = {}  # by item
        self.items: dict[str, Item] = {}
        self.predecessors: dict[str, list[str]] = defaultdict(list)

    def take(self, found: Iterable[Item | Prompt | Skipped], progress: Progress = silently) -> None:
        distinct: dict[tuple[int | None, str], Item] = {}
        for one in found:
            if isinstance(one, Skipped):
                self._skip(one.problem)
            elif self.is_excluded(one.project):
                self.intake.skipped += 1
            elif isinstance(one, Item):
                project, one = self.scope(one.project), self._with_own_id(one)
                if distinct.get((project, one.id), one).text != one.text:
                    one = self._told_apart(one)
                self.items[one.id] = distinct[project, one.id] = one
                self.predecessors[one.successor].append(one.id)
            else:
                self._take_prompt(one)
        # What has ended goes first, so that it is there for its successor to name.
        ordered = sorted(distinct.values(), key=lambda item: (item.state == "active", item.time))
        for item in progress(ordered, f"Importing {self.source}"):
            is_kept_out = self._is_kept_out(item)
            try:
                with self.db.writing():
                    is_added = not is_kept_out and self._take(item)
                    self._note_folder(item)
            except HithertoError as error:
                self._skip(f"{self.source} {item.id}: {error}")
            else:
                self.intake.added += is_added
                self.intake.skipped += not is_added

    def _note_folder(self, item: Item) -> None:
        """So that its memory stays on this machine, should that folder be excluded later."""
        if item.id in self.refs and _is_path(folder := os.path.expanduser(item.project)):
            memories.note_import(self.db, self.refs[item.id], self.top(folder))

    def _with_own_id(self, item: Item) -> Item:
        """The item, with its project's name in its id if --project brings it into another.

        An id is unique only in its own project.
        """
        source, target = os.path.expanduser(item.project), self.intake.project
        if not (target and source) or paths.is_full(item.id):
            return item
        if _is_path(source):
            is_there = identity.identify(self.db, Checkout(source)) == self.scope(source)
        else:
            is_there = source.lower() == projects.get(self.db, self.scope(source)).name.lower()
        if is_there:
            return item
        name, successor = (one and f"{item.project}/{one}" for one in (item.id, item.successor))
        return replace(item, id=name, short_id=item.short_id or item.id, successor=successor)

    def _told_apart(self, item: Item) -> Item:
        problem = f"the id {item.id[:80]!r} for a second item of {self.source}, which got another"
        self.intake.problems.append(problem)
        return replace(item, id=f"{item.id} {checksum(item.text)}")

    def ref(self, item_id: str, project: int | None) -> str:
        return derived_memory_ref(self.source, projects.get(self.db, project).key, item_id)

    def withdraw(self, refs: Iterable[str]) -> bool:
        """Mark stale the memories whose items have ended at the source. Returns whether any was.

        A memory that somebody has taken over stays.
        """
        return self._make_stale(copies.fed(self.db, ref) for ref in refs)

    def _make_stale(self, refs: Iterable[str]) -> bool:
        known = filter(None, (memories.by_ref(self.db, ref) for ref in refs))
        alive = [m for m in known if m.state in (*CURRENT, "candidate")]
        ours = [m.ref for m in alive if m.decided_by == self.source]
        for ref in ours:
            write(self.db, Ruling(ref, "stale", self.source))
        return bool(ours)

    def _take_prompt(self, prompt: Prompt) -> None:
        """Store a prompt, unless its session's transcript is here, which tells more."""
        project, known = self.scope(prompt.project), sessions.find(self.db, name=prompt.session)
        if not project or any(session.client != self.source for session in known):
            return
        ref, folder = episode_ref(self.source, prompt.id), projects.get(self.db, project).folder
        said = Episode(ref, prompt.id, prompt.session, prompt.time, "prompt", "user", prompt.text)
        with self.db.writing():
            session = SessionNews(prompt.session, self.source, [folder])
            self.intake.take_session(session, [said], Place(project, folder))

    def _skip(self, problem: str) -> None:
        self.intake.problems.append(problem)
        self.intake.skipped += 1

    def _is_excluded(self, project: str) -> bool:
        """Whether the folder that an item comes from, or is to go to, is excluded."""
        return any(
            self.intake.policy.is_excluded(Checkout(place))
            if _is_path(place)
            else self.intake.policy.may_mean_excluded(place)
            for place in map(os.path.expanduser, filter(None, (project, self.intake.project)))
        )

    def _is_kept_out(self, item: Item) -> bool:
        """Whether the item's session is kept out, or the item was written during a pause."""
        if item.session and policy.is_kept_out(item.session):
            return True
        project = self.scope(item.project)
        if not project:
            return False
        place = [Checkout(projects.get(self.db, project).folder)]
        return self.intake.policy.admission(place, [], [item.time], is_live=False) == policy.NEVER

    def _scope(self, project: str) -> int | None:
        place = os.path.expanduser(self.intake.project or project)
        if place and not _is_path(place):
            return origins.by_name(self.db, place)
        return identity.register(self.db, Checkout(place)) if place else None

    def _take(self, item: Item) -> bool:
        """Make or update an item's memory. Returns whether anything changed."""
        project = self.scope(item.project)
        hide = self.hidden(project).hide
        item = replace(
            item, text=hide(item.text), key=hide(item.key), tags=tuple(map(hide, item.tags))
        )
        text = drafts.text(item.text)
        first = self._earlier_ref(item, project) or self.ref(item.id, project)
        self.refs[item.id], former = first, copies.fed(self.db, first)
        if not (ref := copies.choose(self.db, first, text)):
            return False
        if former and former != ref:  # the file has come to agree with another machine's
            self._make_stale([former])
        if known := memories.by_ref(self.db, ref):
            return self._follow(known, item, text)
        if twin := self._twin(item, text, project):
            self.refs[item.id] = twin
            return False
        replica = self._replica(item, ref, project)
        if ref != first and memories.by_ref(self.db, first):
            disputing = {*replica.links, ("contradicts", first)}
            replica = replace(replica, links=tuple(sorted(disputing)))
        arrival = Arrival(replica, self.source, is_dated=item.is_dated)
        if not receiving.merge_in(self.db, arrival):
            return False
        for earlier in filter(None, map(self.refs.get, self.predecessors[item.id])):
            if item.state == "active" and earlier != ref and memories.by_ref(self.db, earlier):
                write(self.db, Linking(Link(ref, "supersedes", earlier), self.source))
        return True

    def _earlier_ref(self, item: Item, project: int | None) -> str:
        """The ref that format 1 gave this item, when its id was not unique; or nothing."""
        last = int(state.get(self.db, "last_memory_of_format_1") or 0)
        if not (last and item.short_id):
            return ""
        ref, own = self.ref(item.short_id, project), checksum(item.id)
        if claimant := state.get(self.db, "claimed", ref):
            return ref if claimant == own else ""
        known = memories.by_ref(self.db, ref)
        if not known:
            return ref if tombstones.has(self.db, ref) else ""
        was = versions.texts(self.db, known)[0]
        if known.id > last or max(likeness(item.text, t) for t in (was, known.text)) < 0.5:
            return ""
        state.put(self.db, "claimed", own, of=ref)
        return ref

    def _twin(self, item: Item, text: str, project: int | None) -> str:
        """The ref of a memory that says the same already, or nothing.

        A memory that was forgotten or corrected counts, so that it stays so.
        """
        for memory, version in versions.twins(self.db, project, text):
            holds = memory.is_current and version.version == memory.version
            was_ours = memory.standing == "retired" or version.author == self.source
            deciders = {memory.decided_by, *(other.author for other in self._corrections(memory))}
            if holds or item.state != "active" or (was_ours and deciders != {self.source}):
                return memory.ref
        return ""

    def _follow(self, known: Memory, item: Item, text: str) -> bool:
        """Apply to a memory what has changed at its source. Returns whether anything did.

        What was done to the memory here stays.
        """
        db, ref = self.db, known.ref
        if item.state != "active" or (item.until or clock.NEVER) <= clock.now():
            return item.state != known.standing and self.withdraw([ref])
        if known.standing and known.decided_by != self.source:
            return False
        if known.standing:
            write(db, Ruling(ref, "", self.source))
        if not self._has_changed(known, item, text):
            return bool(known.standing)
        corrections, last = self._corrections(known), self._texts(known)[-1]
        if any(sameness.repeats_error(last, correction.text, text) for correction in corrections):
            return False
        time = max(min(item.time, clock.now()), known.valid_from)
        kept = [tag for tag in known.tags if tag != CONDITIONAL]
        tags = tuple(dict.fromkeys([*kept, *self._tags(item)]))[: drafts.TAG_LIMIT]
        draft = Draft(text, known.project_id, self.source, ref, kind=item.kind, tags=tags)
        write(db, replace(draft, valid_from=time))
        self._make_stale(copies.agreeing(db, ref))
        for other in (memories.require(db, c.ref) for c in corrections if c.ref != ref):
            if other.is_current and not sameness.takes_up(last, other.text, text):
                write(db, Linking(Link(ref, "contradicts", other.ref), self.source))
        return True

    def _corrections(self, known: Memory) -> list[Memory]:
        """The memories that hold in place of the source's text: an edit, or a replacement."""
        found, seen = [known], {known.ref}
        for memory in found:  # which grows, since a replacement may have been replaced too
            refs = [] if memory.is_current else links.sources(self.db, "supersedes", memory.ref)
            seen.update(links.targets(self.db, memory.ref, "repeats"))  # a merge corrects nothing
            found += [memories.require(self.db, ref) for ref in refs if ref not in seen]
            seen.update(refs)
        return [m for m in found if m.is_current and (m is not known or m.author != self.source)]

    def _texts(self, known: Memory) -> list[str]:
        """The texts that the source has given a memory, in order, after an empty one."""
        return ["", *(v.text for v in versions.of(self.db, known) if v.author == self.source)]

    def _has_changed(self, known: Memory, item: Item, text: str) -> bool:
        """Whether the source says something new. A copy that has fallen behind does not."""
        *earlier, last = self._texts(known)
        if last.split() == text.split():
            is_untouched = known.decided_by == self.source and known.text == last
            return bool(is_untouched and known.kind != item.kind)
        was_said = versions.fingerprint(text) in map(versions.fingerprint, earlier)
        return not (was_said and item.time < known.valid_from)

    def _tags(self, item: Item) -> tuple[str, ...]:
        tags = [tag for tag in item.tags if tag.strip() and len(tag) <= drafts.LABEL_LIMIT]
        return (f"source:{self.source}", *tags[: drafts.TAG_LIMIT - 1])

    def _replica(self, item: Item, ref: str, project: int | None) -> Replica:
        time, successor = min(item.time, clock.now()), self.items.get(item.successor)
        until = item.until or (successor.time if successor else "")
        if item.state == "superseded":
            until = min(until or time, clock.now())
        key = " ".join(item.key.split())[: drafts.LABEL_LIMIT]
        replica = Replica(
            ref,
            item.kind,
            (Wording(item.text, self.source, time),),
            (Period(1, time, max(until, time) if until else None),),
            key=key if key and not memories.by_key(self.db, project, key) else None,
            tags=self._tags(item),
            importance=item.importance,
            pinned=item.pinned,
            standing="" if item.state == "active" or item.state == "superseded" else item.state,
            decided_by=self.source,
            links=tuple(subjects.links(drafts.text(item.text))),
            origin="import",
            project=project,
        )
        return cleaned(replica)


def _is_path(project: str) -> bool:
    """Whether a project is given as a folder's path, rather than only its name."""
    return project.startswith("/") or paths.is_windows(project)
