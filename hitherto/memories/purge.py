"""Erasing from the store, so that no byte is left and no rescan brings it back."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace

from hitherto import clock
from hitherto.english import terms
from hitherto.memories import forgetting, refusals, timeline
from hitherto.memories.forgetting import Selection
from hitherto.memories.write import write
from hitherto.model import Standing
from hitherto.search import index
from hitherto.store import episodes, events, links, memories, meta, projects, tombstones
from hitherto.store.db import Store

SOURCE_SHARE = 0.6  # of a memory's words; an episode of its session with as many is its source
DISTINCTIVE = 3  # words, not counting stop words
_UNUSUAL_WORD = re.compile(r"[\w-]{14}|\b(?=\w{0,40}\d)\w{6}")
_EPISODES = "SELECT ref, path || ' ' || text || ' ' || output FROM episodes"
_IS_INSIDE = "project_id IS ifnull(?, project_id)"
_VERSIONS = "SELECT ref, text FROM versions JOIN memories m ON m.id = memory_id"


def widen(db: Store, named: Selection, time: str = clock.NEVER) -> Selection:
    """What was named, with its project's episodes that hold its text and memories that quote it.

    ``time`` is that of a purge on another machine. What was remembered after it is new, and stays.
    """
    texts = _distinctive_texts(db, named)
    sources = [ref for memory in named.memories for ref in _sources(db, memory)]
    rows = db.execute(f"{_EPISODES} WHERE id >> 32 = ifnull(?, id >> 32)", (named.project,))
    holders = _distinct(named.episodes, sources, _holding(texts, rows))
    twins = _twins(db, named, texts, time)
    found = replace(named, memories=_distinct(named.memories, twins), episodes=holders)
    unsupported = set(forgetting.unsupported(db, found)) - set(_derived(db, found.nodes))
    quoting = [
        ref
        for ref in sorted(unsupported)
        if named.project in (None, memories.require(db, ref)["project_id"])
        and not set(_sources(db, ref)).isdisjoint(holders)
    ]
    return widen(db, replace(found, memories=found.memories + quoting), time) if quoting else found


def still_holding(db: Store, going: Selection) -> list[str]:
    """What holds the text and stays, because it may well be about something else."""
    texts = _texts(db, going)
    holders = _holding(texts, db.execute(_VERSIONS)) + _holding(texts, db.execute(_EPISODES))
    left = _distinct(holders, forgetting.unsupported(db, going))
    gone = {*going.nodes, *_derived(db, going.nodes)}
    return [ref for ref in left if ref not in gone]


def erase(db: Store, going: Selection, author: str, time: str) -> None:
    with db.writing():
        texts = _distinctive_texts(db, going)
        for ref in forgetting.unsupported(db, going):
            write(db, Standing(ref, "stale", author))
        scopes = {memories.require(db, ref)["project_id"] for ref in going.memories} - {None}
        # However fast the clocks were that wrote them, they are from before the purge.
        time = max([time, *(memories.require(db, ref)["reached"] for ref in going.memories)])
        for text in texts:
            tombstones.add_statement(db, text, going.project, time)
            tombstones.add(db, [tombstones.scoped(projects.key(db, s), text) for s in scopes])
        derived = _derived(db, going.nodes)
        tombstones.add(db, going.memories + going.episodes + derived)
        for ref in _refused(db, going.memories, derived):
            refusals.keep(db, ref)
        erase_derived(db, derived, going.project, author)
        for ref in filter(lambda ref: memories.by_ref(db, ref), going.memories):
            _erase_memory(db, ref, author)
        _erase_episodes(db, going)
        for node in going.nodes:
            db.execute("DELETE FROM links WHERE source = ? OR target = ?", (node, node))
        _erase_echoes(db, texts, going.project)
        db.execute("DELETE FROM greetings")
        projects.mark_stale(db, None)
        meta.put(db, "tallies", "")
        meta.put(db, meta.HAS_TRACES, "1")


def _derived(db: Store, going: list[str]) -> list[str]:
    """What the agents made of what goes, and may quote. What still holds will be found again."""
    sql = f"""
        SELECT DISTINCT ref FROM links JOIN memories ON ref = source
        WHERE {memories.IS_DERIVED} AND target IN (SELECT value FROM json_each(?))
    """
    return db.column(sql, json.dumps(going))


def erase_derived(db: Store, refs: list[str], project: int | None, author: str) -> None:
    """With all findings' earlier versions, which may quote what they have since stopped citing."""
    for ref in refs:
        _erase_memory(db, ref, author)
    sql = f"""
        DELETE FROM versions WHERE id IN (
            SELECT v.id FROM versions v JOIN memories m ON m.id = memory_id
            WHERE {memories.IS_FINDING} AND v.version != m.version AND {_IS_INSIDE}
        )
    """
    db.execute(sql, (project,))


def _refused(db: Store, named: list[str], derived: list[str]) -> list[str]:
    """The findings that were named, and what was refused before and now goes with its evidence."""
    sql = f"""
        SELECT ref FROM memories
        WHERE {memories.IS_FINDING} AND ref IN (SELECT value FROM json_each(?))
            OR {memories.IS_REFUSED} AND ref IN (SELECT value FROM json_each(?))
    """
    return db.column(sql, json.dumps(named), json.dumps(derived))


def _texts(db: Store, going: Selection) -> list[str]:
    sql = "SELECT text FROM versions JOIN memories m ON m.id = memory_id WHERE ref = ?"
    found = [text for ref in going.memories for text in db.column(sql, ref)]
    found += [text.partition("\n")[0] for text in found]  # the rule, without its reasons
    if len(going.nodes) == len(going.episodes) == 1:
        found += db.column(
            "SELECT text FROM episodes WHERE ref = ? AND kind != 'call'", *going.episodes
        )
    return _distinct(found)


def _distinctive_texts(db: Store, going: Selection) -> list[str]:
    """Those that would hardly be said twice by chance, as "done" or "use Redis" would."""
    return [
        text
        for text in _texts(db, going)
        if len(terms.query_words(text)) >= DISTINCTIVE or _UNUSUAL_WORD.search(text)
    ]


def _twins(db: Store, named: Selection, texts: list[str], time: str) -> list[str]:
    """The memories of its scope that say just the same, and those that were merged into it."""
    said = set(map(tombstones.phrase, texts))
    sql = "SELECT ref, text FROM shown_memories WHERE recorded <= ? AND project_id IS ?"
    rows = db.execute(sql, (time, named.project)) if said else ()
    same = [ref for ref, text in rows if tombstones.phrase(text) in said]
    return same + [ref for kept in named.memories for ref in links.sources(db, "repeats", kept)]


def _sources(db: Store, ref: str) -> list[str]:
    """The episodes of a memory's sessions that say it, if in other words."""
    memory = memories.require(db, ref)
    wanted = set(terms.query_words(memory["text"])) if memory["kind"] != "insight" else set()
    overheard = links.targets(db, ref, "cites") if memory["confidence"] < 1 else []
    sql = """
        SELECT ref, text FROM episodes WHERE session_id IN (
            SELECT session_id FROM links JOIN episodes ON ref = target WHERE source = :ref
            UNION SELECT id FROM links JOIN sessions ON name = substr(target, 9) WHERE source = :ref
        )
    """
    sql += " AND id >> 32 = ifnull(:project, id >> 32)"
    return [
        episode
        for episode, text in db.execute(sql, {"ref": ref, "project": memory["project_id"]})
        if episode in overheard
        or (wanted and len(wanted & set(terms.all_words(text))) >= SOURCE_SHARE * len(wanted))
    ]


def _holding(texts: list[str], rows: Iterable[tuple[str, str]]) -> list[str]:
    """The names of the rows that hold any of the texts, whatever their case and punctuation."""
    needles = [
        (tombstones.phrase(t), max(tombstones.words(t), key=len))
        for t in texts
        if tombstones.phrase(t).strip()
    ]
    return [
        name
        for name, text in (rows if needles else ())
        if any(word in text.casefold() and _is_in(needle, text) for needle, word in needles)
    ]


def _is_in(needle: str, text: str) -> bool:
    """At word boundaries, except in scripts that have none."""
    return (needle if needle.isascii() else needle.strip()) in tombstones.phrase(text)


def _distinct(*lists: list[str]) -> list[str]:
    return list(dict.fromkeys(ref for refs in lists for ref in refs))


def _erase_memory(db: Store, ref: str, author: str) -> None:
    memory = memories.require(db, ref)
    rivals = links.either_way(db, ref, "contradicts")
    linked = [link.source for link in links.touching(db, ref) if link.source != ref]
    db.execute("DELETE FROM links WHERE source = ? OR target = ?", (ref, ref))
    db.execute("DELETE FROM memories WHERE ref = ?", (ref,))
    timeline.settle(db, rivals, author)
    events.add(db, memory["project_id"], "memory.purged", author, ref)
    for other in linked:  # its note names the file of this one
        events.add(db, memories.require(db, other)["project_id"], "memory.unlinked", author, other)


def _erase_episodes(db: Store, going: Selection) -> None:
    sql = "DELETE FROM episodes WHERE ref = ? RETURNING session_id"
    for session_id in {db.number(sql, ref) for ref in going.episodes}:
        index.refresh(db, session_id)  # each turn's row also holds its neighbours' words
        episodes.mark_changed(db, session_id)
        # A title was written from the whole conversation, so it may say the same.
        db.execute("UPDATE sessions SET title = '' WHERE id = ?", (session_id,))
    sql = "DELETE FROM sessions WHERE name = ? AND project_id = ?"
    db.executemany(sql, [(name, going.project) for name in going.sessions])
    for name in going.sessions:
        tombstones.drop_secrets(db, name)


def _erase_echoes(db: Store, texts: list[str], project: int | None) -> None:
    for table, column in (("events", "text"), ("sessions", "title"), ("sessions", "custom_title")):
        sql = f"SELECT id, {column} FROM {table} WHERE {column} != '' AND {_IS_INSIDE}"
        rows = db.execute(sql, (project,))
        for number in _holding(texts, rows):
            db.execute(f"UPDATE {table} SET {column} = '' WHERE id = ?", (number,))
            if table == "sessions":
                episodes.mark_changed(db, int(number))
