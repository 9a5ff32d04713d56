"""Carrying `forget --text` to the other machines, and into the remote's own files."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace

from hitherto.memories import erasing
from hitherto.memories.replicas import receiving
from hitherto.mirrors import wire
from hitherto.redact import ERASED, redact_all
from hitherto.store import Store, hidden_values, origins, projects
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.purged_statements import PurgedStatements
from hitherto.store.tombstones import Tombstone

FOLDER = "erasures"  # of their own, since format 1 would complain of each such line


def receive(db: Store, remote: list[wire.ErasureLine]) -> None:
    located, known = wire.Locator(db), {(s.hash, s.time) for s in hidden_values.erased(db)}
    latest = {
        (line.hash, line.project): line for line in sorted(remote, key=lambda line: line.time)
    }
    for line in latest.values():
        if not any(digest == line.hash and (time or "") >= line.time for digest, time in known):
            project = located.scope(line.project)
            scope = projects.get(db, project).key
            stone = Tombstone(line.hash, time=line.time, scope=scope, shape=line.shape, mark=ERASED)
            erasing.erase(db, stone, project, "sync", stated_before=line.time)


def unsent(db: Store, remote: list[wire.ErasureLine], hidden: set[int]) -> Iterator[wire.Line]:
    there = {(line.hash, line.time) for line in remote}
    by_key, origin = {one.key: one.id for one in projects.every(db)}, origins.of_all(db)
    for stone in hidden_values.erased(db):
        project = by_key.get(stone.scope, 0)
        if (stone.hash, stone.time) not in there and project not in hidden:
            where = origin.get(project)
            yield wire.ErasureLine(where, stone.hash, stone.shape or "", stone.time or "")


def cleaned(db: Store, data: bytes, line: wire.Line | None, located: wire.Locator) -> bytes:
    """A line of the remote, less what has been erased or is now known for a secret."""
    if isinstance(line, wire.MemoryLine):
        memory = receiving.without_erased(db, located.replica(line))  # loading has redacted it
        written = [version["text"] for version in json.loads(data)["memory"]["versions"]]
        is_same = [version.text for version in memory.versions] == written
        if not is_same or (memory.key, memory.tags) != (line.memory.key, line.memory.tags):
            return wire.dump(replace(line, memory=memory)).rstrip()
    elif isinstance(line, wire.SummaryLine) and line.digest:
        said = {"branch": line.branch, "digest": asdict(line.digest)}
        project, ended = located.of(line.project), line.ended
        hidden, purged = HiddenValues.of(db, project), PurgedStatements(db, project)
        clean = redact_all(said, lambda t: "" if purged.held_by(t, ended) else hidden.clean(t))
        if clean != said:
            return json.dumps(json.loads(data) | clean, ensure_ascii=False).encode()
    return data
