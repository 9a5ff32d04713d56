"""Secrets that a session repeats, `forget --text`, and what a purge leaves and spares."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import HithertoError, forget, improve, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.events import post
from hitherto.api.import_ import import_history
from hitherto.api.read import read
from hitherto.store import hidden_values
from hitherto.store.hidden_values import HiddenValues
from tests.support.machine import git, write
from tests.support.machines import Machines, states

SECRET = "h3Jq9wLx2Tb7"


def assert_nowhere(machine, value):
    files = [path for path in machine.data.rglob("*") if path.is_file()]
    assert [path for path in files if value.lower().encode() in path.read_bytes().lower()] == []
    assert not list(machine.data.rglob(f"*{value.lower()}*"))


TELLINGS = {
    "prompt": lambda s: s.user(f"FTP_PASSWORD={SECRET}"),
    "private": lambda s: s.user(f"Upload with <private>the code {SECRET}, twice</private>"),
    "read": lambda s: s.start_call("Read", file_path="/app/.env").result(f"1→FTP={SECRET}"),
    "cat": lambda s: s.bash("cat .env.local | head", f"FTP={SECRET}"),
    "any output": lambda s: s.bash("cat config/database.yml", f"db:\n  password: {SECRET}"),
    "envrc": lambda s: s.edit(".envrc", f"export FTP={SECRET}"),
    "printenv": lambda s: s.bash("printenv | grep FTP", f"FTP_TOKEN={SECRET}"),
    "write": lambda s: s.edit(".env", f"FTP={SECRET}"),
    "edit": lambda s: s.edit("app.py", f'password = "{SECRET}"'),
    "failure": lambda s: s.bash("./login", f"bad password: {SECRET}", error=True),
}


@pytest.mark.parametrize("tell", TELLINGS.values(), ids=TELLINGS)
def test_a_secret_found_once_goes_from_before_and_after(machine, shop, tell, monkeypatch):
    session = machine.session(shop).user(f"Try {SECRET} on the server")
    import_history()
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", session.id)
    remember(f"{SECRET} opens it")
    improve()
    tell(session).bash(f"./upload -x{SECRET}")
    import_history()
    session.reply(f"{SECRET} was accepted").record("ai-title", aiTitle=f"Trying {SECRET}")
    session.user("Thanks for that upload")
    import_history()
    git(shop, "commit", "--allow-empty", "-m", f"Upload with {SECRET}")
    import_history(source="git")
    assert read(remember(f"Uploads take {SECRET}").ref).record.text.startswith("Uploads take [")
    post(f"I have {SECRET}")
    assert_nowhere(machine, SECRET)
    assert recall("accepted") and recall("server")


def test_a_private_name_goes_but_a_password_that_is_a_word_stays_one(machine, shop):
    session = machine.session(shop).user(
        "<private>I work for Bluebird</private> postgres://a:postgres@db"
    )
    session.reply("Bluebird can use postgres, and work goes on.")
    machine.session(shop).user("Draw a bluebird")
    import_history()
    assert recall("goes")[0].text == "[private] can use postgres, and work goes on."
    assert recall("draw")[0].text == "Draw a bluebird"


def test_the_hashes_of_a_sessions_secrets_stay_out_of_exports(machine, shop):
    machine.session(shop).user(f"FTP_PASSWORD={SECRET}")
    import_history()
    assert "tombstone" not in machine.run("export").stdout


def test_a_text_is_erased_everywhere_and_the_rest_stays(machine, shop):
    blog = machine.repository("blog")
    session = machine.session(shop, branch="quillhaven").user("Bill QUILLHAVEN\nLtd monthly")
    session.edit("quillhaven.py", "Quillhaven Ltd").record("custom-title", customTitle="Quillhaven")
    machine.session(blog).user("Write about Quillhaven today")
    import_history()
    ref = remember("Quillhaven pays late", tag="quillhaven").ref
    remember("The client pays early", key=ref)
    keyed = remember("Invoices go by post", key="quillhaven-mail").ref
    note = write(
        machine.data / "memory/global/On Quillhaven.md",
        "---\nQuillhaven: Quillhaven  # Quillhaven\n---\nBe brief",
    )
    post("Quillhaven called", type="quillhaven")
    rule = write(shop / "AGENTS.md", "Greet Quillhaven by name")
    import_history(rule)
    machine.json("export")
    improve()
    export = machine.run("export").stdout
    preview = machine.json("forget", "--text", "quillhaven")
    assert (len(preview["memories"]), len(preview["episodes"]), note.exists()) == (3, 3, True)
    assert "--purge" in machine.run("forget", "--text", "quillhaven", "--apply", code=1).stderr
    machine.run("forget", "--text", "quillhaven", "--apply", "--purge")
    import_history(write(machine.root / "older.jsonl", export))
    session.user("And Quillhaven again")
    import_history(rule)
    import_history()
    assert_nowhere(machine, "quillhaven")
    assert [v.text for v in read(ref, history=True).history] == [
        "[erased] pays late",
        "The client pays early",
    ]
    assert read(keyed).record.key == "[erased]-mail" and len(states()) == 4
    assert recall("bill monthly")[0].text == "Bill [erased] Ltd monthly"
    assert read(remember("Quillhaven is back").ref).record.text == "Quillhaven is back"


def test_a_text_is_erased_only_in_the_project_that_is_named(machine, shop):
    blog = machine.repository("blog")
    here, there = (remember("Ask Quillhaven", project=folder).ref for folder in (shop, blog))
    forget(text="Quillhaven", apply=True, purge=True, project=shop)
    assert [read(ref).record.text for ref in (here, there)] == ["Ask [erased]", "Ask Quillhaven"]


def test_an_erased_text_leaves_the_other_machine_and_the_remote(machine, monkeypatch):
    machines = Machines(machine, monkeypatch)
    machines.on("desk")
    remember("Quillhaven pays late")
    machine.session(machines.on("lap")).work("Bill Quillhaven monthly")
    import_history()
    machines.sync("desk", "lap", "desk")
    forget(text="Quillhaven", apply=True, purge=True)
    machines.sync("desk", "lap")
    assert states() == {"[erased] pays late": "active"}
    assert_nowhere(machine, "quillhaven")
    assert "Quillhaven" not in machines.published()


@pytest.mark.parametrize("text", ["ab", "     ", "[erased]", "x" * 20_000])
def test_a_text_that_cannot_be_erased_is_refused(shop, text):
    with pytest.raises(HithertoError, match="to erase"):
        forget(text=text, apply=True, purge=True)


@given(st.text("ab .*é\n"), st.text("cd(\\+Ü \n", min_size=1).filter(str.strip), st.text("ab .*"))
def test_any_value_is_found_by_its_hash(before, value, after):
    hidden = HiddenValues([hidden_values.tombstone(value, "#", "")])
    assert hidden.hide(f"{before}{value.strip()}{after}") == f"{before}#{after}"


def test_a_tags_memories_are_forgotten_and_come_back(machine, shop):
    remember("Logs go to Loki", tag="ops")
    remember("Alerts go to Ana", tag="ops", scope="global")
    remember("Prices exclude tax")
    machine.run("forget", "--tag", "OPS", "--apply")
    assert list(states("retired")) == ["Logs go to Loki"]
    forget(tag="ops", undo=True)
    assert states("retired") == {}
    assert "no" in machine.run("forget", "--tag", "other", code=1).stderr.lower()


def test_a_purge_leaves_a_fresh_backup_and_names_the_users_export(machine, shop):
    remember("Lunch is at noon", key="lunch")
    remember("Logs go to Loki")
    improve()
    export = machine.json("export")["path"]
    assert export in " ".join(forget("lunch", purge=True).out_of_reach)
    forget("lunch", apply=True, purge=True)
    (backup,) = machine.data.glob("backups/*.db")
    assert b"noon" not in backup.read_bytes()
    with closing(sqlite3.connect(backup)) as db, open(export) as file:
        assert db.execute("SELECT text FROM versions").fetchall() == [("Logs go to Loki",)]
        assert "noon" in file.read()


def plain(machine, name, text, day=2):
    row = {"id": 1, "session": "monday", "time": f"2026-03-0{day}", "actor": "user", "text": text}
    return write(machine.root / f"{name}.jsonl", json.dumps(row))


def test_a_purge_of_a_session_stays_in_its_project(machine, shop):
    blog = machine.repository("blog")
    import_history(plain(machine, "a", "Plan the sale"), project=shop)
    import_history(plain(machine, "b", "Plan the essay"), project=blog)
    with pytest.raises(HithertoError, match="--project"):
        forget(session="monday", apply=True, purge=True, project=machine.home)
    forget(session="monday", apply=True, purge=True, project=shop)
    assert [hit.text for hit in recall("plan", all_projects=True)] == ["Plan the essay"]
    assert import_history(plain(machine, "a", "Plan the sale"), project=shop).added == 0
    assert import_history(plain(machine, "c", "Plan the fair"), project=shop).added == 1


def test_a_row_like_one_of_another_project_and_day_is_its_own(machine, shop):
    blog = machine.repository("blog")
    import_history(plain(machine, "a", "Good morning"), project=shop)
    added = [
        import_history(plain(machine, "b", "Good morning", 9), project=blog).added for _ in "12"
    ]
    assert added == [1, 0]


def test_a_purge_of_a_memory_stays_in_its_project(machine, shop):
    rule, blog = "Keep every commit message short", machine.repository("blog")
    machine.session(blog).user(f"Draft the essay. {rule}.")
    import_history()
    late = machine.session(blog).user(f"Draft the sequel. {rule}.")
    report = forget(remember(rule).ref, apply=True, purge=True)
    assert report.episodes == [] and recall("essay", project=blog)[0].ref in report.out_of_reach[0]
    assert import_history(late.path).added == 1


def test_what_a_session_said_openly_before_is_not_private(machine, shop):
    session = machine.session(shop).user("Set up Postgres for billing in 2026")
    session.user("<private>else:\npass\nOur Postgres and our Billing deal ends in 2026</private>")
    session.user("DB_PASSWORD=sunflower").reply("Postgres took sunflower; tests pass in 2026")
    import_history()
    assert "Set up Postgres for billing in 2026" in briefing()
    assert "Postgres took [redacted secret]; tests pass in 2026" in briefing()
