import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hitherto import HithertoError, forget, frontmatter, improve, recall, remember
from hitherto.api.link import link
from hitherto.api.read import list_memories, read
from hitherto.mirrors.vault import note
from hitherto.views import pages
from tests.support.kills import drafts, kill
from tests.support.machine import write
from tests.support.shared import corpus


@pytest.fixture
def tax(machine, shop):
    """A memory's ref and its file."""
    ref = remember("Prices exclude tax", kind="decision", key="tax-rule", tag="money").ref
    return ref, next(machine.data.glob("memory/projects/shop-*/decision_tax-rule.md"))


def header(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_memory_is_a_file_with_links_and_an_index(tax):
    ref, path = tax
    expected = {"name": "tax-rule", "description": "Prices exclude tax", "type": "decision"}
    assert header(path).items() >= (expected | {"ref": ref}).items()
    other = remember("../../Invoices: show it [[x]]").ref
    link(ref, "led_to", other)
    assert header(path)["links"] == ["[[project_invoices-show-it-x|led_to]]"]
    assert "- [[decision_tax-rule]] Prices exclude tax" in path.with_name("MEMORY.md").read_text()
    forget(other, apply=True)
    assert "links" not in header(path)
    assert "Invoices" not in path.with_name("MEMORY.md").read_text()


def test_a_session_leaves_the_index_alone_but_a_rename_or_its_loss_does_not(machine, shop, tax):
    def after_a_session():
        machine.run("import", machine.session(shop).work("Cache the station list").path)
        return index.read_text()

    index = (path := tax[1]).with_name("MEMORY.md")
    edit(index, "# Memory of", "# Unwritten since")
    assert "Unwritten since" in after_a_session()
    path.rename(path.with_name("vat.md"))
    assert "- [[vat]] Prices exclude tax" in after_a_session()
    for page in (index, index.with_name(pages.HANDBOOK)):
        page.unlink()
        after_a_session()
        assert "Prices exclude tax" in page.read_text()


def test_a_note_that_is_moved_to_another_project_leaves_the_pages_of_its_own(machine, tax):
    remember("Posts are in Markdown", project=machine.repository("blog"))
    (path := tax[1]).rename(next(machine.data.glob("memory/projects/blog-*")) / path.name)
    assert list_memories().memories == []
    assert "Prices" not in path.with_name("MEMORY.md").read_text()
    assert not path.with_name(pages.HANDBOOK).exists()


def test_an_edit_saved_by_rename_on_windows_is_a_new_version(tax):
    ref, path = tax
    text = path.read_text().replace("\nPrices exclude tax", "\nPrices include VAT")
    text = text.replace("type: decision", "Type: Decision\naliases: [vat]")
    write(path.with_suffix(".tmp"), "\ufeff" + text.replace("\n", "\r\n")).replace(path)
    improve()
    memory = read(ref).record
    assert (memory.text, memory.version, memory.author) == ("Prices include VAT", 2, "vault")
    assert recall("vat")[0].ref == ref
    remember("Prices are net", key="tax-rule")
    assert header(path).items() >= {"aliases": ["vat"], "description": "Prices are net"}.items()


def test_saving_without_a_change_is_no_version_and_no_rewrite(tax):
    ref, path = tax
    saved = path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n"
    write(path, saved)
    assert read(ref).record.version == 1
    assert path.read_bytes() == saved


def test_a_note_that_is_saved_again_while_it_is_read_counts_once(tax, monkeypatch):
    ref, path = tax

    def read_just_before_the_next_save(file, real=Path.read_bytes):
        data = real(file)
        if b"Prices include" in data:
            edit(path, "Prices include", "Prices now show")
        return data

    edit(path, "Prices exclude", "Prices include")
    monkeypatch.setattr(Path, "read_bytes", read_just_before_the_next_save)
    recall("tax")
    assert (read(ref).record.text, read(ref).record.version) == ("Prices now show tax", 2)


def test_the_front_matter_can_be_edited(tax):
    ref, path = tax
    edit(path, "pinned: false", "pinned: Yes")
    edit(path, "type: decision", "type: reference")
    memory = read(ref).record
    assert (memory.pinned, memory.kind, memory.version) == (True, "reference", 1)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("Ship on Fridays\n", "project"),
        ("---\nname: s\ndescription: Use when: shipping\ntype: user\n---\nShip on Fridays", "user"),
        ("\n---\nmetadata:\n  type: feedback\n---\n\nShip on Fridays\n", "feedback"),
    ],
)
def test_a_new_file_is_a_new_memory(machine, shop, content, kind):
    path = write(machine.data / "memory/global/My note.MD", content)
    for _ in range(2):
        (memory,) = list_memories().memories
    assert (memory.text, memory.kind, memory.scope) == ("Ship on Fridays", kind, "global")
    assert header(path)["ref"] == memory.ref
    assert {file.name for file in path.parent.iterdir()} - set(pages.NAMES) == {path.name}


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(b"name: tax-rule", b"name: [oops"),
        lambda data: data.replace(b"\n---\n", b"\n"),
        lambda data: data.replace(b"type: decision", b"type: rumour"),
        lambda data: data.replace(b"importance: 0.5", b"importance: 9"),
        lambda data: data.replace(b"format: 2", b"format: 3"),
        lambda data: data + b"caf\xe9",
        lambda data: data + b"x" * 400_000,
        lambda data: b"",
    ],
)
def test_a_broken_file_is_reported_and_left(machine, tax, damage):
    ref, path = tax
    good = path.read_bytes()
    write(path, damage(good))
    remember("Prices are net", key="tax-rule")
    assert path.read_bytes() == damage(good)
    check = machine.checks(code=1)["vault"]
    assert check["state"] == "warn" and path.name in check["detail"]
    write(path, good)
    assert read(ref).record.text == "Prices are net"
    assert path.read_text().endswith("Prices are net\n")


@pytest.mark.parametrize("place", ["", "global/ideas", "projects", "projects/shop"])
def test_a_note_in_a_folder_that_is_not_read_is_reported(installed, place):
    note = write(installed.data / "memory" / place / "tides.md", "Tides come from NOAA")
    assert "tides.md" in installed.checks(code=3)["vault"]["detail"]
    write(installed.data / "memory/global/tides.md", note.read_text())
    note.unlink()
    assert installed.checks(code=0)["vault"]["detail"].startswith("1 note")


def test_the_users_own_notes_beside_a_moved_vault_are_not_reported(prebuilt):
    write(prebuilt.home / "notes/diary.md", "Went sailing")
    prebuilt.run("install", "--yes", "--memory-dir", prebuilt.home / "notes")
    assert prebuilt.checks(code=0)["vault"]["state"] == "ok"


def test_a_missing_file_is_written_again_and_a_renamed_one_is_followed(machine, tax):
    ref, path = tax
    shutil.rmtree(machine.data / "memory")
    assert read(ref).record.state == "active" and path.exists()
    moved = path.rename(write(machine.data / "memory/global/mine.md", ""))
    assert read(ref).record.scope == "global"
    assert moved.exists() and not path.exists()


def test_a_copy_becomes_its_own_memory_once_it_differs(machine, tax):
    ref, path = tax
    copy = write(path.with_name("copy.md"), path.read_bytes())
    assert len(list_memories().memories) == 1
    edit(copy, "\nPrices exclude tax", "\nRefunds take a week")
    assert [memory.version for memory in list_memories().memories] == [1, 1]
    assert header(copy)["ref"] != ref == header(path)["ref"]


def test_an_old_file_that_comes_back_revives_nothing(tax):
    ref, path = tax
    old = path.read_bytes()
    remember("Tax is gone", supersedes=ref)
    write(path, old)
    assert read(ref).record.state == "superseded" and not path.exists()
    forget(ref, apply=True, purge=True)
    write(path, old)
    assert recall("prices") == []


def test_a_secret_typed_into_a_note_is_removed(machine, tax):
    edit(tax[1], "\nPrices exclude tax", "\nLog in with ghp_" + "a1B2" * 8)
    improve()
    assert b"a1b2" * 4 not in machine.stored_bytes().lower()


def test_the_vault_rebuilds_a_lost_store_and_follows_a_move(machine, tax):
    ref, path = tax
    (machine.data / "hitherto.db").unlink()
    machine.run("briefing")
    assert read("tax-rule").record.ref == ref
    machine.configure('memory_dir = "~/notes"')
    improve()
    assert list(path.parent.iterdir()) == []
    assert list(machine.home.glob("notes/projects/*/decision_tax-rule.md"))


@given(st.text(min_size=1) | st.text("-:\n[]#a '\"{"), st.text("-:[]#a'\"{|>&*!%@", min_size=1))
def test_any_text_and_key_survive_the_round_trip(machine, shop, text, key):
    try:
        written = remember(text, key=key)
    except HithertoError:
        return
    ((path,),) = machine.sql("SELECT path FROM notes WHERE ref = ?", written.ref) or [(None,)]
    if path:
        with open(path, "rb") as file:
            parsed = note.parse(file.read())
        assert (parsed.fields["text"], parsed.header["key"]) == (read(key).record.text, key)


def test_real_notes_come_in(machine, shop):
    sources = [p for p in corpus("auto-memory").glob("*/*.md") if p.name != "MEMORY.md"]
    for number, source in enumerate(sources):
        write(machine.data / f"memory/global/{number}.md", source.read_bytes())
    assert len(list_memories(limit=100).memories) == len(sources)


def test_an_edit_from_an_editor_left_open_revives_nothing(machine, tax):
    ref, path = tax
    stale = path.read_text()
    remember("Tax is gone", supersedes=ref)
    write(path, stale + "Why: a typo mended\n")
    assert read(ref).record.state == "superseded"
    assert "superseded" in machine.checks(code=1)["vault"]["detail"]


def test_the_users_own_front_matter_outlives_a_retirement(tax):
    ref, path = tax
    edit(path, "key: tax-rule", "key: vat\nsource: ask Ana")
    forget("vat", apply=True)
    forget(ref, undo=True)
    assert header(path.with_name("decision_vat.md"))["source"] == "ask Ana"


@pytest.mark.parametrize("escape", [r"\U99999999", r"\U00110000"])
def test_front_matter_with_an_escape_beyond_unicode_is_refused(escape):
    with pytest.raises(HithertoError, match="not valid YAML"):
        frontmatter.parse(f'name: "{escape}"')


def test_a_killed_write_leaves_no_copy_of_a_note(machine):
    kill("os.rename", "tuesdays.md", "remember", "Deploys go out on Tuesdays")
    assert drafts(machine)
    machine.run("list")
    assert not drafts(machine)


def test_words_that_are_edited_out_leave_the_file_name_and_the_index(machine, shop):
    ref = remember("Ask Zelda before deploying").ref
    remember("Ask Zelda before deploying on Fridays", key=ref)
    (path,) = machine.data.glob("memory/projects/*/project_ask-zelda-before-deploying.md")
    remember("Ask the team before deploying", key=ref)
    assert path.with_name("project_ask-the-team-before-deploying.md").exists()
    assert not any("zelda" in f"{p.name} {p.read_text()}".lower() for p in path.parent.iterdir())
