import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from hitherto import remember
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.api.link import link
from hitherto.api.mute import list_muted
from hitherto.api.read import list_memories, read
from tests.support.client import claude, tool
from tests.support.dashboard import PAGES, serving
from tests.support.history import night, on
from tests.support.machine import write
from tests.support.machines import Machines, states
from tests.support.shared import require

CHROMIUM = shutil.which("chromium")  # before the tests' own PATH is in place
QUIET = """
    --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync
"""
MARKUP = "<script>document.title='run'</script><img src=x onerror=alert(1)></textarea>`<b>bold</b>`"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    # Debian's chromium is a shell script, and its sockets need a short path.
    env = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path_factory.mktemp("browser"))}
    path = require(CHROMIUM, "needs chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET.split(), env=env)


@pytest.fixture
def tab(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        opened, complaints = context.new_page(), []
        opened.on("console", lambda message: complaints.append(message.text))
        opened.on("pageerror", lambda error: complaints.append(str(error)))
        yield opened
        assert [said for said in complaints if not re.search("status of 40|net::ERR", said)] == []


@pytest.fixture
def page(tab, shop):
    with serving("dashboard") as url:
        tab.goto(url.replace("/?", "/search?"))
        yield tab


def go(page, path):
    return page.goto(re.sub(r"(?<=\d)/.*", path, page.url, count=1))


def press(page, *labels):
    for label in labels:
        with page.expect_navigation():
            page.get_by_role("button", name=label, exact=True).first.click()


def edit(page, ref, text):
    go(page, f"/memories/{ref}")
    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("Text", exact=True).fill(text)


def shows(page, text, where="main"):
    expect(page.locator(where)).to_contain_text(text)


def test_audit_is_what_the_real_client_received(installed, shop, page):
    run, allowed = tool("Bash", command="sh check.sh"), ["--allowedTools", "Bash"]
    write(shop / "check.sh", '[ -f ready ] || { echo "Error: TIDE_TABLE is not set"; exit 1; }')
    script = [run, tool("Bash", command="touch ready"), run, "Done."]
    for _ in range(2):
        claude(installed, shop, "Fix the check", script, allowed)
        (shop / "ready").unlink()
    ref = remember("Buffers hold 2 ** 8 readings", pin=True).ref
    received = claude(installed, shop, "Run the check again", [run, "Ah."], allowed)[-1]
    assert "Then ran `touch ready`" in received
    remember("Buffers hold 512 readings", key=ref)
    go(page, "/audit")
    deliveries = page.locator("details[open] .delivery").all()
    sent = ["\n".join(one.locator("pre").all_text_contents()) for one in deliveries]
    assert "2 ** 8 readings" in sent[0] and "touch ready" in sent[-1]
    assert len(sent) == len(re.findall("Hitherto: (?:records|past|this)", received))
    for text, shown in zip(sent, deliveries, strict=True):
        assert json.dumps(text, ensure_ascii=False)[1:-1] in received
        expect(shown).to_contain_text(f"{len(text):,} characters · set off by")
    expect(deliveries[-1]).to_contain_text(re.compile("TIDE_TABLE.*overcome in 2 earlier", re.S))
    page.get_by_role("link", name="Open the session").first.click()
    page.get_by_text("What it was told").click()
    page.locator(".item", has_text="2 ** 8").get_by_label("Mute").click()
    shows(page, "Muted.", ".notice[role=status]")
    assert [one.ref for one in list_muted()] == [ref]
    go(page, "/audit/events")
    expect(page.locator(".log a")).to_have_text([re.compile("512"), re.compile(r"2 \*\* 8")])
    go(page, "/audit/cost")
    shows(page, "failure", ".numbers")


def test_the_overview_agrees_with_status_and_a_pin_with_the_greeting(installed, machine, page):
    remember("Posts are Markdown", project=machine.repository("blog"))
    artifact = remember("The launch plan", kind="artifact").ref
    go(page, "/")
    shows(page, "No trouble found", "#health")
    expect(page.locator(".figures dd")).to_have_text(["0", "0", "1"])
    installed.crontab.unlink()
    installed.sql(
        "UPDATE meta SET value = '2020-01-01T00:00:00.000Z' WHERE key = 'scheduled_since'"
    )
    page.reload()
    checks = installed.checks(code=3)
    for name in ("schedule", "agents"):
        assert checks[name]["state"] == "warn"
        shows(page, checks[name]["detail"].replace("`", ""), "#health")
    go(page, f"/memories/{artifact}")
    press(page, "Pin")
    shows(page, "The next greeting leaves out", ".reach")
    old = remember("The API port is 8080").ref
    remember("The API port is 9090")
    go(page, f"/memories/{old}")
    press(page, "Forget", "Forget", "Bring back")
    shows(page, "it does not hold: it is superseded")
    press(page, "Restore", "Go ahead", "Pin")
    shows(page, "The next greeting has", ".reach")
    assert old in briefing()


def test_no_change_is_a_surprise(page, machine, shop):
    ref = remember("Prices exclude tax").ref
    link(remember("Invoices add it at the end", pin=True).ref, "cites", ref)
    remember("The API port is 8080", pin=True)
    before = states()
    go(page, f"/memories/{ref}")
    press(page, "Forget")
    shows(page, re.compile("Invoices add it.*pinned.*stale", re.S))
    assert states() == before
    press(page, "Forget")
    shows(page, "Invoices add it", "[role=status]")
    press(page, "Undo")
    edit(page, ref, "The API port is 9090")
    press(page, "Save")
    shows(page, re.compile("8080.*pinned.*superseded", re.S))
    press(page, "Go ahead", "Undo")
    assert states() == before

    edit(page, ref, "Prices include tax")
    remember("Prices exclude shipping", key=ref)
    press(page, "Save")
    shows(page, "now reads: Prices exclude shipping")
    page.get_by_role("button", name="Save this").dblclick()
    shows(page, "Saved.")
    assert read(ref).record.text == "Prices include tax"

    on(machine, shop, 2).user("Use pnpm, not npm.")
    on(machine, shop, 3).user("Please don't add comments to the code.")
    night()
    remember("We use MySQL", pin=True)
    rival = remember("We use Postgres").ref
    go(page, f"/memories/{rival}")
    press(page, "Keep only this", "Go ahead")
    assert read(rival).record.pinned and states()["We use MySQL"] == "superseded"
    page.keyboard.press("5")
    page.get_by_role("textbox").last.fill("Use pnpm")
    press(page, "Accept", "Accept")
    shows(page, "Nothing to review")
    assert states()["Use pnpm"] == "active"


def test_adding_filtering_and_changing_many(page, machine):
    remember("Posts are Markdown", project=machine.repository("blog"))
    for number in range(26):
        remember(f"gauge-{number}", kind="artifact")
    go(page, "/memories")
    page.get_by_text("Add a memory").click()
    page.keyboard.type("3 days for the Café")
    press(page, "Add")
    page.get_by_role("link", name="Older").click()
    shows(page, "26 to 27 of 27")
    page.get_by_label("Select all").check()
    press(page, "Pin")
    page.get_by_role("link", name="Newer").click()
    page.locator("#pin").select_option(label="pinned (2)")
    shows(page, "1 to 2 of 2")
    page.get_by_label("Select all").check()
    page.get_by_label("Move to").select_option(label="blog")
    press(page, "Move")
    assert len(list_memories(project=machine.home / "blog").memories) == 3
    go(page, "/memories")
    page.get_by_label("Words").fill("CAFÉ")
    expect(page.locator("#source option")).to_have_text(["any (1)", "user (1)"])
    shows(page, "Café", "mark")


def test_an_erasure_reaches_a_second_machine(tab, machine, monkeypatch):
    machines = Machines(machine, monkeypatch)
    machines.on("desk")
    ref = remember("The harbour master is Zelda Quixote").ref
    machines.sync("desk", "laptop")
    assert b"Quixote" in machine.stored_bytes()
    machines.on("desk")
    with serving("dashboard") as url:
        tab.goto(url.replace("/?", f"/memories/{ref}?"))
        press(tab, "Erase for good")
        shows(tab, re.compile("Would purge 1 memory.*other machines until they sync", re.S))
        press(tab, "Erase for good")
        shows(tab, "Erased for good: 1 memory")
        assert "Quixote" not in tab.content()
    machines.sync("desk", "laptop")
    assert states() == {} and b"Quixote" not in machine.stored_bytes()


def test_getting_around(tab, machine, shop):
    long = on(machine, shop, 2, hour=23, pace=1000).work("Add tide alerts")
    long.reply("Notes. " * 150 + "\n\n```python\nbarometer = 2 ** 8\n```").user("Thanks")
    on(machine, machine.repository("fork/shop"), 9).work("Read the barometer hourly")
    import_history()
    ref = remember("The API port is 8080", key="port", valid_from="2026-01-05").ref
    remember("The API port is 9090", key="port")
    with serving("dashboard", "--project", machine.home / "fork/shop") as url:
        tab.goto(url)
        assert "token" not in tab.url
        tab.locator(".switcher summary").click()
        tab.get_by_role("link", name="shop (~/shop)").click()
        expect(tab.locator(".bars a[href]")).to_have_count(2)
        tab.locator(".bars a[href]").first.click()
        shows(tab, "Add tide alerts", ".report")
        tab.get_by_text("Copy the resume command").click()
        shows(tab, "Copied")
        assert long.id in tab.evaluate("() => navigator.clipboard.readText()")
        tab.get_by_role("link", name="All", exact=True).click()
        expect(tab.locator(".timeline time a")).to_have_text(["3 Mar 2026", "2 Mar 2026"])

        tab.keyboard.press("/")
        tab.get_by_role("searchbox").press_sequentially("barometer")
        tab.keyboard.press("Escape")
        tab.keyboard.press("/")
        expect(tab.get_by_role("searchbox")).to_have_value("barometer")
        tab.get_by_label("All projects").check()
        shows(tab, "shop (~/fork/shop)", "#results")
        tab.locator("#results a", has_text="shop (~/shop)").first.click()
        expect(tab.locator("details[open] pre code")).to_have_text("barometer = 2 ** 8")
        expect(tab.locator(".day")).to_have_text(["2 Mar 2026", "3 Mar 2026"])
        tab.goto(re.sub(r"/sessions/\d+", "/nowhere", tab.url))
        tab.get_by_role("link", name="Go to the overview").click()
        shows(tab, "shop (~/shop)", ".switcher summary")
        tab.keyboard.press("/")
        tab.get_by_role("searchbox").fill("api port")
        shows(tab, re.compile(r"9090.*\d.match", re.S), "#results")
        tab.get_by_label("As of").fill("2026-02-01")
        shows(tab, "8080", "#results")

        edit(tab, ref, "Never mind")
        tab.get_by_role("button", name="Cancel").click()
        tab.get_by_text("Edit", exact=True).click()
        tab.keyboard.type(" for 3 days")
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_role("alert")).to_contain_text("does not answer")
    expect(tab.get_by_label("Text", exact=True)).to_have_value("The API port is 9090 for 3 days")


def test_markup_stays_text_on_every_page_and_in_a_narrow_window(page, machine, shop):
    on(machine, shop, 2, branch=MARKUP).work(f"Never use {MARKUP}", path=MARKUP).bash(MARKUP)
    night()
    ref = remember(MARKUP, tag="<b>x", author="<b>", pin=True).ref
    page.set_viewport_size({"width": 360, "height": 700})
    for path in (*PAGES, "/search?q=script", "/sessions/1", f"/memories/{ref}"):
        assert go(page, path).ok
        assert page.title() != "run" and page.locator("main :is(script, img)").count() == 0
        assert page.locator("main").evaluate("() => document.body.scrollWidth") <= 360
    expect(page.locator(".statement")).to_contain_text("<img src=x")
    page.keyboard.press("1")
    assert page.locator(".greeting").text_content() == briefing()
