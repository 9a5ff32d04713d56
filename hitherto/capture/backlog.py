"""Which transcripts hold something that the store has not read.

Hooks note in the spool which transcripts grew. An entry is named after its transcript, and holds
the path as a JSON string; the launcher writes the same in shell. The spool alone is not enough:
transcripts lag their hooks, and killed sessions fire none.
"""

import os

from hitherto import clients
from hitherto.privacy.policy import Policy
from hitherto.store import Store, bookmarks, quickjson, state
from hitherto.system import paths
from hitherto.system.checkout import Checkout

Roots = dict[str, str]  # folders of transcripts, each with its client's name


def nearby(db: Store, transcript: str) -> list[str]:
    """The part of the backlog that is cheap to find: spooled, recent, or beside a transcript."""
    folder = os.path.dirname(transcript)
    root = followed(db).get(os.path.dirname(folder))
    return behind(db, _noted(db, 30) + (clients.transcripts_in(folder, root[1]) if root else []))


def everywhere(db: Store) -> list[str]:
    roots = followed(db).items()
    listed = [path for root, (name, since) in roots for path in under({root: name}, since)]
    return behind(db, listed + _with_subagents(set(_noted(db, 500)).difference(listed)))


def of_running_sessions(db: Store) -> list[str]:
    return behind(db, _with_subagents(set(bookmarks.named(db, 30))))


def _with_subagents(transcripts: set[str]) -> list[str]:
    below = (one.subagent_transcripts(path) for one in clients.every() for path in transcripts)
    return [*transcripts, *(path for found in below for path in found)]


def reader_versions() -> dict[str, int]:
    """By client. A file that none of them has read is tried again when any rises."""
    known = {client.name: client.reader_version for client in clients.every()}
    return known | {"": sum(known.values())}


def usual_roots() -> Roots:
    return {root: one.name for one in clients.every() for root in one.roots(one.home())}


def under(roots: Roots, since: float = 0) -> list[str]:
    return [
        path for root, name in roots.items() for path in clients.get(name).transcripts(root, since)
    ]


def followed(db: Store) -> dict[str, tuple[str, float]]:
    """The roots that are watched in case a hook is missed: whose each is, and since when."""
    stored = {root: value.split() for root, value in state.every(db, "follow").items()}
    return {root: (name, float(since)) for root, (name, since) in stored.items()}


def follow(db: Store, roots: Roots, since: float) -> None:
    for root, name in roots.items():
        state.setdefault(db, "follow", f"{name} {since}", of=root)


def behind(db: Store, transcripts: list[str]) -> list[str]:
    """The transcripts that have changed since they were last read to their end."""
    return bookmarks.with_news(db, _oldest_first(transcripts))


def in_order(transcripts: list[str]) -> list[str]:
    return list(_oldest_first(transcripts))


def telling(rules: Policy, transcripts: list[str]) -> list[str]:
    """Those whose paths may be named after an excluded folder, whole or in short."""

    def tells(path: str) -> bool:
        folders = filter(None, (client.folder_beside(path) for client in clients.every()))
        return rules.may_spell_excluded(path) or any(map(rules.is_excluded, map(Checkout, folders)))

    return list(filter(tells, transcripts)) if rules.excluded else []


def stamp(transcript: str) -> str:
    if not (found := _oldest_first([transcript])):
        raise FileNotFoundError(2, "No such transcript", transcript)
    return found[transcript]


def _oldest_first(transcripts: list[str]) -> dict[str, str]:
    """With their stamps. So a fork follows its origin, and subagents follow their sessions."""
    measured = clients.measure(transcripts).items()
    found = [(clients.is_of_subagent(path), time, path, size) for path, (size, time) in measured]
    return {path: f"{size} {time}" for _, time, path, size in sorted(found)}


def _noted(db: Store, recent: int) -> list[str]:
    return [path for entry in spool_entries() for path in spooled(entry)] + bookmarks.named(
        db, recent
    )


def spool(transcript: str) -> None:
    entry = os.path.join(paths.make_folder(paths.home("spool")), os.path.basename(transcript))
    if transcript not in spooled(entry):
        with open(entry, "a", encoding="utf-8", opener=paths.owner_only) as file:
            file.write(quickjson.quote(transcript) + "\n")


def spool_entries() -> list[str]:
    return [entry.path for entry in paths.listed(paths.home("spool"))]


def spooled(entry: str) -> list[str]:
    """The transcripts that an entry names; none if it is unreadable or still being written."""
    try:
        with open(entry, encoding="utf-8") as file:
            found = [quickjson.unquote(line) for line in file]
    except (OSError, ValueError):
        return []
    return [path for path in found if path and path.isprintable()]
