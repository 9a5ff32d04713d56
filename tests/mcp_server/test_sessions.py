"""The model can list, read and report sessions through `recall` and `read`."""

from hitherto.api.import_ import import_history
from tests.mcp_server.test_tools import call, in_process
from tests.support.history import on


def test_a_listed_session_can_be_read_and_resumed(machine, shop, now):
    cart = on(machine, shop, 2).work("Build the shopping cart").commit("abc1234", "Add a cart")
    tests = on(machine, shop, 19, branch="ci").user("Mend the flaky tests")
    tests.bash("pytest", "1 failed", error=True).reply("Not yet.")
    import_history()

    async def scenario(client):
        async def ids(**arguments):
            return [one["id"] for one in (await call(client, "recall", **arguments))["sessions"]]

        assert await ids(sessions="list") == [tests.id[:8], cart.id[:8]]
        assert await ids(sessions="open") == await ids(branch="ci") == [tests.id[:8]]
        assert await ids(sessions="list", until="7d") == [cart.id[:8]]
        assert await ids(query="what did we do on 2 March?") == [cart.id[:8]]
        assert (await call(client, "recall", query="shopping"))["hits"][0]["session"] == cart.id[:8]
        assert f"claude --resume {cart.id}" in await call(client, "read", ref=cart.id[:8])
        report = await call(client, "recall", sessions="report", since="7d")
        assert "Mend the flaky tests" in report and "cart" not in report
        refused = await client.call_tool("recall", {"sessions": "report", "since": "soonish"})
        assert refused.is_error and "is not a date" in refused.content[0].text
        refused = await client.call_tool("recall", {"sessions": "report", "query": "last month"})
        assert refused.is_error and "takes only since" in refused.content[0].text

    in_process(scenario)
