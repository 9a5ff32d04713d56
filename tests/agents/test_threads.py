import pytest

from tests.support.history import findings, night, on

pytestmark = pytest.mark.usefixtures("now", "shop")


@pytest.mark.parametrize(
    ("task", "subject", "is_thread"),
    [
        ("Allow the BSD-2 licence", "Allow BSD-2", False),
        ("Support the ARM-64 build", "Build for ARM-64", False),
        ("Work on ticket TIDE-12", "Add gauges", True),
        ("Work on TIDE-12 today", "TIDE-12: Add gauges", True),
    ],
)
def test_a_name_is_a_ticket_only_where_it_is_used_as_one(machine, shop, task, subject, is_thread):
    on(machine, shop, 1).work(task).commit("1234abc", subject)
    on(machine, shop, 2).work(f"{task} as well")
    night()
    assert bool(findings("thread")) == is_thread
