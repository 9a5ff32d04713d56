"""Writing the store, or one project of it, as JSON Lines."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from hitherto.memories.replicas import copies
from hitherto.memories.replicas import replica as replicas
from hitherto.mirrors import wire
from hitherto.model import NO_DETAIL
from hitherto.privacy.policy import Policy
from hitherto.redact import redact_all, redact_header
from hitherto.store import (
    Store,
    episodes,
    events,
    memories,
    mutes,
    notes,
    origins,
    sessions,
    tombstones,
)
from hitherto.system import files

_TEXTS = {
    *("text", "output", "path", "branch", "title", "custom_title", "summary"),
    *("key", "tags", "event", "detail"),
}


def write(db: Store, file: IO[bytes], project: int | None, policy: Policy) -> Counter[str]:
    """Write the export, and return how many lines of each type it has."""
    counts = Counter[str]()
    with db.reading():
        for line in lines(db, project, policy):
            file.write(wire.dump(line))
            counts[line.type] += 1
    file.write(wire.dump(wire.End(counts.total())))
    return counts


def edit(path: Path, change: Callable[[str], str]) -> None:
    """Take something out of the texts in an export. A line that is damaged stays as it is."""
    with path.open("rb") as old, files.replacing(path) as new:
        for data in old:
            try:
                edited = _edited(line := json.loads(data), change)
            except ValueError:
                edited = line = None
            is_same = edited == line
            new.write(data if is_same else f"{json.dumps(edited, ensure_ascii=False)}\n".encode())


def _edited(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_edited(inner, change) for inner in value]
    if not isinstance(value, dict):
        return value
    edited = {
        k: redact_all(v, change) if k in _TEXTS else _edited(v, change) for k, v in value.items()
    }
    if isinstance(header := value.get("front_matter"), dict):
        edited["front_matter"] = redact_header(header, change)
    if "links" in value and "versions" in value:  # a name may be any part of a text, in lower case
        is_same = edited["versions"] == value["versions"]
        edited["links"] = [link for link in value["links"] if is_same or link[0] != "about"]
    return edited


def lines(db: Store, project: int | None, policy: Policy) -> Iterator[wire.Line]:
    named, scopes = origins.of_all(db), [project] if project else []
    without, excluded = policy.excluded_projects(), policy.excluded_sessions()
    withheld = policy.excluded_memories()
    yield wire.Header(wire.FORMAT)
    for session in sessions.find(db, project, with_log=True):
        if session.project_id not in without and session.id not in excluded:
            yield wire.SessionLine(named[session.project_id], **_shared(session, wire.SessionLine))
            for episode in episodes.page(db, session.id):
                yield wire.EpisodeLine(**_shared(episode, wire.EpisodeLine))
    for event in events.find(db, *scopes):
        if event.project_id not in without and event.ref not in withheld:
            said = _shared(event, wire.EventLine)
            yield wire.EventLine(named.get(event.project_id or 0), event=event.type, **said)
    for memory in memories.find(db, *scopes):
        is_allowed = memory.project_id not in without and memory.ref not in withheld
        if is_allowed and (replica := replicas.read(db, memory.ref)):
            local = (memory.adjustment, memory.uses, notes.extras(db, memory.ref))
            source = copies.exported(db, memory)
            yield wire.MemoryLine(named.get(memory.project_id or 0), replica, (), *local, *source)
    for ref in mutes.listed(db):
        owner = (episodes.by_ref(db, ref) or memories.require(db, ref)).project_id
        if project in (None, owner) and owner not in without:
            yield wire.MuteLine(ref)
    for stone in tombstones.lasting(db) if project is None else ():
        yield wire.TombstoneLine(*stone)


def _shared(record: object, line: type[wire.Line]) -> dict[str, Any]:
    """The record's fields that the line has too."""
    names = {field.name for field in fields(line)} - {"type"}
    return {
        name: getattr(record, name)
        for name in names
        if getattr(record, name, NO_DETAIL) is not NO_DETAIL
    }
