"""Pairs of statements, the earlier first. They were written by a model, for this test.

`scripts/test tests/test_conflicts.py -n0 -s` prints both error rates.
"""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitherto.english.compare import Verdict, judge

TABLE = Path(__file__).with_name("conflict_pairs.txt")
OUTCOMES = ("holds", "clashes", "replaces", "replaces")  # by verdict


def pairs():
    """A line that ends in "| missed" is a known miss. No wrong replacement may be known."""
    for line in TABLE.read_text().splitlines():
        if line.startswith("["):
            expected = line.strip("[]")
        elif "|" in line:
            earlier, later, *missed = (
                part.strip().replace("\\n", "\n") for part in line.split("|")
            )
            yield earlier, later, expected, bool(missed)


@pytest.mark.parametrize(("earlier", "later", "expected", "missed"), list(pairs()))
def test_pair(earlier, later, expected, missed):
    outcome = OUTCOMES[judge(earlier, later)]
    assert outcome not in (expected, "replaces") if missed else outcome == expected


def test_error_rates():
    outcomes = [(expected, OUTCOMES[judge(a, b)]) for a, b, expected, _ in pairs()]
    wrong = [got == "replaces" for expected, got in outcomes if expected != "replaces"]
    missed = [got != "replaces" for expected, got in outcomes if expected == "replaces"]
    print(f"\nwrongly replaced {sum(wrong)} of {len(wrong)}; missed {sum(missed)} of {len(missed)}")
    assert len(outcomes) >= 100
    assert not any(wrong)
    assert sum(missed) / len(missed) < 0.2


vocabulary = (
    "we use is not the a to from moved instead of for over : , ; and 3 port owns by drop X it"
)
sentences = st.lists(st.sampled_from(vocabulary.split()), max_size=9).map(" ".join) | st.text()


@settings(max_examples=1500)
@given(sentences, sentences)
def test_any_two_texts_get_a_verdict(earlier, later):
    assert judge(earlier, later) in Verdict
    assert judge(earlier, f"Maybe {later}") == Verdict.HOLDS
