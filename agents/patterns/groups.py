"""Memories that are tied by the same file or name."""

from collections import defaultdict
from collections.abc import Iterator

from hitherto.agents import history
from hitherto.agents.findings import Finding
from hitherto.store import memories, projects
from hitherto.store.db import Store

FEWEST, MOST = 3, 20  # a name that more memories share, such as the product's own, ties none


def find(db: Store, project: int) -> Iterator[Finding]:
    """The text names them by ref: quoted, one could outlive its own reversal."""
    sql = f"""
        SELECT target, ref FROM memories JOIN links ON source = ref AND relation = 'about'
        WHERE project_id = ? AND {memories.IS_CURRENT} AND kind NOT IN ('insight', 'artifact')
            AND target != 'name:' || lower(?) ORDER BY target, id
    """
    members: dict[str, list[str]] = defaultdict(list)
    for subject, ref in db.execute(sql, (project, projects.name(db, project))):
        members[subject].append(ref)
    subjects: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for subject, refs in members.items():
        if FEWEST <= len(refs) <= MOST:
            subjects[tuple(refs)].append(subject.partition(":")[2])
    for group, names in subjects.items():
        text = f"{len(group)} memories are about {' and '.join(names[:3])}: {', '.join(group)}"
        evidence = tuple(ref for member in group for ref in history.evidence_of(db, member))
        yield Finding("group", names[0], text, evidence, about=group, importance=0.2)
