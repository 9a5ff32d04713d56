import pytest

from hitherto.english import reversals


@pytest.mark.parametrize(
    "prompt",
    [
        "can you revert this change?",
        "No, undo that.",
        "that broke the build. Please roll back your changes and try a flag",
        "put it back to the version before",
        "revert",
        "let's revert all of that",
    ],
)
def test_an_order_to_revert(prompt):
    assert reversals.orders_revert(prompt)


@pytest.mark.parametrize(
    "prompt",
    ["I've reverted your changes - focus on A", "ok I undid that", "We rolled back the change."],
)
def test_a_report_of_a_revert(prompt):
    assert reversals.reports_revert(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "does this undo any changes?",
        "don't revert that",
        "should we revert it?",
        "revert the changelog",
        "revert that file",
        "Add an undo button",
        "If the tests fail, revert it",
        "It needs three commands: save, load, undo",
        "I haven't reverted your changes",
        "I reverted your changes to the README",
    ],
)
def test_what_does_not_take_the_whole_work_back(prompt):
    assert not (reversals.orders_revert(prompt) or reversals.reports_revert(prompt))


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("we renamed it once more from `acme/tide` to `acme/tide-pool`", ("tide", "tide-pool", 0)),
        ("Rename tide_pool to tide.", ("tide_pool", "tide", False)),
        ("rename it back to tide", ("it", "tide", True)),
        ("should we rename it to tide?", None),
        ("don't rename tide to pool", None),
    ],
)
def test_renames(prompt, expected):
    assert reversals.rename(prompt) == expected
