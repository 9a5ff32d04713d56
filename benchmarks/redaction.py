"""How many secrets redaction catches, and how often it fires on real histories, which hold none.

Usage: .venv/bin/python benchmarks/redaction.py [--show] [SAMPLES.jsonl...]
"""

import json
import re
import sqlite3
import sys
import tarfile
from contextlib import closing
from pathlib import Path

from common import CORPUS, hitherto, scratch_home

from hitherto.redact import redact

SAMPLES = Path(__file__).with_name("secrets")
PIECE = 6  # characters; a secret counts as caught only if no piece of this length is left


def score(file: Path, show: bool) -> None:
    """A sample with a `value` has a secret in place of {V}. Values are kept in reverse."""
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    wrong = []
    for row in rows:
        value = row.get("value", "")[::-1]
        cleaned = redact(text := row["text"].replace("{V}", value))
        pieces = [value[at : at + PIECE] for at in range(len(value) - PIECE + 1)] or [value]
        is_left = any(piece in cleaned and piece not in row["text"] for piece in pieces)
        if is_left if value else cleaned != text:
            wrong.append(cleaned)
    print(f"{file.stem}: {len(rows) - len(wrong)} of {len(rows)} right")
    for cleaned in wrong if show else ():
        print(f"  {cleaned!r}")


def histories(home: Path, show: bool) -> None:
    for archive in sorted(CORPUS.glob("histories/*/sessions.tar.xz")):
        folder = home / archive.parent.name
        with tarfile.open(archive) as packed:
            packed.extractall(folder, filter="data")
        hitherto("import", folder, "--project", folder)
    with closing(sqlite3.connect(home / ".hitherto/hitherto.db")) as db:
        texts = [text for (text,) in db.execute("SELECT text || ' ' || output FROM episodes")]
    redacted = [text for text in texts if "[redacted" in text]
    print(f"Episodes with a redaction: {len(redacted)} of {len(texts):,}")
    for text in redacted if show else ():
        print(" ", *map(repr, re.findall(r"(?s).{0,60}\[redacted[^]]*\].{0,20}", text)[:3]))


if __name__ == "__main__":
    is_shown, named = "--show" in sys.argv, [Path(a) for a in sys.argv[1:] if a != "--show"]
    for samples in named or sorted(SAMPLES.glob("*.jsonl")):
        score(samples, is_shown)
    with scratch_home() as scratch:
        histories(scratch, is_shown)
