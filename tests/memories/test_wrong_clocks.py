"""The order of writes decides what holds, and a wrong clock does not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import forget, recall, remember
from hitherto.api.import_ import import_history
from hitherto.api.link import link
from hitherto.api.read import read
from tests.support.machines import Machines, states

RIGHT, LATER = "2026-03-20T12:00:00Z", "2028-01-01T00:00:00Z"
WRONG = ["2026-03-20T12:10:00Z", "2027-03-20T12:00:00Z"]
pytestmark = pytest.mark.usefixtures("shop")


@given(
    st.lists(st.sampled_from([RIGHT, "2020-01-01T00:00:00Z", *WRONG]), min_size=2, max_size=4),
    st.uuids(),
)
def test_the_last_write_to_a_key_holds(now, clocks, key):
    for number, time in enumerate(clocks):
        now(time)
        written = remember(f"Note {key.hex[:6]} {number}", key=key.hex[:9], kind="artifact")
        assert written.state == "active"
    for time in (RIGHT, LATER):
        now(time)
        assert read(written.ref).record.text.endswith(f" {number}")


@pytest.mark.parametrize("fast", WRONG)
@pytest.mark.parametrize("how", ["rules", "supersedes", "link"])
def test_a_replacement_ends_what_a_fast_clock_wrote(machine, now, fast, how, monkeypatch):
    now(fast)
    old = remember("The API port is 8080").ref
    now(RIGHT)
    text = "The API port is 9090" if how == "rules" else "Nothing listens any more"
    new = remember(text, supersedes=old if how == "supersedes" else None).ref
    if how == "link":
        link(new, "supersedes", old)
    export = machine.json("export")["path"]
    for time in (RIGHT, LATER):
        now(time)
        assert states() == {"The API port is 8080": "superseded", text: "active"}
    monkeypatch.setenv("HITHERTO_HOME", str(machine.root / "other"))
    import_history(machine.root / export)
    assert states() == {"The API port is 8080": "superseded", text: "active"}


def test_what_a_fast_clock_expired_or_began_goes_back(now):
    remember("The freeze is on", ttl="7d")
    remember("Images go to S3", key="images")
    remember("Images go to R2", key="images", valid_from="2026-06-01")
    now(WRONG[1])
    assert states() == {"The freeze is on": "retired", "Images go to R2": "active"}
    now(RIGHT)
    assert states() == {"The freeze is on": "active", "Images go to S3": "active"}


def test_what_a_fast_clock_forgot_can_be_said_again(now):
    ref = remember("Logs go to Loki").ref
    now(WRONG[1])
    forget(ref, apply=True)
    now(RIGHT)
    assert remember("Logs go to Loki").state == "active" and recall("loki")


def test_a_fast_machine_undoes_no_later_edit_and_purges_no_later_word(machine, monkeypatch, now):
    machines = Machines(machine, monkeypatch)
    machines.on("fast")
    now(WRONG[0])
    remember("Images go to S3", key="images")
    ref = remember("Zanzibar pays in cash").ref
    machines.sync("fast", "right", "fast")
    forget(ref, apply=True, purge=True)
    machines.sync("fast")
    now(RIGHT)
    machines.sync("right")
    assert states() == {"Images go to S3": "active"}
    remember("Images go to R2", key="images")
    remember("Zanzibar pays in cash")
    for time in (RIGHT, LATER):
        now(time)
        for name in ("right", "fast"):
            machines.sync(name)
            assert states() == {"Images go to R2": "active", "Zanzibar pays in cash": "active"}
