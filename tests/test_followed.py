import os
import time

import pytest

from hitherto import forget, improve, recall, remember
from hitherto.api.overview import briefing, stats
from hitherto.api.pausing import set_paused
from hitherto.api.reading import list_memories, read
from tests.support.machine import context, git, write
from tests.support.machines import states


@pytest.fixture
def notes(prebuilt, shop):
    folder = prebuilt.session(shop).path.parent / "memory"
    write(folder / "MEMORY.md", "# Index\n- [Tax](tax.md) — prices\n")
    write(folder / "tax.md", "---\nname: tax\nmetadata:\n  type: feedback\n---\nPrices exclude tax")
    write(folder / "me.md", "---\ndescription: Use when: always\ntype: user\n---\nI am new to Go")
    write(folder / "reference_wiki.md", "The wiki is on the intranet")
    return folder


def test_auto_memory_is_followed_and_never_written_to(prebuilt, notes):
    before = {path: path.read_bytes() for path in notes.iterdir()}
    prebuilt.run("install", "--yes")
    found = {m.text: m.kind for m in list_memories(tag="source:auto-memory").memories}
    assert sorted(found.values()) == ["feedback", "reference", "user"]
    assert before == {path: path.read_bytes() for path in notes.iterdir()}

    write(notes / "tax.md", before[notes / "tax.md"].replace(b"exclude", b"include"))
    write(notes / "me.md", b"\xef\xbb\xbf" + before[notes / "me.md"].replace(b"\n", b"\r\n"))
    (notes / "reference_wiki.md").unlink()
    assert [v.text for v in read("tax", history=True).history] == [
        "Prices exclude tax",
        "Prices include tax",
    ]
    assert states()["The wiki is on the intranet"] == "stale"
    assert read(recall("new to go")[0].ref).record.version == 1

    forget("tax", apply=True)
    write(notes / "tax.md", "Prices include tax, always")
    assert recall("prices") == []


def test_only_the_client_that_does_not_load_it_is_greeted_with_it(prebuilt, notes, shop):
    prebuilt.run("install", "--yes")
    assert "Prices" not in prebuilt.greeting(shop)
    prebuilt.hook_command = lambda event: f"{prebuilt.data}/bin/hitherto hook {event} codex"
    assert "Prices exclude tax" in context(prebuilt.hook("SessionStart", prebuilt.session(shop)))


def test_a_note_of_a_paused_session_stays_out(installed, notes):
    set_paused(None, True)
    write(notes / "secret.md", "A private matter")
    os.utime(notes / "secret.md", ns=(0, time.time_ns()))  # a file's own clock lags a little
    improve()
    set_paused(None, False)
    write(notes / "later.md", "A public matter")
    assert [hit.text for hit in recall("matter")] == ["A public matter"]


def commit(shop, message, *options):
    git(shop, "commit", "--allow-empty", "-m", message, *options)
    return git(shop, "log", "-1", "--format=%h").strip()


def test_commit_messages_are_searchable_but_no_sessions_and_no_rules(prebuilt, shop):
    remember("Prices exclude tax")
    commit(shop, "Drop Redis\n\nFrom now on always use SQLite: the cache lost writes.")
    commit(shop, "Bump redis to 9", "--author=dependabot[bot] <bot@example.invalid>")
    git(shop, "checkout", "-b", "redis")
    commit(shop, "Tidy up\n\nFrom now on always use SQLite.")
    git(shop, "checkout", "main")
    git(shop, "merge", "--no-ff", "redis")
    before = {path: path.stat().st_mtime_ns for path in shop.rglob("*")}
    prebuilt.run("install", "--yes")
    improve()
    assert [(hit.kind, hit.text[:10]) for hit in recall("why drop redis")] == [
        ("commit", "Drop Redis")
    ]
    assert stats().sessions == 0 and "Redis" not in briefing() and len(states()) == 1
    assert before == {path: path.stat().st_mtime_ns for path in shop.rglob("*")}
    commit(shop, "Round totals half up")
    assert recall("round totals")


@pytest.mark.parametrize("is_transcript_late", [False, True])
def test_a_commit_that_a_session_made_is_stored_once(installed, shop, is_transcript_late):
    remember("Prices exclude tax")
    sha = commit(shop, "Round totals half up")
    if is_transcript_late:
        assert recall("round totals")
    session = installed.session(shop).user("commit it")
    session.bash("git commit -m 'Round totals half up'", f"[main {sha}] Round totals half up")
    assert [hit.kind for hit in recall("round totals")] == ["call"]


def test_no_import_follows_only_what_comes_later(prebuilt, notes, shop):
    remember("Deploy from tags")
    commit(shop, "Round totals half up", "--date=2020-01-01T00:00:00Z")
    prebuilt.run("install", "--yes", "--no-import")
    assert recall("totals prices") == []
    prebuilt.run("import")
    assert len(recall("totals prices")) == 2
