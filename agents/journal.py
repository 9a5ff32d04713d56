"""The record of the agents' runs and changes, from which a run can be undone."""

from hitherto.agents.changes import Change
from hitherto.memories.write import write
from hitherto.model import AGENTS, checksum
from hitherto.store import Store, episodes, events, links, memories, runs, versions
from hitherto.store.runs import Applied
from hitherto.writes import Draft, Link, Linking, Ruling, Weighing, Write


def apply(db: Store, run: int, change: Change, seen_event: int) -> str:
    """Make a change's writes and return its memory's ref, unless it has been overtaken."""
    ref, fingerprint = _subject(change.writes[0]), _fingerprint(change)
    with db.writing():
        if runs.was_undone(db, ref, fingerprint) or _is_overtaken(db, change, seen_event):
            return ""
        before = memories.by_ref(db, ref)
        for one in change.writes:
            write(db, one)
        runs.note_change(db, run, change.action, ref, fingerprint, before)
    return ref


def undoable(db: Store, agents: list[str], project: int | None) -> list[Applied]:
    """The changes of the latest run that left any, the last first."""
    made = [
        c
        for c in runs.changes(db, agents)
        if project in (None, memories.require(db, c.ref).project_id)
    ]
    return [change for change in reversed(made) if change.time == made[-1].time]


def undo(db: Store, change: Applied) -> None:
    with db.writing():
        if not is_taken_over(db, change.ref, change.event_id):
            for one in _inverse(db, change):
                write(db, one)
        runs.mark_undone(db, change)


def is_taken_over(db: Store, ref: str, since_event: int) -> bool:
    """Whether anybody but the agents has changed a memory."""
    ours = (*AGENTS, "time", "capture", "undo")
    return any(event.author not in ours for event in events.find(db, ref=ref, after=since_event))


def _inverse(db: Store, change: Applied) -> list[Write]:
    ref = change.ref
    if change.action == "weigh":
        return [Weighing(ref, change.adjustment, "undo")]
    if change.action == "merge":
        kept = links.targets(db, ref, "repeats")
        parted = [Link(keeper, "supersedes", ref) for keeper in kept]
        parted += [Link(ref, "repeats", keeper) for keeper in kept]
        return [Linking(link, "undo", remove=True) for link in parted]
    memory = memories.require(db, ref)
    text = next((v.text for v in versions.of(db, memory) if v.version == change.version), "")
    former = Draft(
        text,
        memory.project_id,
        memory.author,
        ref,
        confidence=memory.confidence,
        origin=memory.origin,
    )
    is_revised = text and text != memory.text
    ended = links.targets(db, ref, "supersedes") if change.action == "promote" else []
    return [
        *([former] if is_revised else []),
        Ruling(ref, change.standing if change.version else "retired", "undo"),
        *(Linking(Link(ref, "supersedes", old), "undo", remove=True) for old in ended),
    ]


def _subject(one: Write) -> str:
    return one.link.source if isinstance(one, Linking) else one.ref or ""


def _fingerprint(change: Change) -> str:
    """A hash that recognises an undone change. All promotions of a memory share one."""
    detail = "" if change.action == "promote" else change.text
    return checksum(f"{change.action} {detail}")[:16]


def _is_overtaken(db: Store, change: Change, seen_event: int) -> bool:
    """Whether somebody changed its memories, or forgot its evidence, after the agent looked."""
    named = {_subject(one) for one in change.writes}
    for one in change.writes:
        if isinstance(one, Draft):
            named.update(one.cites)
        elif isinstance(one, Linking) and not one.remove:
            named.add(one.link.target)
    if change.action == "merge":  # an earlier change of the same run may have ended either
        pair = (memories.by_ref(db, _subject(one)) for one in change.writes[:2])
        if not all(memory and memory.state == "active" for memory in pair):
            return True
    return any(
        not episodes.stands(db, r) if r[0] == "e" else is_taken_over(db, r, seen_event)
        for r in named
    )
