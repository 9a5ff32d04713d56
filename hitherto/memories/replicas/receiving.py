"""Taking in a replica without losing what this store has."""

from dataclasses import replace

from hitherto.memories.replicas import merging
from hitherto.memories.replicas.replica import Arrival, Replica, described, read
from hitherto.memories.write import write
from hitherto.store import Store, memories, projects, purged_statements, tombstones
from hitherto.store.hidden_values import HiddenValues


def is_purged(db: Store, replica: Replica) -> bool:
    """Whether a replica that this store lacks was purged here, by its ref or by its text."""
    if memories.by_ref(db, replica.ref):
        return False
    return tombstones.has(db, replica.ref) or any(
        version.recorded <= purged_statements.purged_at(db, text, replica.project)
        for version in replica.versions
        for text in {version.text, _opening(version.text)}
    )


def only_repeats_a_purge(db: Store, replica: Replica) -> bool:
    """Whether the purge would have taken it: it says just that, in that project or globally."""
    latest, project = replica.versions[-1], replica.project
    scoped = tombstones.scoped(projects.get(db, project).key, latest.text)
    if project and not tombstones.has(db, scoped):
        return False
    return latest.recorded <= purged_statements.purged_at(db, latest.text, project)


def without_erased(db: Store, replica: Replica) -> Replica:
    """The replica without the strings that `forget --text` erased here after it was written."""
    hidden = HiddenValues.of(db, replica.project)
    if not hidden:
        return replica
    last = replica.versions[-1].recorded
    versions = tuple(replace(v, text=hidden.hide(v.text, v.recorded)) for v in replica.versions)
    return replace(described(replica, lambda text: hidden.hide(text, last)), versions=versions)


def merge_in(db: Store, arrival: Arrival, base: Replica | None = None) -> bool:
    """Merge a replica into the store, and return whether anything changed."""
    theirs = without_erased(db, arrival.replica)
    if is_purged(db, theirs):
        return False
    with db.writing():
        ours = read(db, theirs.ref)
        merged, *split_off = merging.merge(ours, theirs, base) if ours else [theirs]
        if merged != ours:
            write(db, replace(arrival, replica=merged))
        for other in split_off:
            merge_in(db, replace(arrival, replica=other))
        return read(db, theirs.ref) != ours


def _opening(text: str) -> str:
    """A text's first line or, if that is a heading that many texts share, the whole text."""
    line = text.partition("\n")[0]
    return text if line.startswith("#") or line.endswith(":") else line
