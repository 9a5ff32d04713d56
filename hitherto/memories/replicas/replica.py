"""Reading a memory whole, and checking one that another store sent."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from hitherto import clock
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.model import REF, Draft
from hitherto.store import memories
from hitherto.store.db import Store

_OWN_RELATIONS = ("about", "cites", "supersedes", "contradicts", "coexists", "repeats", "led_to")


@dataclass(frozen=True)
class Version:
    text: str
    author: str
    recorded: str


@dataclass(frozen=True)
class Span:
    version: int  # counted from 1
    valid_from: str
    valid_until: str | None = None
    ended_by: str | None = None


@dataclass(frozen=True)
class Replica:
    """All that a memory's state follows from. These fields are part of the export format."""

    ref: str
    kind: str
    versions: tuple[Version, ...]
    spans: tuple[Span, ...]
    key: str | None = None
    tags: tuple[str, ...] = ()
    importance: float = 0.5  # as its author gave it
    confidence: float = 1.0
    pinned: bool = False
    expires: str | None = None
    standing: Literal["", "candidate", "stale", "retired"] = ""
    standing_since: str = ""
    decided_by: str = ""
    links: tuple[tuple[str, str], ...] = ()  # relation and target
    reached: str = field(default="", compare=False)  # see timeline.py; format 1 lacks it
    project: int | None = None  # of this store, and so never written out


@dataclass(frozen=True)
class Arrival:
    """A change for `write`: make the memory what the replica says."""

    replica: Replica
    author: str
    seen: frozenset[str] = frozenset()  # the memories that its sender has settled it with
    is_dated: bool = True  # or it may be years older than it says
    says_nothing_new: bool = False  # and so ends nothing, as when something is erased from it


def read(db: Store, ref: str) -> Replica | None:
    row = memories.by_ref(db, ref)
    if not row:
        return None
    sql = "SELECT id, text, author, recorded FROM versions WHERE memory_id = ? ORDER BY version"
    versions = db.execute(sql, (row["id"],)).fetchall()
    sql = "SELECT valid_from, valid_until, ended_by FROM spans WHERE version_id = ? ORDER BY id"
    spans = [
        Span(number, *span)
        for number, version in enumerate(versions, 1)
        for span in db.execute(sql, (version["id"],))
    ]
    links = db.execute("SELECT relation, target FROM links WHERE source = ? ORDER BY 1, 2", (ref,))
    plain = ("kind", "key", "confidence", "expires", "standing", "standing_since", "decided_by")
    return Replica(
        ref=ref,
        versions=tuple(Version(*version[1:]) for version in versions),
        spans=in_order(spans),
        tags=tuple(json.loads(row["tags"])),
        importance=round(row["importance"] - row["adjustment"], 6),
        pinned=bool(row["pinned"]),
        links=tuple(map(tuple, links)),
        reached=row["reached"],
        project=row["project_id"],
        **{name: row[name] for name in plain},
    )


def described(replica: Replica, edit: Callable[[str], str]) -> Replica:
    """With its key and tags edited, and without the links to names that the edit would change."""

    def stays(relation: str, name: str) -> bool:
        return edit(name) == name and (relation in _OWN_RELATIONS or edit(relation) == relation)

    names = {link: link[1].partition(":")[2] for link in replica.links}
    return replace(
        replica,
        key=replica.key and edit(replica.key),
        tags=tuple(dict.fromkeys(map(edit, replica.tags))),
        links=tuple(link for link, name in names.items() if stays(link[0], name)),
    )


def in_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Of two in which one version begins at one moment, the later stands for both."""
    distinct = {(span.valid_from, span.version): span for span in spans}
    return tuple(distinct[start] for start in sorted(distinct))


def cleaned(replica: Replica) -> Replica:
    """Held to the rules for any other write, and without secrets."""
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


def _cleaned_version(version: Version) -> Version:
    author = drafts.label("author", version.author)
    return Version(drafts.text(version.text), author, clock.parse(version.recorded))


def _cleaned_span(span: Span) -> Span:
    until = clock.parse(span.valid_until) if span.valid_until else None
    ended_by = span.ended_by if REF.fullmatch(span.ended_by or "") else None
    return Span(span.version, clock.parse(span.valid_from), until, ended_by)
