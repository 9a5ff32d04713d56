import shutil
import socket

import httpx
import pytest

from hitherto import remember
from hitherto.api.briefing import briefing
from hitherto.api.read import list_memories
from tests.support.dashboard import PAGES, serving
from tests.support.machine import write
from tests.support.machines import states


@pytest.fixture
def url(shop):
    with serving("dashboard") as address:
        yield address


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url.partition("/?")[0], follow_redirects=True) as session:
        assert session.get(url).status_code == 200
        yield session


def test_only_the_owner_gets_in_and_only_from_our_pages(url, client):
    ref, base = remember("Prices exclude tax").ref, str(client.base_url)
    for path in (*PAGES, "/static/app.js", "/?token=wrong"):
        assert httpx.get(base + path).status_code == 401
    assert httpx.post(f"{base}/do/forget?ref={ref}").status_code == 401
    assert client.get("/", headers={"Host": "evil.invalid"}).status_code == 403
    for origin in ("http://evil.invalid", "http://127.0.0.1:1", "null"):
        assert client.post(f"/do/forget?ref={ref}", headers={"Origin": origin}).status_code == 403
    assert client.get(f"/do/forget?ref={ref}").status_code == 405
    assert states() == {"Prices exclude tax": "active"}
    assert "HttpOnly" in client.get(url).headers["set-cookie"]
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]


def test_an_empty_store_says_what_to_do(client):
    assert all(client.get(path).status_code == 200 for path in PAGES)
    assert "hitherto import" in client.get("/").text


def test_bad_addresses_and_a_late_edit_get_a_message(client):
    ref = remember("Deploy from tags", key="deploy").ref
    remember("Deploy from main", key="deploy")
    late = client.post(f"/do/edit?ref={ref}", data={"text": "Deploy by hand", "version": "1"})
    assert late.status_code == 400 and "Deploy from main" in late.text and "by hand" in late.text
    for path in ("/nowhere", "/memories/m000", f"/sessions/{'9' * 30}", "/episodes/e1"):
        assert client.get(path).status_code == 404
    assert "is not a date" in client.get("/search?q=x&as_of=soon&page=²").text


def test_a_busy_port_is_named(machine):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = machine.run("dashboard", "--no-browser", "--port", busy.getsockname()[1], code=1)
    assert "already in use" in done.stderr and "--port" in done.stderr


def test_the_demo_shows_the_real_thing_and_leaves_nothing(machine):
    before = set(machine.root.rglob("*"))
    scenes = [scene["text"] for scene in machine.json("demo", env={"HITHERTO_OFF": "1"})["scenes"]]
    assert "Pitfall" in scenes[2] and "SQLite" in scenes[2] and "We use Redis" not in scenes[2]
    assert scenes[2].count("(disputed)") == 2  # so the review page has something to show
    assert "locks us out" in scenes[3] and "Only add columns" in scenes[4]
    assert (
        "docker compose up" in scenes[5] and "We use Redis" in scenes[6] and "0 hits" in scenes[7]
    )
    with serving("demo", "--dashboard") as address, httpx.Client() as session:
        pages = [session.get(address.replace("/?", f"{path}?")) for path in PAGES]
    assert all(reply.status_code == 200 and "tidepool" in reply.text for reply in pages)
    assert set(machine.root.rglob("*")) == before


def test_a_project_keeps_its_pages_when_another_takes_its_folder(client, machine, shop):
    remember("Prices exclude tax")
    ((key,),) = machine.sql("SELECT key FROM projects")
    shutil.rmtree(shop)
    remember("Posts are Markdown", project=machine.repository("shop", "h:me/blog"))
    assert "Prices" in client.get(f"/memories?project={key}").text


def test_an_order_that_arrives_twice_is_carried_out_once_and_leads_only_to_our_pages(client):
    ref = remember("Deploy from tags").ref
    edit = f"/do/edit?ref={ref}&once=1&back=//elsewhere.invalid"
    for _ in range(2):
        saved = client.post(edit, data={"text": "Deploy", "version": "1"}, follow_redirects=False)
        assert saved.headers["location"].startswith("/?project=")
    assert client.get("/audit/events").text.count(">revised<") == 1


def test_a_corrected_note_of_the_clients_reaches_it(installed, shop, client):
    notes = installed.session(shop).path.with_name("memory")
    write(notes / "project_deploy.md", "Deploys go out on Mondays")
    (note,) = list_memories().memories
    assert "Mondays" not in briefing()
    edit = f"/do/edit?ref={note.ref}&back=/memories/{note.ref}"
    said = client.post(edit, data={"text": "Deploys go out on Fridays"}).text
    assert "is left as it was" in said and "The next greeting has this" in said
    assert "Fridays" in installed.greeting(shop)
