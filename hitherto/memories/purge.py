"""Erasing from the store, so that no byte is left and no rescan brings it back."""

from hitherto.memories import forgetting, reach, timeline
from hitherto.memories.forgetting import Selection
from hitherto.memories.write import write
from hitherto.search import index
from hitherto.store import (
    Store,
    episodes,
    events,
    greetings,
    hidden_values,
    injections,
    links,
    memories,
    projects,
    purged_statements,
    sessions,
    state,
    tombstones,
    versions,
)
from hitherto.store import db as store
from hitherto.store.memories import Memory
from hitherto.writes import Ruling


def erase(db: Store, going: Selection, author: str, time: str) -> None:
    with db.writing():
        texts = reach.distinctive_texts(db, going)
        for ref in forgetting.unsupported(db, going):
            write(db, Ruling(ref, "stale", author))
        scopes = {memories.require(db, ref).project_id for ref in going.memories} - {None}
        # However fast the clocks were that wrote them, they are from before the purge.
        time = max([time, *(memories.require(db, ref).reached for ref in going.memories)])
        for text in texts:
            purged_statements.add(db, text, going.project, time)
            tombstones.add(db, [tombstones.scoped(projects.get(db, s).key, text) for s in scopes])
        derived = reach.derived_from(db, going.nodes)
        tombstones.add(db, going.memories + going.episodes + derived)
        for memory in (memories.require(db, ref) for ref in going.memories + derived):
            is_a_named_finding = memory.origin == "finding" and memory.ref in going.memories
            if is_a_named_finding or (memory.is_refused and memory.ref in derived):
                _refuse(db, memory)
        _erase_derived(db, derived, going.project, author)
        for ref in going.memories:
            if memories.by_ref(db, ref):  # else it has just gone as a derived one
                erase_memory(db, ref, author)
        _erase_episodes(db, going)
        links.remove_touching(db, going.nodes)
        _erase_echoes(db, texts, going.project)
        greetings.drop(db, None)
        projects.mark_stale(db, None)
        state.put(db, "tallies", "")
        state.put(db, "has_traces", "1")


def _erase_derived(db: Store, refs: list[str], project: int | None, author: str) -> None:
    """Erase these memories, and all findings' earlier versions, which may quote anything."""
    for ref in refs:
        erase_memory(db, ref, author)
    scopes = [project] if project else []
    for finding in memories.find(db, *scopes, origins=["finding"]):
        versions.delete_earlier(db, finding)


def erase_memory(db: Store, ref: str, author: str) -> None:
    memory = memories.require(db, ref)
    rivals = links.either_way(db, ref, "contradicts")
    linked = [link.source for link in links.touching(db, ref) if link.source != ref]
    links.remove_touching(db, [ref])
    memories.delete(db, ref)
    timeline.settle(db, rivals, author)
    events.add(db, memory.project_id, "memory.purged", author, ref)
    for other in linked:  # its note names the file of this one
        events.add(db, memories.require(db, other).project_id, "memory.unlinked", author, other)


def _erase_episodes(db: Store, going: Selection) -> None:
    tombstones.add_commits(db, going.episodes)
    for session_id in (changed := episodes.delete(db, going.episodes)):
        sessions.relabel(db, session_id, title="")  # it was made from all of the conversation
    index.refresh(db, *changed)
    for name in going.sessions:
        named = sessions.find(db, going.project, name=name)
        sessions.delete_if_empty(db, [session.id for session in named])
        hidden_values.drop_secrets(db, name)
        injections.delete_session(db, going.project, name)


def _erase_echoes(db: Store, texts: list[str], project: int | None) -> None:
    """Empty the posted events and the titles that hold any of the texts."""
    for event in events.posted(db, project):
        if reach.holding(texts, [("", event.text)]):
            events.reword(db, event, event.type, event.author, "")
    for session in sessions.find(db, project):
        titles = {"title": session.title, "custom_title": session.custom_title}
        if holders := reach.holding(texts, titles.items()):
            sessions.relabel(db, session.id, summary=None, **dict.fromkeys(holders, ""))


def _refuse(db: Store, memory: Memory) -> None:
    """Keep the agents from making a memory again: a finding by its key, a rule by its prompts."""
    if memory.kind == "insight" and memory.key:
        tombstones.add(db, [tombstones.scoped(projects.get(db, memory.project_id).key, memory.key)])
    else:
        tombstones.add(db, [f"rule:{ref}" for ref in links.targets(db, memory.ref, "cites")])


def is_refused_finding(db: Store, project: int, key: str) -> bool:
    return tombstones.has(db, tombstones.scoped(projects.get(db, project).key, key))


def has_refused_rule(db: Store, episode: str) -> bool:
    return tombstones.has(db, f"rule:{episode}")


def prune(db: Store, project_ids: list[int], since: str) -> None:
    """Delete what is past the retention setting. Intake refuses as much, so none of it returns."""
    with db.writing():
        going = episodes.expired(db, project_ids, since)
        state.put(db, "pruned", max(since, state.get(db, "pruned")))
        links.remove_touching(db, going)
        ended = memories.find(db, *project_ids, states=("stale", "retired", "superseded"))
        spent = [m for m in ended if m.is_derived and not (m.is_protected or m.is_refused)]
        refs = [memory.ref for memory in spent if not links.targets(db, memory.ref, "cites")]
        _erase_derived(db, refs, None, "consolidate")
        changed = episodes.delete(db, going)
        index.refresh(db, *changed)
        sessions.delete_if_empty(db, list(changed))
    store.compact(db)
