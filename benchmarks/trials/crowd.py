"""16 sessions at once, while an MCP server and the agents write too."""

import asyncio
import os
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from mcp import Client, StdioServerParameters

from trials.world import Result, Session, World, differences, failures, statement, summary

SESSIONS, TURNS, WRITES, AGENT_RUNS = 16, 2, 60, 3


def run(root: Path) -> Iterator[Result]:
    world = World(root)
    world.install()
    world.save("installed")
    calm, faults = _day(world, at_once=1)
    world.restore("installed")
    crowded, more = _day(world, at_once=SESSIONS + 2)
    what = f"{SESSIONS} sessions, {WRITES} MCP writes, {AGENT_RUNS} runs of the agents"
    yield Result(f"{what}: {summary(crowded)}", faults + more + differences(calm, crowded))


def _day(world: World, at_once: int) -> tuple[dict[str, object], list[str]]:
    launcher = str(world.data / "bin/hitherto")
    jobs: list[Callable[[], list[str]]] = [
        lambda: asyncio.run(_remember(launcher)),
        *(partial(_live, Session(world, number)) for number in range(SESSIONS)),
        partial(_improve, launcher),
    ]
    with ThreadPoolExecutor(at_once) as pool:
        faults = [fault for found in pool.map(lambda job: job(), jobs) for fault in found]
    world.counts()  # which waits for the workers
    faults += failures("improve") + failures("status") + world.bugs()
    return world.counts(), faults


def _live(session: Session) -> list[str]:
    session.live(TURNS)
    return session.faults


def _improve(launcher: str) -> list[str]:
    runs = [subprocess.run([launcher, "improve"], capture_output=True) for _ in range(AGENT_RUNS)]
    return [f"improve: {done.stderr.decode()}" for done in runs if done.returncode]


async def _remember(launcher: str) -> list[str]:
    server = StdioServerParameters(command=launcher, args=["serve"], env=dict(os.environ))
    async with Client(server) as client:
        results = [
            await client.call_tool("remember", {"text": statement(number), "key": f"t{number}"})
            for number in range(WRITES)
        ]
    return [f"MCP: {result.content}" for result in results if result.is_error]
