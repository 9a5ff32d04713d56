import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from hitherto import remember
from hitherto.api.briefing import briefing
from hitherto.api.read import read
from tests.support.history import night, on
from tests.support.machines import states
from tests.support.shared import require

CHROMIUM = shutil.which("chromium")  # before the tests' own PATH is in place
QUIET = """
    --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync
"""
PAGES = ("/", "/search", "/sessions", "/memories", "/review", "/insights", "/audit")
MARKUP = "<script>document.title='run'</script><img src=x onerror=alert(1)></textarea>`<b>bold</b>`"


@contextmanager
def serving(*command):
    program = [sys.executable, "-m", "hitherto", *command, "--no-browser"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if line.startswith("http")).strip()
        finally:
            server.terminate()


@pytest.fixture
def url(shop):
    with serving("dashboard") as address:
        yield address


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url.partition("/?")[0], follow_redirects=True) as session:
        assert session.get(url).status_code == 200
        yield session


@pytest.fixture
def page(url, machine, monkeypatch):
    # Debian's chromium is a shell script, and its sockets need a short path.
    env = {"PATH": "/usr/bin:/bin", "HOME": str(machine.home)}
    monkeypatch.delenv("TMPDIR")
    with sync_playwright() as playwright:
        path = require(CHROMIUM, "needs chromium on the PATH")
        tab = playwright.chromium.launch(
            executable_path=path, args=QUIET.split(), env=env
        ).new_page()
        complaints = []
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", complaints.append)
        tab.goto(url)
        yield tab
        assert complaints == []


def test_only_the_owner_gets_in_and_only_from_our_pages(url, client):
    ref, base = remember("Prices exclude tax").ref, str(client.base_url)
    for path in (*PAGES, "/static/app.js", "/?token=wrong"):
        assert httpx.get(base + path).status_code == 401
    assert httpx.post(f"{base}/memories/{ref}/forget").status_code == 401
    assert client.get("/", headers={"Host": "evil.invalid"}).status_code == 403
    for origin in ("http://evil.invalid", "http://127.0.0.1:1", "null"):
        assert client.post(f"/memories/{ref}/forget", headers={"Origin": origin}).status_code == 403
    assert client.get(f"/memories/{ref}/forget").status_code == 405
    assert states() == {"Prices exclude tax": "active"}
    assert "HttpOnly" in client.get(url).headers["set-cookie"]
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]


def test_an_empty_store_says_what_to_do(client):
    assert all(client.get(path).status_code == 200 for path in PAGES)
    assert "hitherto import" in client.get("/").text


def test_bad_addresses_and_a_late_edit_get_a_message(client):
    ref = remember("Deploy from tags", key="deploy").ref
    remember("Deploy from main", key="deploy")
    late = client.post(f"/memories/{ref}/edit", data={"text": "Deploy by hand", "version": "1"})
    assert late.status_code == 400 and "Deploy from main" in late.text and "by hand" in late.text
    for path in ("/nowhere", "/memories/m000", f"/sessions/{'9' * 30}", "/episodes/e1"):
        assert client.get(path).status_code == 404
    assert "is not a date" in client.get("/search?q=x&as_of=soon&page=²").text


def test_a_busy_port_is_named(machine):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = machine.run("dashboard", "--no-browser", "--port", busy.getsockname()[1], code=1)
    assert "already in use" in done.stderr and "--port" in done.stderr


def test_search_as_you_type_and_as_of_a_date(page):
    remember("The API port is 8080", key="port", valid_from="2026-01-05")
    remember("The API port is 9090", key="port")
    assert "token" not in page.url
    page.keyboard.press("/")
    page.get_by_role("searchbox").press_sequentially("api port")
    expect(page.locator("#results")).to_contain_text(re.compile(r"9090.*\d.match", re.S))
    page.get_by_label("As of").fill("2026-02-01")
    expect(page.locator("#results")).to_contain_text("8080")


def test_edit_pin_forget_and_undo(page):
    ref = remember("Prices exclude tax").ref
    page.keyboard.press("4")
    page.get_by_text("Prices exclude tax").click()
    page.get_by_text("Edit").click()
    page.get_by_label("Text").fill("Prices include tax\n\nWhy: the law")
    for label in ("Save", "Pin", "Forget"):
        page.get_by_role("button", name=label).click()
    expect(page.get_by_role("status")).to_contain_text("Forgotten")
    assert states() == {"Prices include tax\n\nWhy: the law": "retired"}
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".version")).to_have_count(2)
    assert (read(ref).record.state, read(ref).record.pinned) == ("active", True)


def test_review(page, machine, shop):
    on(machine, shop, 2).user("Use pnpm, not npm.")
    night()
    remember("We use MySQL")
    remember("We use Postgres")
    page.keyboard.press("5")
    page.locator(".option", has_text="MySQL").get_by_role("button").click()
    expect(page.get_by_role("blockquote")).to_contain_text("Use pnpm, not npm")
    page.get_by_role("textbox").fill("Use pnpm")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert set(states("active")) == {"Use pnpm", "We use MySQL"}


def test_markup_stays_text_on_every_page_and_in_a_narrow_window(page, machine, shop):
    on(machine, shop, 2, branch=MARKUP).work(f"Never use {MARKUP}", path=MARKUP).bash(MARKUP)
    night()
    ref = remember(MARKUP, tag="<b>x", author="<b>", pin=True).ref
    page.set_viewport_size({"width": 380, "height": 700})
    for path in (*PAGES, "/search?q=script", "/sessions/1", f"/memories/{ref}"):
        assert page.goto(re.sub(r"(?<=\d)/.*", path, page.url, count=1)).ok
        assert page.title() != "run" and page.locator("main :is(script, img)").count() == 0
        assert page.locator("main").evaluate("() => document.body.scrollWidth") <= 380
    expect(page.locator(".statement")).to_contain_text("<img src=x")
    page.keyboard.press("1")
    assert page.locator(".greeting").text_content() == briefing()


def test_the_demo_shows_the_real_thing_and_leaves_nothing(machine):
    before = set(machine.root.rglob("*"))
    scenes = [scene["text"] for scene in machine.json("demo", env={"HITHERTO_OFF": "1"})["scenes"]]
    assert "Pitfall" in scenes[2] and "SQLite" in scenes[2] and "We use Redis" not in scenes[2]
    assert (
        "docker compose up" in scenes[3] and "We use Redis" in scenes[4] and "0 hits" in scenes[5]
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
