"""The corpus and the real client, which a fresh clone does not have."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
RECORDED = ROOT / "tests" / "recorded"


def require(path, reason):
    """CI provides everything but ../shared, so there anything else that is missing is a failure."""
    if not path or not os.path.exists(path):
        is_provided = os.environ.get("HITHERTO_TEST_ALL") and (
            SHARED.exists() or "shared" not in reason
        )
        (pytest.fail if is_provided else pytest.skip)(reason)
    return path


def corpus(folder):
    return require(CORPUS / folder, "needs the corpus in ../shared")
