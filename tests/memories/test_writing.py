import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from itertools import product

import pytest

import hitherto
from hitherto import HithertoError, VersionConflict, config, forget, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.events import poll, post
from hitherto.api.import_ import import_history
from hitherto.api.link import link
from hitherto.api.read import list_memories, read
from hitherto.api.remember import remember_many
from hitherto.capture import transcripts
from hitherto.capture.intake import Intake
from hitherto.mirrors.vault import publishing
from hitherto.search import similar
from hitherto.store import db as store
from tests.support.machine import write

pytestmark = pytest.mark.usefixtures("shop")


def texts(query, **options):
    return [hit.text for hit in recall(query, kind="memory", **options)]


def state(ref):
    return read(ref).record.state


def test_every_option_from_the_command_line(machine):
    options = "--kind Preference --key style --tag A --tag b,c --global --importance 0.9 --pin"
    written = machine.json("remember", "Be brief", *options.split(), "--valid-from", "2 Mar 2026")
    assert (written["version"], written["state"], written["superseded"]) == (1, "active", [])
    (memory,) = machine.json("list", "--tag", "a", "--kind", "feedback")["memories"]
    expected = {"kind": "feedback", "scope": "global", "tags": ["a", "b", "c"], "pinned": True}
    assert memory.items() >= (expected | {"importance": 0.9, "author": "user"}).items()
    assert memory["valid_from"].startswith("2026-03-02")
    assert machine.json("read", "style")["ref"] == written["ref"]
    assert "Be brief" in machine.run("read", "style").stdout
    assert "Be brief" in machine.run("list").stdout


def test_importing_the_package_loads_nothing_else():
    script = "import hitherto, sys; print([m for m in sys.modules if m.startswith('hitherto.')])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
    assert all(callable(getattr(hitherto, name)) for name in hitherto.__all__)


def test_scopes(machine):
    other = machine.repository("tide")
    everywhere = remember("Use tabs for indentation", scope="global")
    here = remember("Use spaces for indentation")
    assert (here.superseded, here.similar) == ([], [everywhere.ref])
    assert texts("indentation", project=other) == ["Use tabs for indentation"]
    assert len(texts("indentation")) == 2


def test_versions_and_their_history():
    first = remember("Deploy from main", key="deploy", expect_version=0, tag="ops")
    second = remember("Deploy from tags", key="deploy", expect_version=1)
    with pytest.raises(VersionConflict, match=r"version 2.*Deploy from tags") as conflict:
        remember("Deploy by hand", key="deploy", expect_version=1)
    assert (conflict.value.version, conflict.value.text) == (2, "Deploy from tags")
    assert remember("Deploy from main", key=first.ref).version == 3
    found = read(second.ref, history=True)
    assert [v.text[12:] for v in found.history] == ["main", "tags", "main"]
    assert [bool(v.valid_until) for v in found.history] == [True, True, False]
    assert found.record.tags == ["ops"]
    assert texts("deploy") == ["Deploy from main"]


def test_a_reversed_decision_does_not_come_back():
    redis = remember("use Redis", valid_from="2026-03-02")
    sqlite = remember("drop Redis, use SQLite", valid_from="2026-03-03")
    assert sqlite.superseded == [redis.ref]
    for text in ("Use Redis.", "We use Redis for the cache"):
        late = remember(text, valid_from=date(2026, 2, 1))
        assert (late.state, late.superseded) == ("superseded", [])
    assert texts("redis") == ["drop Redis, use SQLite"]
    assert "use Redis" in texts("redis", as_of="2026-03-02")
    assert briefing().count("Redis") == 1
    assert read(redis.ref).record.superseded_by == [sqlite.ref]
    forget(sqlite.ref, apply=True)
    assert texts("redis") == []


def test_going_back_revives_the_old_memory():
    npm, pnpm = remember("We use npm"), remember("We use pnpm")
    again = remember("We use npm")
    assert (again.ref, again.state, again.superseded) == (npm.ref, "active", [pnpm.ref])


def test_what_holds_later_waits_for_its_day(monkeypatch):
    monkeypatch.setenv("HITHERTO_NOW", "2026-03-01T12:00Z")
    remember("The API port is 80")
    assert remember("The API port is 81", valid_from="2026-04-01").state == "candidate"
    assert texts("port") == ["The API port is 80"]
    monkeypatch.setenv("HITHERTO_NOW", "2026-04-02T12:00Z")
    assert texts("port") == ["The API port is 81"]


def test_a_clash_disputes_both_until_somebody_settles_it():
    mysql, postgres = remember("We use MySQL"), remember("We use Postgres")
    assert (postgres.state, postgres.disputed, postgres.similar) == ("disputed", *[[mysql.ref]] * 2)
    assert {hit.state for hit in recall("mysql postgres")} == {"disputed"}
    assert briefing().count("(disputed)") == 2
    link(postgres.ref, "supersedes", mysql.ref)
    assert (state(postgres.ref), state(mysql.ref)) == ("active", "superseded")
    link(postgres.ref, "supersedes", mysql.ref, remove=True)
    assert state(mysql.ref) == "disputed"
    forget(postgres.ref, apply=True)
    assert state(mysql.ref) == "active"


def test_two_values_from_one_date_are_a_clash():
    remember("The API port is 80", valid_from="2026-03-01")
    assert remember("The API port is 81", valid_from="2026-03-01").state == "disputed"


def test_a_rival_is_found_among_many_that_share_the_words_of_the_reason():
    reason = "Couriers reported crooked barcodes, smudged labels, torn receipts and late vans"
    old = remember("The timeout is 5s")
    said = product(range(similar.MOST), (reason, "Tides come twice a day", "Ferries leave", "Rain"))
    remember_many([{"text": f"# Ticket {number}\n{text}"} for number, text in said], None)
    new = remember(f"The timeout is 9s.\nWhy: {reason}")
    assert new.superseded == [old.ref]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [("We use Webpack", "We switched to Vite"), ("We use npm", "We moved to pnpm")],
)
def test_a_change_meets_its_rival_though_they_share_no_word(earlier, later):
    old, other = remember(earlier), remember("The parcel labels are printed at night")
    new = remember(later)
    assert new.superseded + new.disputed == [old.ref]
    assert read(other.ref).record.state == "active"


def test_what_can_both_hold_stays_and_is_offered_as_similar():
    staging = remember("The staging port is 8080")
    production = remember("The production port is 443")
    assert (production.superseded, production.similar) == ([], [staging.ref])
    assert remember("Tides come twice a day").similar == []
    assert remember("Ports are history", supersedes=staging.ref).superseded == [staging.ref]
    remember("The port is 1", key="one")
    assert remember("The port is 2", key="two").state == "disputed"


def test_a_write_cites_its_session_and_saying_it_again_adds_a_citation(machine, shop):
    for name in ("first", "second"):
        session = machine.session(shop).user("Old talk").user("Prices exclude tax", uuid=name)
        import_history()
        env = {"CLAUDE_CODE_SESSION_ID": session.id}
        machine.run("remember", "Prices exclude tax" + "." * (name == "second"), env=env)
    (memory,) = list_memories().memories
    assert [cited.record_id for cited in memory.cites] == ["first", "second"]
    assert (memory.version, memory.author) == (1, "claude")


def test_a_captured_call_is_cited_and_not_stored_as_text(machine, shop):
    ref = remember("Prices exclude tax").ref
    session = machine.session(shop).user("Note the pricing rule", uuid="asked")
    session.start_call("mcp__hitherto__remember", text="zebra").result(json.dumps({"ref": ref}))
    with store.connect() as db:  # as if another process renders before the worker is done
        transcripts.read_news(Intake(db, config.load(), live=True), str(session.path))
        publishing.publish(db, config.load())
    assert [cited.record_id for cited in read(ref).record.cites] == ["asked"]
    assert b"zebra" not in machine.stored_bytes()


def test_a_session_that_is_kept_out_cannot_write(machine):
    machine.run("pause")
    env = {"CLAUDE_CODE_SESSION_ID": "some-session"}
    assert "out of memory" in machine.run("remember", "A fact", env=env, code=1).stderr
    assert remember("The user still can").state == "active"


def test_secrets_are_removed_from_every_field(machine):
    token = "ghp_" + "a1B2" * 8
    ref = remember(f"Log in with {token}", key=token, tag=token, author=token).ref
    link(ref, "about", f"name:{token}")
    post(token, type=token, author=token)
    assert b"a1b2a1b2" not in machine.stored_bytes().lower()


def test_artifacts_expire(installed, shop, monkeypatch):
    monkeypatch.setenv("HITHERTO_NOW", "2026-03-01T12:00Z")
    ref = remember("The API port is 80", kind="artifact", ttl="2h", author="scout").ref
    assert remember("The API port is 81", kind="decision", ttl=timedelta(hours=2)).superseded == []
    assert read(ref).record.author == "scout"
    assert "81" in installed.greeting(shop) and "is 80" not in installed.greeting(shop)
    monkeypatch.setenv("HITHERTO_NOW", "2026-03-01T14:00Z")
    assert installed.greeting(shop) == ""
    assert (texts("port"), state(ref)) == ([], "retired")
    assert len(texts("port", as_of="2026-03-01T13:00Z")) == 2


def test_a_batch_reports_each_item(machine, shop):
    items = [{"text": "One fact"}, {"text": "Two", "kind": "nope"}, {"text": 3}, {"text": "Four"}]
    batch = write(shop / "batch", "\ufeff" + "\r\n\r\n".join(map(json.dumps, items)))
    results = machine.json("remember", "--batch", batch, "--tag", "t", code=1)["results"]
    assert ["ref" in result for result in results] == [True, False, False, True]
    assert "no kind 'nope'" in results[1]["error"]
    write(batch, '{"text": "More"}\n' * 501)
    assert "500" in machine.run("remember", "--batch", batch, code=1).stderr
    assert len(list_memories(tag="t").memories) == machine.json("stats")["memories"] == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": " "}, "empty"),
        ({"text": "<private>all</private>"}, "private"),
        ({"text": "é" * 131_073}, "256 KB"),
        ({"kind": "rumour"}, "decision"),
        ({"scope": "team"}, "global"),
        ({"importance": 7}, "0 to 1"),
        ({"importance": float("nan")}, "0 to 1"),
        ({"valid_from": "soon"}, "not a date"),
        ({"valid_from": "03/04/2026"}, "more than one date"),
        ({"ttl": "-1d"}, "7d"),
        ({"ttl": "5ms"}, "7d"),
        ({"supersedes": "m000000000000"}, "Nothing has"),
        ({"key": "m000000000000"}, "No memory"),
        ({"expect_version": 1}, "key"),
        ({"key": "k", "expect_version": 1}, "does not exist"),
    ],
)
def test_bad_input_changes_nothing(machine, options, cause):
    with pytest.raises(HithertoError, match=cause):
        remember(**{"text": "A fact"} | options)
    assert [machine.sql(f"SELECT * FROM {t}") for t in ("memories", "events")] == [[], []]


def test_a_memory_at_the_limit_comes_through_stdin(machine):
    text = "tide " * 52_428 + "ends"
    ref = machine.json("remember", "-", stdin=None, input=text)["ref"]
    assert read(ref).record.text == text


def test_links_are_walked_both_ways(machine):
    a, b, c = (remember(text).ref for text in ("Ana tends `gauge_db`", "see src/tide.py", "third"))
    machine.run("link", b, "depends_on", a)
    link(c, "led_to", b)

    def reached(start, depth):
        return {near.ref for near in read(start, depth=depth).links}

    assert reached(a, 1) == {b, "name:ana", "name:gauge_db"}
    assert reached(a, 2) - reached(a, 1) == {c, "file:src/tide.py"}
    elsewhere = remember("Ana sails", project=machine.repository("tide")).ref
    here = remember("Ana rows").ref
    assert here in reached(a, 2) and elsewhere not in reached(a, 5)
    machine.run("link", b, "depends_on", a, "--remove")
    assert b not in reached(a, 5)
    for call in (lambda: read(a, depth=6), lambda: link(a, "x", a), lambda: link(a, "x", "nope")):
        with pytest.raises(HithertoError):
            call()


def test_list_pages_hold_still_while_others_write():
    refs = [remember(f"Fact{number} stands").ref for number in range(5)]
    first = list_memories(limit=3)
    remember("A newer one")
    second = list_memories(limit=3, cursor=first.next_cursor)
    assert [memory.ref for memory in first.memories + second.memories] == refs[::-1]
    assert second.next_cursor is None


def test_the_greeting_holds_what_matters_and_stays_short(machine, shop):
    write(shop / "CLAUDE.md", "- Sign your commits.\n")
    remember("Sign your commits", kind="feedback")
    remember("Be brief\n\nWhy: I skim", kind="feedback", scope="global")
    remember("The gauge is metric", pin=True)
    for number in range(30):
        remember(f"Choice{number} " + "word " * 60, kind="decision")
    text = briefing()
    assert all(part in text for part in ('"Be brief"', "gauge", "Choice29", "more memories"))
    assert "Sign" not in text and len(text) < 2000


def in_processes(script, count):
    def run(number):
        return subprocess.check_output([sys.executable, "-c", script, str(number)], text=True)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_eight_processes_lose_no_update_of_one_key(machine):
    remember("0", key="count")
    script = """if True:
        from hitherto import VersionConflict, remember
        version, value, left = 1, 0, 5
        while left:
            try:
                version = remember(str(value + 1), key="count", expect_version=version).version
                value, left = value + 1, left - 1
            except VersionConflict as conflict:
                version, value = conflict.version, int(conflict.text)
    """
    in_processes(script, 8)
    assert [v.text for v in read("count", history=True).history] == list(map(str, range(41)))
    assert next(machine.data.glob("memory/*/*/project_count.md")).read_text().endswith("\n40\n")


def test_cursors_skip_and_repeat_nothing_under_concurrent_posts(machine):
    script = """if True:
        import sys
        from hitherto.api.events import post
        for number in range(15):
            post(f"{sys.argv[1]} {number}", type="claim")
    """
    seen, cursor = [], None
    with ThreadPoolExecutor(1) as pool:
        posting = pool.submit(in_processes, script, 4)
        while True:
            was_done = posting.done()
            page = poll(cursor=cursor, limit=7, type="claim")
            seen, cursor = seen + [event.text for event in page.events], page.next_cursor
            if was_done and not page.events:
                break
    assert sorted(seen) == sorted(f"{a} {b}" for a in range(4) for b in range(15))
    ref = remember("A quiet fact").ref
    (event,) = machine.json("events", "--cursor", cursor)["events"]
    assert (event["type"], event["ref"], event["text"]) == ("memory.created", ref, "")


def test_a_ruling_that_both_hold_sticks():
    first, second = remember("The port is 80"), remember("The port is 81")
    link(second.ref, "supersedes", first.ref, remove=True)
    assert remember("The port is 80").superseded == []
    assert len(texts("port")) == 2


def test_unlinking_inside_a_chain_revives_nothing_that_a_later_one_replaces():
    first, second, third = (remember(f"The port is {number}").ref for number in (80, 81, 82))
    link(second, "supersedes", first, remove=True)
    assert texts("port") == ["The port is 82"]
    with pytest.raises(HithertoError, match="superseded itself"):
        link(first, "supersedes", third)


def test_a_late_copy_revives_nothing():
    ended = remember("Ana is on call", valid_from="2026-03-02").ref
    remember("Bo has the pager", supersedes=ended, valid_from="2026-03-04")
    assert remember("Ana is on call", valid_from="2026-03-03").state == "superseded"
    forget(remember("Tides matter", valid_from="2026-03-02").ref, apply=True)
    assert remember("Tides matter", valid_from="2026-03-03").state == "retired"
    assert remember("Tides matter").state == "active"


def test_today_means_now_and_a_late_version_says_that_it_is_history():
    remember("The port is 80", key="port")
    assert remember("The port is 81", key="port", valid_from=date.today()).state == "active"
    late = remember("The port is 79", key="port", valid_from="2020-01-01")
    assert (late.version, late.state, texts("port")) == (3, "superseded", ["The port is 81"])


def test_what_is_only_for_a_while_ends_nothing_for_good(monkeypatch):
    monkeypatch.setenv("HITHERTO_NOW", "2026-03-01T12:00Z")
    remember("The log level is info", kind="decision", pin=True)
    remember("The log level is debug", ttl="1h")
    monkeypatch.setenv("HITHERTO_NOW", "2026-03-02T12:00Z")
    assert [(hit.text[-4:], hit.state) for hit in recall("log level")] == [("info", "active")]
    heir = read(remember("The log level is warn").ref).record
    assert (heir.kind, heir.pinned) == ("decision", True)


def test_the_greeting_prefers_the_projects_own_rule():
    remember("Use tabs for indentation", scope="global", kind="feedback")
    remember("Use spaces for indentation", kind="feedback")
    assert "spaces" in briefing() and "tabs" not in briefing()


def test_a_time_to_live_counts_from_a_future_start(now):
    ref = remember("The office is closed", valid_from="2026-06-01", ttl="1d").ref
    for time, state in (("2026-06-01T12:00Z", "active"), ("2026-06-02T12:00Z", "retired")):
        now(time)
        assert read(ref).record.state == state


@pytest.mark.parametrize(
    ("folder", "text", "state"),
    [
        ("services/web", "The service listens on port 3000", "active"),
        ("services/web", "The service now listens on port 3000", "superseded"),
        ("services/api/src", "The service listens on port 3000", "superseded"),
        (".", "The service listens on port 3000", "superseded"),
    ],
)
def test_two_services_of_one_repository_keep_their_ports(shop, folder, text, state):
    for one in ("services/api/src", "services/web"):
        (shop / one).mkdir(parents=True)
    first = remember("The service listens on port 8080", project=shop / "services/api")
    remember(text, project=shop / folder)
    assert read(first.ref).record.state == state
