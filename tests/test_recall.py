import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import recall
from hitherto.api.importing import import_history

NOTES = {
    "don't": "We don't retry uploads",
    "src/app.py": "The entry point is src/app.py",
    "C++": "The solver is written in C++",
    "NOT": "Prices are NOT rounded",
    '"': 'A stray " broke the parser',
    "café": "Meet at the café",
    "cafe": "Meet at the café",
    "缓存": "我们决定使用缓存来加速查询",
    "user name": "Call getUserName first",
    "--force": "Never pass --force",
}


def test_fault_21_ordinary_text_finds_its_note(machine, shop):
    for text in set(NOTES.values()):
        machine.session(shop).user(text)
    import_history()
    for query, text in NOTES.items():
        assert machine.json("recall", query, env={"LANG": "C"})["hits"][0]["text"] == text


@given(st.text() | st.text("\"'*:^(){}-+ ANDORNEARa\0\ud800"))
def test_any_text_is_a_valid_query(machine, shop, query):
    if not machine.data.exists():
        machine.session(shop).work("Cache the station list")
        import_history()
    assert all(hit.ref.startswith("e") for hit in recall(query))


def test_a_hit_is_an_excerpt_and_read_gives_the_whole(machine, shop):
    text = "Filler comes first. " * 80 + "The tide gauge drifts. " + "And more follows. " * 80
    machine.session(shop).reply(text, uuid="the-record")
    import_history()
    (hit,) = machine.json("recall", "drifting gauges")["hits"]
    assert (hit["type"], hit["record_id"]) == ("episode", "the-record")
    assert "gauge drifts" in hit["text"] and len(hit["text"]) < 320
    assert machine.json("read", hit["ref"])["text"] == text.strip()


def test_recall_stays_in_its_project(machine, shop):
    machine.session(machine.repository("tide")).user("Add tide alerts")
    import_history()
    assert machine.json("recall", "alerts")["hits"] == []
    assert machine.json("recall", "alerts", "--all-projects")["hits"]


def test_pages_skip_and_repeat_nothing(machine, shop):
    session = machine.session(shop)
    for number in range(230):
        session.user(f"gauge {number} " + "word " * (number % 9))
    import_history()
    pages = [recall("gauge", limit=70)]
    while pages[-1].next_cursor:
        pages.append(recall("gauge", limit=70, cursor=pages[-1].next_cursor))
    refs = [hit.ref for page in pages for hit in page]
    assert len(refs) == len(set(refs)) == 230


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["recall", "x", "--limit", "101"], "100"),
        (["recall", "x", "--cursor", "soon"], "cursor"),
        (["recall", "x", "--project", "/no/such"], "not a folder"),
        (["read", "e000000000000"], "recall"),
        (["improve", "magic"], "briefing"),
    ],
)
def test_bad_input_gets_one_message(machine, arguments, cause):
    done = machine.run(*arguments, "--json", code=1)
    assert done.stdout == "" and len(done.stderr.splitlines()) == 1 and cause in done.stderr
