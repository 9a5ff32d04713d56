"""Reading a memory whole, and checking one that another store sent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from hitherto import clock
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.model import REF, Origin, Standing
from hitherto.store import Store, links, memories, versions
from hitherto.writes import Draft

_OWN_RELATIONS = ("about", "cites", "supersedes", "contradicts", "coexists", "repeats", "led_to")


@dataclass(frozen=True)
class Wording:
    text: str
    author: str
    recorded: str


@dataclass(frozen=True)
class Period:
    version: int  # counted from 1
    valid_from: str
    valid_until: str | None = None
    ended_by: str | None = None


@dataclass(frozen=True)
class Replica:
    """All that a memory's state follows from. These fields are part of the export format."""

    ref: str
    kind: str
    versions: tuple[Wording, ...]
    spans: tuple[Period, ...]
    key: str | None = None
    tags: tuple[str, ...] = ()
    importance: float = 0.5  # as its author gave it
    confidence: float = 1.0
    pinned: bool = False
    expires: str | None = None
    standing: Standing = ""
    standing_since: str = ""
    decided_by: str = ""
    links: tuple[tuple[str, str], ...] = ()  # relation and target
    reached: str = field(default="", compare=False)  # see timeline.py; format 1 lacks it
    origin: Origin | None = field(default=None, compare=False)  # and this
    project: int | None = None  # of this store, and so never written out


@dataclass(frozen=True)
class Arrival:
    """A change for `write`: make the memory what the replica says."""

    replica: Replica
    author: str
    seen: frozenset[str] = frozenset()  # the memories that its sender has settled it with
    is_dated: bool = True  # or it may be years older than it says
    says_nothing_new: bool = False  # and so ends nothing, as when something is erased from it
    event: str = "received"


def read(db: Store, ref: str) -> Replica | None:
    if not (memory := memories.by_ref(db, ref)):
        return None
    same = ("kind", "key", "confidence", "pinned", "expires", "standing", "standing_since")
    spans = versions.spans(db, memory.id)
    own = [link for link in links.touching(db, ref) if link.source == ref]
    return Replica(
        ref=ref,
        versions=tuple(Wording(v.text, v.author, v.recorded) for v in versions.of(db, memory)),
        spans=in_order(Period(s.version, s.valid_from, s.valid_until, s.ended_by) for s in spans),
        tags=tuple(memory.tags),
        importance=memory.given_importance,
        links=tuple(sorted((link.relation, link.target) for link in own)),
        project=memory.project_id,
        **{name: getattr(memory, name) for name in (*same, "decided_by", "reached", "origin")},
    )


def conflicts_of(db: Store, ref: str) -> list[str]:
    """The memories with which one has a dispute, a replacement or a ruling that both hold."""
    relations = ("contradicts", "supersedes", "coexists")
    return [other for relation in relations for other in links.either_way(db, ref, relation)]


def described(replica: Replica, edit: Callable[[str], str]) -> Replica:
    """The replica with its key and tags edited, and without links whose names would change."""

    def stays(relation: str, name: str) -> bool:
        return edit(name) == name and (relation in _OWN_RELATIONS or edit(relation) == relation)

    names = {link: link[1].partition(":")[2] for link in replica.links}
    return replace(
        replica,
        key=replica.key and edit(replica.key),
        tags=tuple(dict.fromkeys(map(edit, replica.tags))),
        links=tuple(link for link, name in names.items() if stays(link[0], name)),
    )


def in_order(spans: Iterable[Period]) -> tuple[Period, ...]:
    """Sort spans by their start. If a version begins twice at one moment, the later span stays."""
    distinct = {(span.valid_from, span.version): span for span in spans}
    return tuple(distinct[start] for start in sorted(distinct))


def cleaned(replica: Replica) -> Replica:
    """The replica without secrets, checked by the rules for any other write."""
    numbers = set(range(1, len(replica.versions) + 1))
    is_whole = numbers and numbers == {span.version for span in replica.spans}
    if not (is_whole and REF.fullmatch(replica.ref) and replica.ref.startswith("m")):
        raise HithertoError("It is not a whole memory.")
    described = {name: getattr(replica, name) for name in ("key", "kind", "tags", "importance")}
    draft = drafts.cleaned(Draft(replica.versions[-1].text, None, "anybody", **described))
    return replace(
        replica,
        versions=tuple(map(_cleaned_version, replica.versions)),
        spans=in_order(map(_cleaned_span, replica.spans)),
        expires=replica.expires and clock.parse(replica.expires),
        standing_since=replica.standing_since and clock.parse(replica.standing_since),
        reached=replica.reached and clock.parse(replica.reached),
        decided_by=replica.decided_by and drafts.label("author", replica.decided_by),
        links=tuple(sorted({(drafts.text(r), drafts.text(t)) for r, t in replica.links})),
        **{name: getattr(draft, name) for name in described},
    )


def _cleaned_version(version: Wording) -> Wording:
    author = drafts.label("author", version.author)
    return Wording(drafts.text(version.text), author, clock.parse(version.recorded))


def _cleaned_span(span: Period) -> Period:
    until = clock.parse(span.valid_until) if span.valid_until else None
    ended_by = span.ended_by if REF.fullmatch(span.ended_by or "") else None
    return Period(span.version, clock.parse(span.valid_from), until, ended_by)
