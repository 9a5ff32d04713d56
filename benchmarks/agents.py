"""The agents on the corpus: their candidates against the labels, and their cost as history grows.

Usage: .venv/bin/python benchmarks/agents.py [--show]
"""

import sys
from pathlib import Path

from common import CORPUS, hitherto, scratch_home
from importing import copies, run
from labels import rows

LASTING = ("preference", "decision")


def import_projects(home: Path, folders: list[Path]) -> None:
    for folder in folders:
        (home / folder.name).mkdir(exist_ok=True)
        hitherto("import", folder, "--project", home / folder.name)


def quality(home: Path, show: bool) -> None:
    import_projects(home, sorted(CORPUS.glob("claude-transcripts/*")))
    changes = hitherto("improve")["changes"]
    for change in changes if show else ():
        print(f"{change['project']}, {change['action']}: {change['text']}")
    labels = {row["uuid"]: row["label"] for row in rows("prompts.jsonl")}
    cited = set()
    for project in {row["project"] for row in rows("prompts.jsonl")}:
        listed = hitherto("list", "--state", "all", "--limit", 100, "--project", home / project)
        rules = [memory for memory in listed["memories"] if memory["kind"] != "insight"]
        cited |= {cite["record_id"] for memory in rules for cite in memory["cites"]}
    picked = cited & labels.keys()
    wanted = {uuid for uuid, label in labels.items() if label in LASTING}
    print(f"Candidates: precision {len(picked & wanted)} of {len(picked)} prompts, ", end="")
    print(f"recall {len(picked & wanted)} of {len(wanted)}")
    print(f"Changes: {len(changes)}, and {len(hitherto('improve')['changes'])} in a second run")


def cost(home: Path, count: int) -> tuple[float, float]:
    """Each copy adds to the same projects, which is where a quadratic step would show."""
    import_projects(home, sorted(copies(home / "transcripts", count).glob("*/*")))
    return run(sys.executable, "-m", "hitherto", "improve")


if __name__ == "__main__":
    with scratch_home() as scratch:
        quality(scratch, "--show" in sys.argv)
    costs = []
    for times in (1, 10):
        with scratch_home() as scratch:
            costs.append(cost(scratch, times))
    (once, small), (tenfold, large) = costs
    print(f"Ten times the history: {tenfold / once:.1f}x the time, {large:.0f} MB from {small:.0f}")
