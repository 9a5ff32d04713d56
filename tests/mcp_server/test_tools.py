import asyncio
import json
import os
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from hitherto import remember
from hitherto.api.import_ import import_history
from hitherto.api.read import read
from hitherto.mcp_server import tools
from tests.support.decisions import REASON, commit

SERVE = [sys.executable, "-m", "hitherto", "serve"]
pytestmark = pytest.mark.usefixtures("shop")


async def call(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    text = result.content[0].text
    return json.loads(text) if text.startswith("{") else text


def with_client(target, scenario):
    async def run():
        async with Client(target) as client:
            return await scenario(client)

    return asyncio.run(run())


def in_process(scenario):
    return with_client(tools.build(None, in_session=False), scenario)


async def remember_then_recall(client):
    written = await call(client, "remember", text="Prices exclude tax", kind="decision")
    assert (await call(client, "recall", query="prices"))["hits"][0]["ref"] == written["ref"]
    return written["ref"]


def test_seven_tools_in_5_kb_and_no_purge():
    listed = in_process(lambda client: client.list_tools()).tools
    names = {"remember", "recall", "read", "forget", "improve", "link", "events"}
    assert {tool.name for tool in listed} == names
    schema = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in listed])
    assert len(schema) <= 5000 and "purge" not in schema
    assert [t.name for t in listed if t.annotations and t.annotations.read_only_hint] == [
        "recall",
        "read",
    ]


def test_stdio_and_the_session_that_it_cites(machine, shop):
    session = machine.session(shop).user("Note the pricing rule", uuid="asked")
    import_history()
    env = os.environ | {"CLAUDE_CODE_SESSION_ID": session.id, "CLAUDE_PROJECT_DIR": str(shop)}
    server = StdioServerParameters(command=SERVE[0], args=SERVE[1:], env=env, cwd=machine.home)
    memory = read(with_client(server, remember_then_recall)).record
    assert (memory.scope, memory.cites[0].record_id) == ("project", "asked")


@contextmanager
def http_server():
    command = [*SERVE, "--http", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield json.loads("".join(iter(process.stdout.readline, "}\n")) + "}").values()
        finally:
            process.terminate()


def test_http_admits_only_the_holder_of_the_token(machine):
    with http_server() as (url, token):
        bearer = {"Authorization": f"Bearer {token}"}
        http = httpx2.AsyncClient(headers=bearer, timeout=30)
        with_client(streamable_http_client(url, http_client=http), remember_then_recall)
        attempts = [
            {},
            {"Authorization": "Bearer x"},
            bearer | {"Origin": "http://example.invalid"},
        ]
        codes = [httpx2.post(url, json={}, headers=headers).status_code for headers in attempts]
        assert codes == [401, 401, 403]
        port = url.split(":")[2].split("/")[0]
        assert "--port" in machine.run("serve", "--http", "--port", port, code=1).stderr


def test_the_other_tools_and_their_options():
    async def scenario(client):
        items = [{"text": "The staging port is 80", "key": "a"}, {"text": "x", "ttl": "soon"}]
        good, bad = (await call(client, "remember", items=items))["results"]
        assert good["version"] == 1 and "time to live" in bad["error"]
        near = await call(client, "remember", text="The production port is 443")
        assert near["texts"] == {good["ref"]: "The staging port is 80"}
        await call(client, "remember", text="The staging port is 81", key="a", expect_version=1)
        await call(client, "link", source="a", relation="beside", target=near["ref"])
        whole = await call(client, "read", ref="a", history=True, depth=1)
        assert all(part in whole for part in ("is 81", "is 80", "is 443"))
        assert "Would retire" in await call(client, "forget", ref="a")
        await call(client, "forget", ref="a", apply=True)
        assert len((await call(client, "recall"))["memories"]) == 1
        assert (await call(client, "recall", state="retired"))["memories"][0]["key"] == "a"
        await call(client, "events", post="taking the parser", type="claim")
        assert (await call(client, "events", type="claim"))["events"][0]["text"].endswith("parser")
        assert (await call(client, "improve", stats=True))["memories"] == 2

    in_process(scenario)


def test_a_task_gets_what_a_new_session_would_be_told(machine):
    task = "Fix the rounding of refunds in the checkout"
    remember("Refunds are rounded down to the cent in the checkout", kind="decision")
    told = in_process(lambda client: call(client, "recall", task=task))
    assert "rounded down" in told and told == machine.json("briefing", "--for", task)["text"]


def test_why_gives_the_model_what_the_terminal_shows(machine, shop):
    commit(shop, "labels.py", REASON)
    told = in_process(lambda client: call(client, "recall", why="labels.py:1"))
    assert "Print labels in pages" in told
    assert told == machine.run("why", "labels.py:1").stdout.rstrip()


def test_replies_are_previews_and_a_long_text_is_read_in_parts():
    remember("tide " * 5000 + "the end", key="long")

    async def scenario(client):
        assert len(json.dumps(await call(client, "recall", query="tide"))) < 500
        assert "offset=12000" in await call(client, "read", ref="long")
        assert (await call(client, "read", ref="long", offset=24_000)).endswith("the end")

    in_process(scenario)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("remember", {}, "empty"),
        ("remember", {"text": "b", "key": "k", "expect_version": 5}, "It reads: a"),
        ("remember", {"items": [{"text": "x"}] * 501}, "500"),
        ("recall", {"query": "a", "as_of": "whenever"}, "not a date"),
        ("recall", {"query": "a", "task": "b"}, "task alone"),
        ("recall", {"query": "a", "why": "b"}, "why alone"),
        ("recall", {"why": "gone.py:3"}, "no file gone.py"),
        ("forget", {"ref": "k", "purge": True}, "no 'purge'"),
        ("read", {"ref": "k", "depth": 6}, "5"),
    ],
)
def test_errors_reach_the_caller(name, arguments, cause):
    remember("a", key="k")
    result = in_process(lambda client: client.call_tool(name, arguments))
    assert result.is_error and cause in result.content[0].text


@pytest.mark.parametrize("ending", ["closes stdin", "is killed"])
def test_only_protocol_on_stdout_and_a_prompt_exit(installed, ending):
    server = json.loads((installed.home / ".claude.json").read_text())["mcpServers"]["hitherto"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": hello | {"clientInfo": {"name": "t", "version": "1"}},
        },
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "read", "arguments": {"ref": "x"}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    client = subprocess.Popen(["cat"], **pipes)
    command = [server["command"], *server["args"]]
    with subprocess.Popen(command, **pipes | {"stdin": client.stdout}) as process, client:
        lines = [json.dumps({"jsonrpc": "2.0"} | message) for message in messages]
        print(*lines, sep="\n", file=client.stdin, flush=True)
        assert [json.loads(process.stdout.readline())["id"] for _ in range(2)] == [1, 2]
        client.kill() if ending == "is killed" else client.stdin.close()
        assert process.wait(timeout=30) == 0
        assert process.stdout.read() == ""


def test_improve_tells_nothing_of_another_project(machine, shop):
    machine.session(shop).work("Use pnpm, not npm.")
    machine.session(machine.repository("client")).work("No emojis in commit messages.")
    import_history()
    said = str(in_process(lambda client: call(client, "improve")))
    assert "pnpm" in said and "emojis" not in said
