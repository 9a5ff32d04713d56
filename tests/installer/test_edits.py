"""Whatever a user's file looks like, taking our part out gives back every byte."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.clients.claude import CLIENT
from hitherto.installer import blocks, parts, tomltext
from hitherto.installer.receipt import Receipt
from tests.support.machine import write
from tests.support.shared import corpus

SAVINGS = {
    "as is": lambda data: data,
    "CRLF": lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "no last newline": lambda data: data.rstrip(),
    "tabs": lambda data: data.replace(b"\n  ", b"\n\t"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
}


def round_trip(path, data):
    """Install and uninstall over a file, and return what it held in between."""
    write(path, data)
    receipt, ours = Receipt(), CLIENT.parts(CLIENT.home())
    for part in ours:
        parts.add(part, receipt).apply()
        assert parts.add(part, receipt) is None
    between = path.read_bytes()
    for part in ours:
        parts.removals(part, receipt)[0].apply()
    assert path.read_bytes() == data
    return between


def assert_only_added(before, after):
    for event in CLIENT.moments:
        assert "hitherto" in json.dumps(after["hooks"][event].pop())
    assert after["permissions"]["allow"].pop() == "mcp__hitherto"
    assert after.pop("permissions") == {"allow": []} | before.pop("permissions", {})
    theirs = before.pop("hooks", {})
    assert after.pop("hooks") == {event: [] for event in CLIENT.moments} | theirs
    assert after == before


@pytest.mark.parametrize("saving", SAVINGS)
def test_real_settings(machine, saving):
    for source in corpus("settings").glob("*/settings.json"):
        data = SAVINGS[saving](source.read_bytes())
        assert_only_added(json.loads(data), json.loads(round_trip(machine.settings, data)))


@pytest.mark.parametrize("saving", SAVINGS)
def test_real_instructions(machine, saving):
    for source in corpus("claude-md").glob("*/*"):
        data = SAVINGS[saving](source.read_bytes())
        between = round_trip(machine.claude_md, data)
        assert between.startswith(data)
        assert saving != "CRLF" or between.count(b"\n") == between.count(b"\r\n")


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "\ufeff",
        "{}",
        "{ }\n",
        "{\r\n}",
        '{"hooks":{ }}',
        '{"hooks": {"Stop": [\n\n]}}',
        '{"hooks": {"Stop": [1]}, "hooks": {}}',
        '{"a": 1.50, "b": "\\u00e9 \\/ }", "c": 1E3}',
    ],
)
def test_odd_settings(machine, text):
    assert "SessionStart" in json.loads(round_trip(machine.settings, text.encode()))["hooks"]


def test_instructions_that_are_not_utf_8(machine):
    assert b"hitherto:end" in round_trip(machine.claude_md, "café\n".encode("latin-1"))


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)
hooks = st.dictionaries(st.sampled_from([*CLIENT.moments, "Other"]), st.lists(values, max_size=2))


@given(
    document=st.fixed_dictionaries({}, optional={"env": values, "hooks": hooks, "z": values}),
    indent=st.sampled_from([None, 0, 2, 4, "\t"]),
    separators=st.sampled_from([(",", ":"), (", ", ": "), (" ,", " : ")]),
    saving=st.sampled_from(list(SAVINGS)),
)
def test_any_settings(machine, document, indent, separators, saving):
    data = SAVINGS[saving](json.dumps(document, indent=indent, separators=separators).encode())
    assert_only_added(json.loads(data), json.loads(round_trip(machine.settings, data)))


@given(
    text=st.lists(st.sampled_from(["a", " ", "#", "\n", "\r\n", "\r", "\ufeff"])).map("".join),
    markers=st.sampled_from([blocks.MARKDOWN, blocks.CRONTAB]),
)
def test_any_text(text, markers):
    notes = {}
    added = blocks.add(text, markers, "ours", notes)
    assert blocks.remove(blocks.add(added, markers, "newer", notes), markers, notes) == text
    later = blocks.remove(added + "later\n", markers, notes)
    assert later.startswith(text)
    assert later.splitlines()[-1] == "later"


def test_settings_that_nest_without_end_are_refused(prebuilt):
    write(prebuilt.settings, "[" * 200_000)
    assert "Cannot edit" in prebuilt.run("install", "--yes", code=1).stderr


def test_toml_that_nests_without_end_is_refused():
    with pytest.raises(ValueError):
        tomltext.ServerTable("servers", {}).add("a = " + "[" * 2000, {})


def test_a_marker_before_a_last_carriage_return_counts():
    with pytest.raises(ValueError, match="it needs one"):
        blocks.add(f"{blocks.MARKDOWN.end}\r", blocks.MARKDOWN, "ours", {})


def test_the_users_own_server_comes_back_once_however_often_ours_is_removed():
    table, notes = tomltext.ServerTable("servers", {"command": "ours"}), {}
    removed = table.remove(table.add('[servers.hitherto]\ncommand = "pipx"\n', notes), notes)
    assert "pipx" in removed and "ours" not in removed
    assert table.remove(removed, notes) == removed
