"""Recall on the labelled questions, through the public interface, beside plain FTS5.

Usage: .venv/bin/python benchmarks/recall.py [--semantic | --mem0]
"""

import json
import re
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import labels
from common import hitherto, records, scratch_home
from labels import Question

from hitherto import recall

Search = Callable[[Question], list[str]]


def plain_fts5(histories: dict[str, Path]) -> Search:
    """One table for each project, with all text, tool input and output, ranked by bm25."""
    tables = {}
    for project, history in histories.items():
        db = tables[project] = sqlite3.connect(":memory:")
        db.execute("CREATE VIRTUAL TABLE t USING fts5 (id UNINDEXED, text)")
        files = sorted(history.glob("*.jsonl")) or [history]
        rows = (_as_row(record) for file in files for record in records(file))
        db.executemany("INSERT INTO t VALUES (?, ?)", filter(None, rows))

    def search(question: Question) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question.text))
        sql = "SELECT id FROM t WHERE t MATCH ? ORDER BY rank LIMIT 10"
        return [row[0] for row in tables[question.project].execute(sql, (match,))]

    return search


def _as_row(record: dict) -> tuple[str, str] | None:
    if "actor" in record:
        return record["id"], record["text"]
    if record["type"] not in ("user", "assistant"):
        return None
    content = record["message"]["content"]
    blocks = [{"text": content}] if isinstance(content, str) else content
    parts = (block.get("text") or block.get("input") or block.get("content") for block in blocks)
    texts = (part if isinstance(part, str) else json.dumps(part) for part in parts if part)
    return record["uuid"], " ".join(texts).replace("\\n", " ")


def ours(home: Path, histories: dict[str, Path]) -> Search:
    for project, history in histories.items():
        (home / project).mkdir()
        hitherto("import", history, "--project", home / project)

    def search(question: Question) -> list[str]:
        hits = recall(question.text, project=home / question.project, limit=10)
        return [hit.record_id for hit in hits]

    return search


def mem0_alone(home: Path, histories: dict[str, Path], questions: list[Question]) -> Search:
    """The library with our embedding model and no language model, given every stored episode."""
    from hitherto import config
    from hitherto.api import access
    from hitherto.mirrors.mem0 import library, mirror
    from hitherto.search import candidates
    from hitherto.store import episodes

    with access.connected() as db, mirror.opened(db, config.load()) as backend:
        assert isinstance(backend, library.Library)
        for project in histories:
            backend.filters = {"user_id": project}
            for episode in episodes.of_project(db, access.project_id(db, home / project)):
                text = f"{episode.actor}: {candidates.text_of(db, episode.id)}"
                backend.add(text, {"record": episode.record_id})
        found = {}
        for question in questions:
            backend.filters = {"user_id": question.project}
            hits = backend.search(question.text, 10)
            found[question] = [hit.metadata["record"] for hit in hits]
    return found.__getitem__


def report(name: str, search: Search, questions: list[Question]) -> None:
    results = [(search(question), question.evidence) for question in questions]
    hit = {k: mean(bool(wanted & set(got[:k])) for got, wanted in results) for k in (5, 10)}
    share = mean(len(wanted & set(got)) / len(wanted) for got, wanted in results)
    print(f"{name:<22} hit@5 {hit[5]:6.1%}  hit@10 {hit[10]:6.1%}  recall@10 {share:6.1%}")


if __name__ == "__main__":
    for name in ("coding", "LoCoMo"):
        with scratch_home() as folder:
            for extra in (flag.removeprefix("--") for flag in sys.argv[1:]):
                hitherto("install", "--yes", "--no-cron", f"--with-{extra}")
                sys.path += map(str, folder.glob(f".hitherto/runtime/*-{extra}"))
            sources, asked = labels.coding() if name == "coding" else labels.locomo(folder)
            report(f"{name}, plain FTS5", plain_fts5(sources), asked)
            report(f"{name}, Hitherto", ours(folder, sources), asked)
            if "--mem0" in sys.argv:
                report(f"{name}, Mem0 alone", mem0_alone(folder, sources, asked), asked)
