import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import forget, improve, recall, remember
from hitherto.api import repair
from hitherto.api.import_ import import_history
from hitherto.api.read import read
from hitherto.store import db as store
from hitherto.store.rescue import btrees
from hitherto.system import files
from tests.support.kills import kill
from tests.support.machine import git, write
from tests.support.shared import ROOT

pytestmark = pytest.mark.usefixtures("shop")
TASK = "Make the checkout page show the shipping estimate"


def ruin(machine):
    machine.settle()
    for path in machine.data.glob("hitherto.db-*"):
        path.unlink()
    write(machine.data / "hitherto.db", "junk" * 999)


def ruin_table(machine, table):
    [(page,)] = machine.sql("SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    with (machine.data / "hitherto.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


def current(machine):
    sql = "SELECT ref, text FROM memories_with_text WHERE state IN ('active', 'disputed')"
    return dict(machine.sql(sql))


def note_of(machine, ref):
    return Path(machine.sql("SELECT path FROM notes WHERE ref = ?", ref)[0][0])


def test_a_healthy_store_is_left_as_it_is(installed):
    remember("Deploys go out on Tuesdays")
    before = installed.snapshot()
    assert "healthy" in installed.run("repair").stdout
    assert installed.json("repair")["repaired"] is False
    assert installed.snapshot() == before


def test_the_backup_the_vault_and_the_transcripts_add_up(installed, shop):
    gone = installed.session(shop).work(TASK)
    import_history()
    remember("The cache lives for an hour", key="cache")
    forgotten = remember("Invoices are numbered by year").ref
    revived = remember("The office dog is called Biscuit").ref
    forget(revived, apply=True)
    improve("briefing")
    gone.path.unlink()
    edited = remember("The cache lives for a day", key="cache").ref
    new = remember("Staging runs in Frankfurt", tag="ops", pin=True).ref
    installed.run("link", new, "explains", edited)
    forget(forgotten, apply=True)
    forget(revived, undo=True)
    installed.session(shop).work("Add a coupon field to the basket")
    counts, held = installed.json("stats"), current(installed)
    notes = {ref: note_of(installed, ref).read_bytes() for ref in held}
    ruin(installed)

    assert "hitherto repair" in installed.greeting(shop)
    assert "hitherto repair" in installed.run("list", code=1).stderr
    done = installed.json("repair")
    assert (set(done["restored"]), done["ended"]) == ({edited, new, revived}, [forgotten])
    assert Path(done["kept"]).read_text() == "junk" * 999
    assert (installed.json("stats"), current(installed)) == (counts, held)
    assert notes == {ref: note_of(installed, ref).read_bytes() for ref in held}
    assert installed.json("read", "cache")["version"] == 2
    installed.checks(code=0)
    installed.session(shop).work("Rename the loyalty points to stars")
    assert recall("loyalty stars")


def test_without_a_backup_notes_find_their_projects(installed, shop):
    installed.session(shop).work(TASK)
    quiet = installed.repository("my blog")
    here, there = remember("Deploys go out on Tuesdays"), remember("Drafts rot", project=quiet)
    git(shop, "remote", "add", "origin", "https://example.invalid/shop.git")
    ruin(installed)
    done = installed.json("repair")
    assert done["base"] is None and len(done["warnings"]) == 2
    assert [m["ref"] for m in installed.json("list")["memories"]] == [here.ref]
    assert [m["ref"] for m in installed.json("list", cwd=quiet)["memories"]] == [there.ref]
    installed.session(shop).work("Rename the loyalty points to stars")
    assert recall("loyalty stars") and recall("shipping estimate")


@pytest.mark.parametrize("lose", [Path.unlink, lambda note: shutil.rmtree(note.parents[2])])
def test_a_note_that_is_merely_missing_is_not_forgotten(machine, lose):
    ref = remember("Deploys go out on Tuesdays").ref
    improve("briefing")
    lose(note_of(machine, ref))
    ruin(machine)
    assert repair.repair().ended == []
    assert note_of(machine, ref).exists()


def test_memories_that_held_together_still_do(machine):
    old, new = remember("The API listens on port 8000"), remember("The API listens on port 9000")
    machine.run("link", new.ref, "supersedes", old.ref, "--remove")
    held = current(machine)
    ruin(machine)
    repair.repair()
    assert len(held) == 2 and current(machine) == held


def test_a_damaged_backup_is_passed_over(machine, now):
    remember("Deploys go out on Tuesdays")
    improve("briefing")
    write(machine.data / "backups/hitherto-2026-03-21.db", "junk" * 999)
    write(machine.data / "backups/hitherto-2026-03-22.db", "")
    now("2026-03-23T12:00:00Z")
    ruin(machine)
    done = repair.repair()
    assert done.base.endswith("2026-03-20.db") and len(done.warnings) == 2


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM search",
        "INSERT INTO aliases VALUES ('/x', 9, '')",
        "UPDATE search_data SET block = x'ffff' WHERE id > 10",
    ],
)
def test_a_store_whose_records_are_sound_loses_none(installed, shop, damage):
    session = installed.session(shop).work(TASK)
    import_history()
    session.path.unlink()
    installed.sql(damage)
    assert "hitherto repair" in improve("briefing").failures[0].error
    done = installed.json("repair")
    assert done["base"] == done["kept"]
    assert recall("shipping estimate")
    installed.checks(code=0)
    assert not improve("briefing").failures
    assert list(installed.data.glob("backups/hitherto-2*.db"))


@pytest.mark.parametrize("is_begun_anew", [False, True])
def test_a_missing_store_comes_back(installed, shop, is_begun_anew):
    session = installed.session(shop).work(TASK)
    improve("briefing")
    session.path.unlink()
    (installed.data / "hitherto.db").unlink()
    if is_begun_anew:
        assert "hitherto repair" in installed.checks(code=1)["store"]["detail"]
        assert improve("briefing").failures  # and so the backup stays
    assert "repaired" in installed.run("repair").stdout
    assert recall("shipping estimate")
    installed.checks(code=0)


def test_what_was_purged_stays_so_and_a_purge_names_the_kept_file(machine, shop):
    machine.session(shop).user("The launch codename is zanzibar falcon")
    import_history()
    forget(recall("zanzibar")[0].ref, apply=True, purge=True)
    ref = remember("Deploys go out on Tuesdays").ref
    ruin(machine)
    kept = Path(repair.repair().kept)
    assert b"zanzibar" not in machine.stored_bytes()
    assert str(kept) in " ".join(forget(ref, purge=True).out_of_reach)
    assert str(kept) in " ".join(forget(ref, apply=True, purge=True).out_of_reach)
    assert kept.exists()


@pytest.mark.parametrize("damage", [ruin, lambda machine: ruin_table(machine, "events")])
def test_what_was_forgotten_or_left_out_stays_so(prebuilt, shop, damage):
    old = prebuilt.session(shop).work("An old task about invoices")
    prebuilt.run("install", "--yes", "--no-import")
    session = prebuilt.session(shop).work(TASK)
    forget(session=session.id, apply=True)
    damage(prebuilt)
    assert prebuilt.json("repair")["repaired"]
    assert prebuilt.sql("SELECT 1 FROM sessions WHERE name = ?", old.id) == []
    assert prebuilt.sql("SELECT DISTINCT retired FROM episodes") == [(1,)]


def test_the_wal_is_kept_too(machine):
    remember("Deploys go out on Tuesdays")
    with store.connect() as db:
        db.execute("PRAGMA foreign_keys = OFF")
        db.execute("INSERT INTO aliases VALUES ('/x', 9, '')")
        kept = machine.json("repair")["kept"]
    assert Path(f"{kept}-wal").stat().st_size
    with closing(sqlite3.connect(kept)) as damaged:
        assert damaged.execute("SELECT 1 FROM aliases WHERE alias = '/x'").fetchall()
    assert machine.json("repair")["repaired"] is False


def test_a_store_of_a_newer_version_is_no_damage(machine):
    remember("Deploys go out on Tuesdays")
    machine.sql("PRAGMA user_version = 99")
    assert "newer" in machine.run("repair", code=1).stderr


def pages_of(machine, name):
    """The numbers of a tree's pages: the root, and then those that it points to."""
    [(root,)] = machine.sql("SELECT rootpage FROM sqlite_master WHERE name = ?", name)
    file = btrees.Pages((machine.data / "hitherto.db").read_bytes())
    list(file.walk(root, []))
    return [root, *sorted(file.visited - {root})]


def zero(machine, start, length=4096):
    with (machine.data / "hitherto.db").open("r+b") as file:
        file.seek(start)
        file.write(bytes(length))


@pytest.fixture
def only_copy(machine, shop):
    """A store with no backup, whose transcripts are gone."""
    for day in range(6):
        session = machine.session(shop)
        for task in range(10):
            session.work(f"Task {task} of day {day}: {TASK * (200 if task == 3 else 1)}")
    import_history()
    shutil.rmtree(machine.home / ".claude")
    remember("The cache lives for an hour", key="cache", tag="ops", pin=True)
    remember("The cache lives for a day", key="cache")
    forget(remember("Invoices are numbered by year").ref, apply=True)
    return machine.json("stats")


def test_one_bad_page_costs_only_its_rows(machine, only_copy):
    leaf = pages_of(machine, "episodes")[1]
    data = (machine.data / "hitherto.db").read_bytes()
    rows = int.from_bytes(data[(leaf - 1) * 4096 + 3 :][:2])
    zero(machine, (leaf - 1) * 4096)
    assert "episodes could not be read" in machine.json("repair")["warnings"][0]
    assert 0 < rows < 40 and machine.json("stats")["episodes"] == only_copy["episodes"] - rows


@pytest.mark.parametrize(
    "lost", ["header", "schema", "episodes", "sessions", "projects", "memories", "spans", "aliases"]
)
def test_rows_are_saved_whatever_led_to_them(machine, only_copy, lost):
    if lost in ("header", "schema"):
        zero(machine, 0, 100 if lost == "header" else 4096)
    else:
        zero(machine, (pages_of(machine, lost)[0] - 1) * 4096)
    assert machine.json("repair")["repaired"]
    assert machine.json("stats") == only_copy and len(recall("shipping estimate")) > 10
    cache = read("cache", history=True)
    assert [version.text[-6:] for version in cache.history] == ["n hour", " a day"]
    assert (cache.record.pinned, cache.record.tags) == (True, ["ops"])
    assert list(current(machine).values()) == ["The cache lives for a day"]


def test_the_backup_fills_the_gaps_and_later_rows_stay(machine, shop, only_copy):
    improve("briefing")
    later = machine.session(shop).work("Rename the loyalty points to stars")
    import_history()
    later.path.unlink()
    zero(machine, (pages_of(machine, "episodes")[1] - 1) * 4096)
    assert machine.json("repair")["warnings"] == []
    assert machine.json("stats")["episodes"] == only_copy["episodes"] + 3


def test_a_store_that_was_begun_anew_gives_its_sessions_too(machine, shop, only_copy):
    improve("briefing")
    (machine.data / "hitherto.db").unlink()
    later = machine.session(shop).work("Rename the loyalty points to stars")
    import_history()
    later.path.unlink()
    machine.run("repair")
    assert machine.json("stats")["episodes"] == only_copy["episodes"] + 3


def test_a_damaged_store_of_the_release_is_saved(machine):
    machine.data.mkdir()
    shutil.copy(ROOT / "tests/released/format-1/hitherto.db", machine.data)
    zero(machine, 0)
    machine.run("repair")
    assert [machine.json("stats")[name] for name in ("episodes", "memories")] == [4, 7]


@given(
    st.lists(
        st.none()
        | st.integers(-(2**63), 2**63 - 1)
        | st.floats(allow_nan=False)
        | st.binary()
        | st.integers(0, 9000).map(lambda length: "é" * length),
        max_size=30,
    ),
    st.booleans(),
)
def test_pages_are_read_as_sqlite_reads_them(tmp_path_factory, values, in_wal):
    path = tmp_path_factory.mktemp("pages") / "a.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(f"PRAGMA journal_mode = {'WAL' if in_wal else 'OFF'}")
        db.executescript("PRAGMA synchronous = OFF; CREATE TABLE t (a); CREATE INDEX i ON t (a)")
        db.executemany("INSERT INTO t VALUES (?)", [(value,) for value in values])
        file = btrees.Pages(path.read_bytes(), files.read(path.with_name("a.db-wal")) or b"")
        gaps = []
        assert [record.values[0] for record in file.walk(2, gaps)] == values
        ordered = [list(row) for row in db.execute("SELECT a, rowid FROM t ORDER BY 1, 2")]
        assert [record.values for record in file.walk(3, gaps)] == ordered and not gaps


@pytest.mark.parametrize(
    "damage", ["DELETE FROM migrations WHERE number = 2", "UPDATE migrations SET checksum = 'x'"]
)
def test_a_spoilt_record_of_the_format_costs_nothing(machine, only_copy, damage):
    machine.sql(damage)
    assert machine.json("repair")["repaired"] and machine.json("stats") == only_copy


def test_a_backup_by_a_fast_clock_is_not_taken_for_the_latest(machine, now):
    for time in ("2027-03-20T12:00:00Z", "2026-03-21T12:00:00Z"):
        now(time)
        improve("briefing")
    ruin(machine)
    assert repair.repair().base.endswith("2026-03-21.db")


def test_a_killed_repair_changes_nothing_and_a_second_completes_it(machine):
    ref = remember("Deploys go out on Tuesdays", scope="global").ref
    (machine.data / "hitherto.db").write_text("junk" * 999)
    kill("os.rename", "hitherto.db", "repair")
    assert (machine.data / "hitherto.db").read_text() == "junk" * 999
    assert machine.json("repair")["restored"] == [ref]
