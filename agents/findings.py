"""Keeping an agent's insights equal to what it finds. Each is keyed, so a rerun changes nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from sqlite3 import Row

from hitherto.agents.changes import Change
from hitherto.memories import drafts, refusals
from hitherto.model import Draft, Link, Linking, Standing, Write, checksum, memory_ref
from hitherto.store import links, memories
from hitherto.store.db import Store

CITED = 20  # of a finding's episodes, the last


@dataclass(frozen=True)
class Finding:
    tag: str  # its sort, such as "pitfall"
    identity: str  # what makes it the same finding tomorrow
    text: str
    evidence: tuple[str, ...]  # episodes' refs, oldest first, but those that it quotes last
    about: tuple[str, ...] = ()  # the refs of memories that it reports on
    importance: float = 0.4
    is_outcome: bool = False  # of those memories


def importance_of(sessions: int) -> float:
    """For something that went wrong in that many."""
    return round(min(0.4 + 0.05 * sessions, 0.8), 2)


def reconcile(db: Store, agent: str, project: int, found: Iterable[Finding]) -> Iterator[Change]:
    sql = f"""
        SELECT *, {memories.IS_PROTECTED} OR author != ?1 AS is_protected FROM shown_memories m
        WHERE project_id = ?2 AND key GLOB 'found:' || ?1 || ':*'
    """
    known = {row["key"]: row for row in db.execute(sql, (agent, project))}
    wanted = {_key(agent, finding): finding for finding in found}
    for key, finding in wanted.items():
        row = known.get(key)
        is_users = row and (row["is_protected"] or row["state"] in ("retired", "superseded"))
        if is_users or refusals.has_finding(db, project, key):
            continue
        if not (row and _is_recorded(db, row, finding)):
            action = "revise" if row and row["state"] == "active" else "find"
            yield Change(action, finding.text, project, _writes(db, agent, project, finding, row))
    for key, row in known.items():
        if key not in wanted and row["state"] == "active" and not row["is_protected"]:
            text = f"No longer holds: {row['text']}"
            yield Change("withdraw", text, project, (Standing(row["ref"], "stale", agent),))


def _key(agent: str, finding: Finding) -> str:
    return f"found:{agent}:{checksum(finding.identity)[:12]}"


def _cites(finding: Finding) -> tuple[str, ...]:
    last_first = list(dict.fromkeys(reversed(finding.evidence)))
    return (*reversed(last_first[:CITED]), *finding.about)


def _is_recorded(db: Store, row: Row, finding: Finding) -> bool:
    is_same = row["state"] == "active" and row["text"] == drafts.text(finding.text)
    return is_same and set(links.targets(db, row["ref"], "cites")) == set(_cites(finding))


def _writes(
    db: Store, agent: str, project: int, finding: Finding, row: Row | None
) -> tuple[Write, ...]:
    ref, cites = row["ref"] if row else memory_ref(), _cites(finding)
    draft = Draft(
        finding.text,
        project,
        agent,
        ref,
        key=_key(agent, finding),
        kind="insight",
        tags=(finding.tag,),
        importance=finding.importance,
        cites=cites,
    )
    dropped = [target for target in links.targets(db, ref, "cites") if target not in cites]
    return (
        *([Standing(ref, "", agent)] if row and row["standing"] else []),
        draft,
        *(Linking(Link(ref, "cites", target), agent, remove=True) for target in dropped),
        *(Linking(Link(m, "led_to", ref), agent) for m in finding.about if finding.is_outcome),
    )
