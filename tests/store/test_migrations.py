import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from hitherto import HithertoError, remember
from hitherto.store import db as store
from hitherto.store import migrations, state


def add_migration(monkeypatch, script, convert=None):
    known = migrations.available()
    extra = migrations.Migration(len(known) + 1, script, convert)
    monkeypatch.setattr(migrations, "available", lambda: [*known, extra])


def test_hooks_know_the_current_format():
    numbers = [migration.number for migration in migrations.available()]
    assert numbers == list(range(1, store.FORMAT + 1))


def test_many_processes_can_create_the_store_at_once(machine):
    with ThreadPoolExecutor(6) as pool:
        assert {s["episodes"] for s in pool.map(lambda _: machine.json("stats"), range(6))} == {0}


def test_a_migration_is_backed_up_first(machine, monkeypatch):
    store.connect().close()
    machine.sql("INSERT INTO meta VALUES ('a', 'b')")
    add_migration(monkeypatch, "DELETE FROM meta;")
    store.connect().close()
    assert machine.sql("SELECT * FROM meta") == []
    with closing(sqlite3.connect(next(machine.data.glob("backups/*")))) as backup:
        assert backup.execute("SELECT * FROM meta").fetchall() == [("a", "b")]


def test_a_failed_migration_changes_nothing(machine, monkeypatch):
    store.connect().close()
    add_migration(monkeypatch, "DROP TABLE meta; SELECT nonsense;")
    with pytest.raises(sqlite3.OperationalError):
        store.connect()
    assert machine.sql("SELECT * FROM meta") == []
    assert machine.sql("PRAGMA user_version") == [(store.FORMAT,)]


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 99", "newer"), ("UPDATE migrations SET checksum = 'x'", "differs")],
)
def test_a_store_of_another_version_is_left_unchanged(machine, change, message):
    store.connect().close()
    machine.sql(change)
    before = (machine.data / "hitherto.db").read_bytes()
    with pytest.raises(HithertoError, match=message):
        store.connect()
    assert message in machine.run("install", "--yes", code=1).stderr
    assert (machine.data / "hitherto.db").read_bytes() == before


def test_a_migration_that_rebuilds_a_table_keeps_what_refers_to_it(machine, monkeypatch):
    remember("Deploys go out on Tuesdays")
    [(create,)] = machine.sql("SELECT sql FROM sqlite_master WHERE name = 'memories'")
    columns = ", ".join(row[1] for row in machine.sql("PRAGMA table_info(memories)"))
    rebuild = f"""
        DROP VIEW memories_with_text;
        {create.replace("TABLE memories", "TABLE rebuilt")};
        INSERT INTO rebuilt SELECT {columns} FROM memories;
        DROP TABLE memories;
        ALTER TABLE rebuilt RENAME TO memories;
    """
    add_migration(monkeypatch, rebuild)
    with store.connect() as db:
        assert db.column("SELECT text FROM versions") == ["Deploys go out on Tuesdays"]
        assert db.number("PRAGMA foreign_keys") == 1


def test_a_migration_that_would_orphan_records_is_refused(machine, monkeypatch):
    remember("Deploys go out on Tuesdays")
    add_migration(monkeypatch, "", lambda db: db.execute("DELETE FROM memories"))
    with pytest.raises(HithertoError, match="unchanged"):
        store.connect()
    assert machine.sql("SELECT count(*) FROM memories") == [(1,)]
    assert machine.sql("PRAGMA user_version") == [(store.FORMAT,)]


def test_the_wal_is_merged_before_closing_would_lock_the_hooks_out(machine):
    with store.connect():  # so that the other is not the last to close
        with store.connect() as db:
            state.put(db, "word", "zanzibar")
        assert b"zanzibar" in (machine.data / "hitherto.db").read_bytes()
