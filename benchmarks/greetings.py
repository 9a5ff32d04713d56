"""The learnt lines that a history's greetings held, with only the past in the store and in git.

The agents run before every fourth session. Each line is printed once, as it last stood, with its
evidence, for a model to label.

Usage: .venv/bin/python benchmarks/greetings.py HISTORY    (a folder of corpus/histories)
"""

import os
import sys
import tarfile
from pathlib import Path

from common import CORPUS, scratch_home
from replay import Past, happenings

from hitherto import clock, improve
from hitherto.store import db as store
from hitherto.store import episodes, projects
from hitherto.views import greeting

EVERY = 4
RUBRIC = """\
A memory tool puts a few lines that it has learnt from a project's earlier sessions in front of a
coding agent when a new session starts. Each item below is one such line, with the day on which it
was last shown and some of the records that it rests on. Label each as the project's owner would:
- keep: it is true to its records, and you would want the agent to know it in a new session.
- drop: it is false, misleading, unclear, or of no use beyond the task that it came from.
"""


def learnt(past: Past, time: str) -> dict[str, str]:
    """By ref, the greeting's lines that are memories, each with its evidence."""
    os.environ["HITHERTO_NOW"] = time
    past.advance(time)
    improve("all")
    found = {}
    with store.connect() as db:
        project = max(projects.every(db), key=lambda one: one.folder == str(past.repository))
        for offer in greeting.render(db, project.id, "").offers:
            if offer.ref.startswith("m"):
                cited = episodes.cited_by(db, offer.ref)[-4:]
                said = [
                    f"  {e.time[:10]} {e.kind}: {e.text[:400]!r} {e.output[-200:]!r}" for e in cited
                ]
                found[offer.ref] = "\n".join([f"SHOWN {time[:10]}: {offer.text}", *said])
    return found


if __name__ == "__main__":
    history = CORPUS / "histories" / Path(sys.argv[1]).name
    with scratch_home() as scratch:
        with tarfile.open(history / "sessions.tar.xz") as archive:
            archive.extractall(scratch / "whole", filter="data")
        in_order = [episode for episode, _ in happenings(scratch / "whole")]
        starts = sorted({episode.session: episode.time for episode in in_order[::-1]}.values())
        so_far = Past(scratch, scratch / "whole", history / "commits.jsonl")
        lines: dict[str, str] = {}
        for moment in [*starts[EVERY::EVERY], clock.shift(in_order[-1].time, days=1)]:
            lines |= learnt(so_far, moment)
    print(RUBRIC)
    for number, line in enumerate(lines.values(), 1):
        print(f"===== {number}\n{line}\n")
