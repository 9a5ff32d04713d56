"""What benchmarks/fuzz.py has found."""

import json

import pytest
from hitherto.installer import blocks, tomltext

from hitherto import clock, frontmatter
from hitherto.errors import HithertoError
from hitherto.redact import redact
from tests.support.machine import write
from tests.test_privacy import RANDOM, TOKEN


def test_a_record_from_the_end_of_time_costs_no_greeting(installed, shop):
    session = installed.session(shop).work("Add tide alerts")
    session.user("And then?", timestamp="9999-12-31T23:59:59Z")
    greeting = installed.greeting(shop)
    assert "tide alerts" in greeting and "missing" not in greeting


@pytest.mark.parametrize("time", [-1e17, 1e30, float("nan"), "9999-12-31"])
def test_a_line_with_an_impossible_time_costs_only_itself(machine, shop, time):
    line = {"id": 1, "session": "s", "actor": "user", "text": "Tides?"}
    lines = [json.dumps(line | {"time": given}) + "\n" for given in (time, "2026-03-09")]
    write(shop / "talk.jsonl", "".join(lines))
    assert machine.json("import", "talk.jsonl")["added"] == 1


@pytest.mark.parametrize(
    "text", ["0001-01-01", "31 December 9999", "9 March 2026 5pm EST", f"17:{'9' * 50}"]
)
def test_a_time_that_cannot_be_kept_is_refused(text):
    with pytest.raises(HithertoError):
        clock.parse(text)


@pytest.mark.parametrize("zone", ["17:00", "17:00 UTC", "17:00Z", "12:00 -05:00"])
def test_known_zones_are_still_read(zone):
    assert clock.parse(f"9 March 2026 {zone}") == "2026-03-09T17:00:00.000Z"


@pytest.mark.parametrize("escape", [r"\U99999999", r"\U00110000"])
def test_front_matter_with_an_escape_beyond_unicode_is_refused(escape):
    with pytest.raises(HithertoError, match="not valid YAML"):
        frontmatter.parse(f'name: "{escape}"')


def test_settings_that_nest_without_end_are_refused(prebuilt):
    write(prebuilt.settings, "[" * 200_000)
    assert "Cannot edit" in prebuilt.run("install", "--yes", code=1).stderr


def test_toml_that_nests_without_end_is_refused():
    with pytest.raises(ValueError):
        tomltext.Table("servers", {}).add("a = " + "[" * 2000, {})


def test_a_folder_with_an_impossible_name_stops_no_import(machine):
    machine.session(machine.home / ("a" * 5000)).work("Add tide alerts")
    assert machine.json("import")["added"] == 3


def test_a_marker_before_a_last_carriage_return_counts():
    with pytest.raises(ValueError, match="it needs one"):
        blocks.add(f"{blocks.MARKDOWN.end}\r", blocks.MARKDOWN, "ours", {})


def test_a_cut_colour_code_does_not_hide_a_token():
    assert RANDOM not in redact(f"\x1b[0 . {TOKEN}")
