import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import recall, remember
from hitherto.api.import_ import import_history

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


def test_ordinary_text_finds_its_note(machine, shop):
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


def test_explain_shows_terms_that_sum_to_the_score(machine, shop):
    machine.session(shop).user("Why does the gauge drift?").reply("Salt coats the gauge.")
    import_history()
    remember("The gauge is rinsed weekly", kind="procedure", importance=0.9)
    hits = machine.json("recall", "gauge", "--explain")["hits"]
    assert {"match", "importance", "kind"} <= hits[0]["explain"].keys()
    assert all(sum(h["explain"].values()) == pytest.approx(h["score"], abs=0.001) for h in hits)
    assert "importance" in machine.run("recall", "gauge", "--explain").stdout


def test_context_goes_in_a_field_of_its_own(machine, shop):
    machine.session(shop).user("Before it").reply("The gauge drifts").bash("ls").user("After it")
    import_history()
    hit = recall("gauge", context=1)[0]
    assert hit.text == "The gauge drifts"
    assert [(turn.offset, turn.text) for turn in hit.context] == [
        (-1, "Before it"),
        (1, "After it"),
    ]


def test_the_history_of_a_file(machine, shop):
    session = machine.session(shop).edit("src/tide.py", new="first").edit("src/riptide.py")
    session.start_call("Read", file_path=f"{shop}/src/tide.py").result("contents")
    session.edit("src/tide.py", new="second")
    import_history()
    remember("src/tide.py must stay free of I/O")
    for name in ("src/tide.py", "./src/tide.py", shop / "src/tide.py"):
        assert [hit.text.split()[-1] for hit in recall(file=name)] == ["I/O", "second", "first"]
    assert len(recall(file="tide.py")) == 3
    assert [hit.text.split()[-1] for hit in recall("first", file="src/tide.py")] == ["first"]


def test_filters(machine, shop):
    machine.session(shop, at="2026-01-05T10:00Z").user("An old gauge")
    machine.session(shop, at="2026-03-05T10:00Z").reply("A new gauge")
    import_history()
    remember("Gauge rule", tag="ops", kind="decision", valid_from="2026-02-01")

    def found(**options):
        return {hit.text.split()[1] for hit in recall("gauge", **options)}

    assert found(since="2026-03-01") == found(kind="reply") == {"new"}
    assert found(as_of="2026-01-05") == {"old"}
    assert found(tag="OPS") == found(kind="decision") == found(kind="memory") == {"rule"}


def test_shared_names_lead_up_to_three_hops_away(shop):
    chain = [
        "The billing service is owned by Priya",
        "Priya is employed at Northwind",
        "Northwind has its office in Lisbon",
        "Lisbon is served by Tagus Rail",
        "Tagus Rail sells yearly passes",
    ]
    for text in [*chain, "The search service is slow", "Bo rows on weekends"]:
        remember(text)
    texts = [hit.text for hit in recall("where does the owner of the billing service work?")]
    assert texts[:2] == chain[:2] and set(texts) & set(chain) == set(chain[:4])


def test_memories_rank_by_importance_age_and_use(shop, machine):
    def best(query):
        return recall(query)[0].ref

    important = remember("Heron one", importance=0.9).ref
    remember("Heron two", importance=0.1)
    young = remember("Otter one").ref
    remember("Otter two", valid_from="2020-01-01")
    used = remember("Crane one", valid_from="2026-01-01").ref
    unused = remember("Crane two", valid_from="2026-01-01").ref
    assert best("crane") == best("crane") == unused
    machine.run("read", used)
    assert (best("heron"), best("otter"), best("crane")) == (important, young, used)


def test_a_memory_outranks_its_talk_which_is_outdated_once_that_is_superseded(machine, shop):
    session = machine.session(shop).user("Let us use Redis for the cache, because " + "so " * 60)
    import_history()
    machine.run("remember", "Use Redis for the cache", env={"CLAUDE_CODE_SESSION_ID": session.id})
    import_history(session.reply("Fine, I will use Redis for the cache.").path)
    assert [hit.type for hit in recall("redis cache")] == ["memory", "episode", "episode"]
    remember("Use SQLite instead of Redis for the cache")
    assert [hit.state for hit in recall("redis cache")] == ["active", "outdated", "outdated"]


def test_talk_is_not_outdated_by_a_version_that_only_adds_a_reason(machine, shop):
    import_history(machine.session(shop).user("Use Redis for the cache").path)
    remember("Use Redis for the cache", key="cache")
    remember("Use Redis for the cache\nWhy: it is there already", key="cache")
    assert [hit.state for hit in recall("redis cache")] == ["active", "active"]


def test_the_answer_to_an_opening_question_about_git_is_found(machine, shop):
    machine.session(shop).user("how do I create a draft PR?").reply("With the zebra template.")
    import_history()
    assert recall("zebra template")[0].text == "With the zebra template."


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("yesterday", "tuesday"),
        ("today", "wednesday"),
        ("last week", "earlier"),
        ("6 days ago", "earlier"),
        ("on 2 Feb", "february"),
        ("in February 2026", "february"),
    ],
)
def test_dates_in_a_query_are_the_users_own(machine, shop, phrase, expected):
    times = {  # Auckland is 13 hours ahead
        "february": "2026-02-02T01:00Z",
        "earlier": "2026-03-05T01:00Z",
        "tuesday": "2026-03-10T10:30Z",
        "wednesday": "2026-03-10T11:30Z",
    }
    for name, at in times.items():
        machine.session(shop, at=at).user(f"Gauge {name}")
    import_history()
    env = {"TZ": "Pacific/Auckland", "HITHERTO_NOW": "2026-03-10T20:00Z"}
    for query in (f"gauge work {phrase}", f"what did we do {phrase}?"):
        assert machine.json("recall", query, env=env)["hits"][0]["text"] == f"Gauge {expected}"


def test_open_ranges_folders_and_near_dates(machine, shop, monkeypatch):
    monkeypatch.setenv("HITHERTO_NOW", "2026-06-10T12:00Z")
    machine.session(shop, at="2026-01-05T10:00Z").user("Winter").edit("src/app.py")
    machine.session(shop, at="2026-06-09T10:00Z").user("Summer").bash("python webapp.py")
    import_history()
    for query, expected in (("what changed since March", "Summer"), ("work before May", "Winter")):
        assert [hit.text for hit in recall(query)] == [expected]
    assert len(recall(file="app.py")) == len(recall(file="src/")) == 1
    assert len(recall("summer winter", since="7d")) == 1
    assert len(recall("summer winter", since="365d")) == 2
    assert recall("1999-----7") == recall(file="a\0") == []
