"""A date in a query keeps to its days, and a query that is only a date gets their sessions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import recall, remember
from hitherto.api.import_ import import_history
from hitherto.english import dates
from tests.support.history import on

DAYS = [2, 9, 10, 12, 16, 19]  # the clock stands on Friday, 20 March


@pytest.fixture
def gauges(machine, shop, now):
    for day in DAYS:
        session = on(machine, shop, day).user(f"Calibrate gauge number{day}")
        for _ in range(3):
            session.reply(f"That is gauge number{day}")
    import_history()


def days(hits):
    return sorted(int(hit.time[8:10]) for hit in hits)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("on 9 March", [9]),
        ("on the 9th of March", [9]),
        ("on 2026-03-09", [9]),
        ("on 11 March", []),
        ("yesterday", [19]),
        ("on Monday", [16]),
        ("since Monday", [16, 19]),
        ("last week", [9, 10, 12]),
        ("in the past week", [16, 19]),
        ("between 9 and 12 March", [9, 10, 12]),
        ("from March 10 to 16", [10, 12, 16]),
        ("from 28 Feb to 9 March", [2, 9]),
        ("10-12 March", [10, 12]),
        ("from 2026-03-10 to 2026-03-16", [10, 12, 16]),
        ("on 2 March and 12 March", [2, 12]),
        ("before 10 March", [2, 9]),
        ("after 12 March", [16, 19]),
    ],
)
def test_a_named_day_or_range_is_a_filter(gauges, phrase, expected):
    whole = recall(f"What did we do {phrase}?")
    assert days(whole) == expected
    assert sorted(one.id for one in whole.sessions) == sorted(hit.session for hit in whole)
    assert sorted(set(days(recall(f"gauge {phrase}", limit=50)))) == expected


def test_the_terminal_shows_the_days_sessions(machine, gauges):
    said = machine.run("recall", "what happened on 9 March?").stdout
    assert "Calibrate gauge number9" in said and said.count("claude --resume") == 1


def test_what_speaks_of_the_date_or_held_on_it_is_still_found(machine, shop, now):
    on(machine, shop, 2).user("The launch is on 17 March")
    import_history()
    remember("The port is 5433", valid_from="2026-01-01")
    assert recall("launch on 17 March")[0].text == "The launch is on 17 March"
    now("2026-03-25T12:00:00Z")
    remember("Backups run each Sunday")
    assert recall("do backups run on Sunday?")[0].text == "Backups run each Sunday"
    assert recall("which port do we use today?")[0].text == "The port is 5433"


WORDS = "on since before until to and between of last past 3 17th 31 10-12 Feb june 2026 monday - ?"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=8))
def test_any_run_of_date_words_gives_periods_that_run_forward(words):
    periods, *_ = dates.find(" ".join(words))
    assert all(first <= end for first, end in periods)


@pytest.mark.parametrize("query", ["gauge limit of 2010", "gauge 2 may drift", "gauge in May 2027"])
def test_what_is_no_past_date_filters_nothing(gauges, query):
    assert set(days(recall(query, limit=50))) == set(DAYS)
