"""Hints through the installed hooks, on labelled questions and on prompts that should get none.

Usage: .venv/bin/python benchmarks/hints.py
"""

import re
from pathlib import Path

import labels
from common import hitherto, hook, scratch_home

from hitherto.api.import_ import import_history
from hitherto.api.read import read


def labelled(home: Path) -> None:
    histories, questions = labels.coding()
    for project, history in histories.items():
        (home / project).mkdir()
        import_history(history, project=home / project)

    def hint(project: str, prompt: str) -> str:
        fields = {"session_id": project + prompt, "cwd": str(home / project), "prompt": prompt}
        return hook(home, "UserPromptSubmit", **fields)[1]

    helped = 0
    for question in questions:
        refs = re.findall(r"\[(e[0-9a-f]{12})\]", hint(question.project, question.text))
        helped += any(read(ref).record.record_id in question.evidence for ref in refs)
    print(f"questions with evidence in the hint: {helped} of {len(questions)}")
    quiet = [bool(hint(row["project"], row["prompt"])) for row in labels.rows("quiet.jsonl")]
    print(f"quiet prompts that got a hint: {sum(quiet)} of {len(quiet)}")
    foreign = [bool(hint(next(p for p in histories if p != q.project), q.text)) for q in questions]
    print(f"the other project's questions that got a hint: {sum(foreign)} of {len(foreign)}")


if __name__ == "__main__":
    with scratch_home() as scratch:
        hitherto("install", "--yes", "--no-cron")
        labelled(scratch)
