"""Having the SDK take over a connection on stdio that `opening` has served so far."""

import json
import sys
from collections.abc import AsyncIterator

import anyio
from mcp.server import MCPServer
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage


def serve(server: MCPServer, agreed: str | None, pending: bytes) -> None:
    """Serve the ``pending`` line and the rest of stdin.

    If a handshake has ``agreed`` on a version, the SDK is given one too, and its reply is dropped.
    """
    anyio.run(_serve, server, _handshake(agreed) if agreed else [], pending)


def _handshake(version: str) -> list[bytes]:
    client = {"name": "hitherto", "version": ""}
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, object]] = [
        {"id": "handover", "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
    ]
    return [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]


async def _serve(server: MCPServer, handshake: list[bytes], pending: bytes) -> None:
    core = server._lowlevel_server  # the only way to run it on streams of our own
    to_client, replies = anyio.create_memory_object_stream[SessionMessage]()
    stdin = _lines([*handshake, pending])
    async with (
        stdio_server(stdin) as (requests, stdout),  # type: ignore[arg-type]  # it only iterates
        anyio.create_task_group() as tasks,
        stdout,
    ):
        tasks.start_soon(core.run, requests, to_client, core.create_initialization_options())
        if handshake:
            await anext(replies, None)
        async for reply in replies:
            await stdout.send(reply)


async def _lines(first: list[bytes]) -> AsyncIterator[str]:
    for line in first:
        yield line.decode(errors="replace")
    async for line in anyio.wrap_file(sys.stdin.buffer):
        yield line.decode(errors="replace")
