"""The labelled questions, and the histories that they are about."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from common import CORPUS


@dataclass(frozen=True)
class Question:
    project: str
    text: str
    evidence: frozenset[str]  # record ids
    kind: str


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (CORPUS / "labels" / name).read_text().splitlines()]


def coding() -> tuple[dict[str, Path], list[Question]]:
    questions = [
        Question(row["project"], row["question"], frozenset(row["evidence"]), row["kind"])
        for row in rows("questions.jsonl")
    ]
    return {q.project: CORPUS / "claude-transcripts" / q.project for q in questions}, questions


def locomo(scratch: Path) -> tuple[dict[str, Path], list[Question]]:
    """Each conversation as plain JSON Lines. Category 5 has no answer to find, and is left out."""
    histories, questions = {}, []
    for sample in json.loads((CORPUS / "locomo" / "locomo-dev.json").read_text()):
        name = sample["sample_id"]
        histories[name] = scratch / f"{name}.jsonl"
        histories[name].write_text("\n".join(map(json.dumps, _turns(sample["conversation"]))))
        for asked in sample["qa"]:
            evidence = frozenset(re.findall(r"D\d+:\d+", " ".join(asked["evidence"])))
            if asked["category"] != 5 and evidence:
                questions.append(
                    Question(name, asked["question"], evidence, str(asked["category"]))
                )
    return histories, questions


def _turns(conversation: dict) -> list[dict]:
    found = []
    for session in filter(re.compile(r"session_\d+").fullmatch, conversation):
        start = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
        for number, turn in enumerate(conversation[session]):
            found.append(
                {
                    "id": turn["dia_id"],
                    "session": session,
                    "time": (start.replace(tzinfo=UTC) + timedelta(seconds=number)).isoformat(),
                    "actor": turn["speaker"],
                    "text": f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
                }
            )
    return found
