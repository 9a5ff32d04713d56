"""The corpus and the real client, which a fresh clone does not have."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
RECORDED = ROOT / "tests" / "recorded"


def require(path, reason):
    if not path or not os.path.exists(path):
        (pytest.fail if os.environ.get("HITHERTO_TEST_ALL") else pytest.skip)(reason)
    return path


def corpus(folder):
    return require(CORPUS / folder, "needs the corpus in ../shared")
