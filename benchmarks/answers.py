"""What `recall --answer` says to questions about a real history, for a model to judge.

HISTORY is a folder of corpus/histories. QUESTIONS is JSON Lines with `question`, `answer` (empty
if there is none) and, where the fact changed, `old`. For those, recall's hits are printed too.

Usage: .venv/bin/python benchmarks/answers.py HISTORY QUESTIONS
"""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

from common import CORPUS, hitherto, scratch_home

from hitherto import recall

RUBRIC = """\
Each item below has a question about a software project's past, the key, and the passage that a
memory tool quoted as its answer. Give each item a verdict:
- right: a reader of the passage learns the gist of the key. Extra text does no harm.
- wrong: it is beside the point, lacks the fact that was asked for, or gives what no longer holds.
  Where the key is "none", any passage is wrong.
- silent: nothing was quoted.
Where the fact changed, the tool's search hits follow, best first. Find the first hit that tells
either state of the fact, and say which: latest, old, or neither if no hit tells either.
"""


def build(home: Path, history: Path) -> Path:
    """Import its transcripts and its git log into one project, and return that folder."""
    project, transcripts = home / "project", home / "transcripts"
    with tarfile.open(history / "sessions.tar.xz") as archive:
        archive.extractall(transcripts, filter="data")
    log = history / "commits.jsonl"
    subprocess.check_call([sys.executable, CORPUS.parent / "tools/gitlog.py", log, project])
    hitherto("import", transcripts, "--yes", "--project", project)
    hitherto("import", "--from", "git", "--yes", "--project", project)
    return project


def show(number: int, asked: dict, project: Path) -> None:
    hits = recall(asked["question"], project=project, answer=True, limit=10)
    print(f"\n## {number}. {asked['question']}\nKey: {asked['answer'] or 'none'}")
    print(f"Passage: {hits.answer.text if hits.answer else '(nothing)'}")
    if asked.get("old"):
        print(f"What held before: {asked['old']}")
        print(*(f"- {hit.time[:10]} {hit.text}" for hit in hits), sep="\n")


if __name__ == "__main__":
    lines = Path(sys.argv[2]).read_text().splitlines()
    with scratch_home() as scratch:
        folder = build(scratch, CORPUS / "histories" / Path(sys.argv[1]).name)
        print(RUBRIC)
        for position, line in enumerate(lines, 1):
            show(position, json.loads(line), folder)
