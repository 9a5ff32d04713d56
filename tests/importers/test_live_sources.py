import json
import os
import time
from pathlib import Path

import pytest

from hitherto import forget, improve, recall, remember
from hitherto.api import export
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.pause import set_paused
from hitherto.api.read import list_memories, read
from hitherto.api.stats import stats
from hitherto.privacy import policy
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
    def save(name, text):
        os.utime(write(notes / name, text), ns=(0, time.time_ns()))  # a file's own clock lags

    set_paused(None, True)
    save("secret.md", "A private matter")
    improve()
    set_paused(None, False)
    save("later.md", "A public matter")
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


def test_a_renamed_note_stays_current(installed, notes):
    assert states()["Prices exclude tax"] == "active"
    (notes / "tax.md").rename(notes / "prices.md")
    assert states()["Prices exclude tax"] == "active"
    (notes / "prices.md").unlink()
    assert states()["Prices exclude tax"] == "stale"


def test_an_unreadable_note_is_not_gone_and_hides_no_other_that_is(installed, notes):
    assert len(states("active")) == 3
    write(notes / "tax.md", b"caf\xe9")
    (notes / "me.md").unlink()
    assert set(states("active")) == {"Prices exclude tax", "The wiki is on the intranet"}


def test_a_note_that_changes_its_type_changes_its_kind(installed, notes):
    assert read("tax").record.kind == "feedback"
    write(notes / "tax.md", "---\nname: tax\ntype: reference\n---\nPrices exclude VAT")
    assert read("tax").record.kind == "reference"


def test_two_clones_each_keep_their_note_of_one_name(installed):
    for name, text in (("one", "Invoices go by post"), ("two", "Logs are in Loki")):
        clone = installed.repository(name, "git@example.invalid:team/shop.git")
        write(installed.session(clone).path.parent / "memory/notes.md", text)
    assert len(list_memories(project=clone).memories) == 2


def test_a_note_of_a_session_that_is_off_stays_out(installed, notes):
    policy.keep_out("secret")
    write(notes / "a.md", "---\nmetadata:\n  originSessionId: secret\n---\nA private matter")
    assert recall("matter") == []


def test_an_empty_setting_is_not_the_current_folder(installed, shop):
    path = installed.home / ".claude/settings.json"
    write(path, json.dumps(json.loads(path.read_text()) | {"autoMemoryDirectory": ""}))
    write(shop / "README.md", "A shop")
    assert states() == {}


def test_a_folder_that_cannot_be_read_holds_up_nothing_else(installed, notes, shop, monkeypatch):
    remember("Deploy from tags")
    real = os.stat

    def stat(path, **options):
        if str(path).startswith((f"{shop}/.git", f"{notes}/")):
            raise PermissionError(13, "Permission denied")
        return real(path, **options)

    monkeypatch.setattr(os, "stat", stat)
    installed.session(shop).work("add surge alerts")
    assert "surge alerts" in briefing() and "failed" not in briefing()
    assert not (installed.data / "logs/failure").exists()


def test_a_quiet_commit_is_stored_once_and_a_message_from_a_file_is_not_lost(installed, shop):
    session = installed.session(shop).user("commit it")
    commit(shop, 'Round "totals" half up\n\nAs the till does.', f"--date={session.clock[0]:%FT%TZ}")
    session.bash('git commit -q -m "Round \\"totals\\" half up" -m "As the till does."', "")
    sha = commit(shop, "Drop Redis\n\nThe cache lost writes.")
    session.bash("git commit -F message.txt", f"[main {sha}] Drop Redis")
    assert [hit.kind for hit in recall("till")] == ["call"]
    assert [hit.kind for hit in recall("lost writes")] == ["commit"]


@pytest.mark.parametrize("is_export_first", [False, True])
def test_commits_in_an_export_are_not_doubled(prebuilt, shop, monkeypatch, is_export_first):
    commit(shop, "Round totals half up")
    import_history(source="git")
    git(shop, "remote", "add", "origin", "git@example.invalid:team/shop.git")
    path = Path(export.to_file(prebuilt.root / "all.jsonl").path)
    monkeypatch.setenv("HITHERTO_HOME", str(prebuilt.root / "second"))
    for where in [{"path": path}, {"source": "git"}][:: 1 if is_export_first else -1]:
        import_history(**where)
    assert len(recall("round totals")) == stats().episodes == 1
