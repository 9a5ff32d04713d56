"""Finding what there is to import on this machine."""

from dataclasses import dataclass

from hitherto import config
from hitherto.api import access
from hitherto.capture import backlog
from hitherto.capture.intake import Intake
from hitherto.system import paths


@dataclass(frozen=True)
class Discovered:
    source: str
    items: int
    files: list[str]


def count_transcripts() -> int:
    roots = [root for listed in paths.transcript_roots().values() for root in listed]
    return sum(len(backlog.in_profile(root)) for root in roots)


def other_tools() -> list[Discovered]:
    from hitherto.importers import catalogue
    from hitherto.importers.item import Skipped

    unfollowed = [name for name in catalogue.IMPORTERS if name != "auto-memory"]
    with access.connected() as db:
        located = catalogue.on_machine(Intake(db, config.load()), unfollowed)
    found = []
    for name, files in located.items():
        items = sum(not isinstance(one, Skipped) for one in catalogue.IMPORTERS[name].read(files))
        found += [Discovered(name, items, list(map(str, files)))] if items else []
    return found
