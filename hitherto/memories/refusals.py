"""What the agents must not make again, although its memory has been erased."""

from hitherto.store import links, memories, projects, tombstones
from hitherto.store.db import Store


def keep(db: Store, ref: str) -> None:
    """A finding is known by its key, and an overheard rule by the prompts that said it."""
    memory = memories.require(db, ref)
    if memory["kind"] == "insight" and memory["key"]:
        tombstones.add(db, [_finding(db, memory["project_id"], memory["key"])])
    else:
        tombstones.add(db, [_rule(episode) for episode in links.targets(db, ref, "cites")])


def has_finding(db: Store, project: int, key: str) -> bool:
    return tombstones.has(db, _finding(db, project, key))


def has_rule_of(db: Store, episode: str) -> bool:
    return tombstones.has(db, _rule(episode))


def _finding(db: Store, project: int, key: str) -> str:
    return tombstones.scoped(projects.key(db, project), key)


def _rule(episode: str) -> str:
    return f"rule:{episode}"
