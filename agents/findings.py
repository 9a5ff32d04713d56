"""Keeping an agent's insights equal to what it finds. Each is keyed, so a rerun changes nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from hitherto.agents.changes import Change
from hitherto.memories import drafts, purge
from hitherto.model import memory_ref
from hitherto.redact import redact_all
from hitherto.store import Store, links, memories
from hitherto.store.memories import Memory
from hitherto.writes import Draft, Link, Linking, Ruling, Write

CITED = 20  # of a finding's episodes, the last


@dataclass(frozen=True)
class Finding:
    tag: str  # its sort, such as "pitfall"
    identity: str  # what makes it the same finding tomorrow
    text: str
    evidence: tuple[str, ...]  # episodes' refs, oldest first, but those that it quotes last
    about: tuple[str, ...] = ()  # the refs of memories whose outcome it is
    importance: float = 0.4
    detail: dict[str, list[str]] = field(default_factory=dict)


def importance_of(sessions: int) -> float:
    """The importance of a failure that happened in that many sessions."""
    return round(min(0.4 + 0.05 * sessions, 0.8), 2)


def reconcile(db: Store, agent: str, project: int, found: Iterable[Finding]) -> Iterator[Change]:
    """The changes that make an agent's stored insights equal to what it has found."""
    stored = memories.find(db, project, origins=["finding"])
    known = {row.key: row for row in stored if row.key and row.key.startswith(f"found:{agent}:")}
    wanted = {memories.finding_key(agent, finding.identity): finding for finding in found}
    for key, finding in wanted.items():
        row = known.get(key)
        is_users = row and (_is_edited(row, agent) or row.state in ("retired", "superseded"))
        if is_users or purge.is_refused_finding(db, project, key):
            continue
        if not (row and _is_recorded(db, row, finding)):
            action = "revise" if row and row.state == "active" else "find"
            yield Change(action, finding.text, project, _writes(db, agent, project, finding, row))
    for key, row in known.items():
        if key not in wanted and row.state == "active" and not _is_edited(row, agent):
            text = f"No longer holds: {row.text}"
            yield Change("withdraw", text, project, (Ruling(row.ref, "stale", agent),))


def _is_edited(finding: Memory, agent: str) -> bool:
    return finding.is_protected or finding.author != agent


def _cites(finding: Finding) -> tuple[str, ...]:
    last_first = list(dict.fromkeys(reversed(finding.evidence)))
    return (*reversed(last_first[:CITED]), *finding.about)


def _is_recorded(db: Store, row: Memory, finding: Finding) -> bool:
    as_stored = drafts.text(finding.text), redact_all(finding.detail)
    is_same = row.state == "active" and (row.text, row.detail) == as_stored
    return is_same and set(links.targets(db, row.ref, "cites")) == set(_cites(finding))


def _writes(
    db: Store, agent: str, project: int, finding: Finding, row: Memory | None
) -> tuple[Write, ...]:
    ref, cites = row.ref if row else memory_ref(), _cites(finding)
    draft = Draft(
        finding.text,
        project,
        agent,
        ref,
        key=memories.finding_key(agent, finding.identity),
        kind="insight",
        tags=(finding.tag,),
        importance=finding.importance,
        cites=cites,
        origin="finding",
        detail=finding.detail,
    )
    dropped = [target for target in links.targets(db, ref, "cites") if target not in cites]
    return (
        *([Ruling(ref, "", agent)] if row and row.standing else []),
        draft,
        *(Linking(Link(ref, "cites", target), agent, remove=True) for target in dropped),
        *(Linking(Link(m, "led_to", ref), agent) for m in finding.about),
    )


def has_stopped(went_well: list[bool], at_least: int = 1) -> bool:
    """Whether a failure is over. ``went_well`` has each session that tried it, in order.

    What fails every time is over with one success. What fails now and then, such as a formatter's
    check, is over only after a longer run of successes than it ever had between two failures.
    """
    runs = [len(list(run)) for is_good, run in groupby(went_well) if is_good]
    between = runs[1:-1] if went_well[0] else runs[:-1]
    return went_well[-1] and runs[-1] >= max(at_least, max(between, default=0) + 1)
