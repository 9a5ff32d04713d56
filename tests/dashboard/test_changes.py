"""What the buttons do when the store has moved on since their page was shown."""

import re
from html import unescape
from itertools import count

import pytest
from starlette.testclient import TestClient

from hitherto import remember
from hitherto.api.forget import forget
from hitherto.api.read import read
from hitherto.dashboard.app import build
from tests.support.machines import states

PAGES_SHOWN = count()


@pytest.fixture
def client(shop):
    app = build(8000, "token", str(shop))
    return TestClient(app, "http://localhost:8000", cookies={"hitherto-8000": "token"})


@pytest.fixture
def do(client):
    def post(action, *refs, **fields):
        form = {"once": next(PAGES_SHOWN), "ref": list(refs)} | fields
        return client.post(f"/do/{action}?back=/review", data=form)

    return post


def seen(preview):
    return re.search('name="seen" value="([^"]+)"', preview.text)[1]


def test_an_undo_does_not_bring_back_what_was_erased_since(do):
    ref = remember("The harbour is closed", tag="quixote").ref
    saved = do("edit", ref, text="The harbour is closed", tags="")
    forget(text="quixote", purge=True, apply=True)
    assert "erased" in do("undo", of=saved.url.params["done"]).text
    assert not read(ref).record.tags


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_report_does_not_quote_what_was_erased_since(client, do, is_whole):
    ref = remember("Zelda is the harbour master").ref
    pinned = do("pin", ref)
    assert "Zelda" in client.get(pinned.url).text
    forget(**{"ref": ref} if is_whole else {"text": "Zelda"}, purge=True, apply=True)
    assert "Zelda" not in client.get(pinned.url).text


def test_an_undo_faces_what_was_said_since_and_shows_that_first(do):
    ref = remember("The API port is 8080").ref
    saved = do("edit", ref, text="The harbour is closed").url.params["done"]
    remember("The API port is 9090")
    preview = do("undo", of=saved)
    assert states() == {"The harbour is closed": "active", "The API port is 9090": "active"}
    do("undo", of=saved, seen=seen(preview))
    assert states() == {"The API port is 8080": "disputed", "The API port is 9090": "disputed"}


@pytest.mark.parametrize("action", ["forget", "erase"])
def test_a_preview_is_shown_again_if_its_memory_has_changed(do, action):
    ref = remember("Cats purr").ref
    preview = do(action, ref)
    remember("Dogs bark", key=ref)
    assert "Dogs bark" in do(action, ref, seen=seen(preview)).text
    assert states() == {"Dogs bark": "active"}


def test_adding_a_refused_edit_shows_what_it_would_end(client, do):
    ref = remember("The API port is 8080", pin=True).ref
    preview = do("add", ref, text="The API port is 9090")
    assert "superseded" in preview.text and states() == {"The API port is 8080": "active"}
    (address,) = re.findall('href="(/memories/[^"]+)', preview.text)
    assert client.get(unescape(address)).status_code == 200


def test_a_double_click_on_the_very_first_memory_adds_it_once(do):
    assert all("Added." in do("add", text="Cats purr", once="same").text for _ in range(2))


def test_nothing_is_added_to_another_project_than_the_pages(client):
    remember("Cats purr")
    refused = client.post("/do/add?project=gone", data={"text": "Dogs bark"})
    assert "Dogs bark" in refused.text and states() == {"Cats purr": "active"}


def test_a_failed_rejection_does_not_offer_to_save(do):
    refused = do("reject", remember("Cats purr").ref, text="Cats purr")
    assert refused.status_code == 400 and "Save this" not in refused.text


@pytest.mark.parametrize("text", ["Cats " + "purr and " * 90 + "nap", "Cats purr\n\nOwls hoot"])
def test_a_pin_that_the_greeting_cuts_short_says_so(do, text):
    assert "only the start of" in do("pin", remember(text).ref).text
    assert "only the start of" not in do("pin", remember("Dogs bark").ref).text
