"""Hints through the installed hooks: on labelled prompts, and on the corpus replayed in order.

Usage: .venv/bin/python benchmarks/hints.py [--show]    (--show prints the replay's hints)
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import labels
from common import CORPUS, hitherto, hook, records, scratch_home

from hitherto.api.import_ import import_history
from hitherto.api.read import read
from hitherto.clients.claude import prompts

SHOW = "--show" in sys.argv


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


def replay(home: Path, project: Path, counts: Counter) -> None:
    """Each hook sees the earlier sessions, and its own as far as the last prompt."""
    folder, growing = home / f"replay-{project.name}", home / "growing.jsonl"
    folder.mkdir()
    sessions = sorted(map(records, project.glob("*.jsonl")), key=_start)
    for session in sessions:
        commands: dict[str, str] = {}
        for position, record in enumerate(session):
            for event, fields in _events(record, commands):
                if event == "UserPromptSubmit" and position:
                    _import(session[:position], growing, folder)
                ids = {"session_id": record["sessionId"], "cwd": str(folder)}
                context = hook(home, event, **ids, **fields)[1]
                counts.update([event, *[f"{event} spoke"] * bool(context)])
                if SHOW and context:
                    print(f"\n## {project.name}: {str(fields)[:300]}\n{context}")
        _import(session, growing, folder)


def _start(session: list[dict]) -> str:
    return min(record["timestamp"] for record in session if "timestamp" in record)


def _import(session: list[dict], path: Path, folder: Path) -> None:
    if any("sessionId" in record for record in session):
        path.write_text("".join(json.dumps(record) + "\n" for record in session))
        import_history(path, project=folder)


def _events(record: dict, commands: dict[str, str]) -> list[tuple[str, dict]]:
    """The hint hooks that the client would have fired for a record."""
    content = record["message"]["content"] if record["type"] in ("user", "assistant") else []
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    is_typed = record["type"] == "user" and not any(
        record.get(flag) for flag in ("isMeta", "isSidechain", "isCompactSummary")
    )
    found = []
    for block in blocks:
        if block["type"] == "tool_use" and block["name"] == "Bash":
            commands[block["id"]] = block["input"]["command"]
        elif block["type"] == "text" and is_typed and (typed := prompts.read(block["text"])):
            found.append(("UserPromptSubmit", {"prompt": typed.text}))
        elif block.get("is_error") and block["tool_use_id"] in commands:
            call = {"tool_name": "Bash", "tool_input": {"command": commands[block["tool_use_id"]]}}
            if not str(block["content"]).startswith(("The user doesn't", "<tool_use_error>")):
                found.append(("PostToolUseFailure", call | {"error": str(block["content"])}))
    return found


if __name__ == "__main__":
    with scratch_home() as scratch:
        hitherto("install", "--yes", "--no-cron")
        labelled(scratch)
    with scratch_home() as scratch:
        hitherto("install", "--yes", "--no-cron")
        totals: Counter = Counter()
        for transcripts in sorted((CORPUS / "claude-transcripts").iterdir()):
            replay(scratch, transcripts, totals)
        for name in ("UserPromptSubmit", "PostToolUseFailure"):
            print(f"replayed {name}: a hint on {totals[f'{name} spoke']} of {totals[name]}")
