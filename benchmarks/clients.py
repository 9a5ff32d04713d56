"""Time the hooks of every client, as `hooks.py` does for Claude Code and on the same store.

Each runs as its client's files name it, with a payload in that client's shape. OpenCode's plugin
starts the launcher without a shell; its own JavaScript is not counted.

Usage: .venv/bin/python benchmarks/clients.py [EPISODES [RUNS [CLIENT...]]]
"""

import ctypes
import json
import os
import random
import sys
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from common import hitherto, scratch_home, timed

from hitherto import clients
from hitherto.capture import backlog
from hitherto.clients import Client
from hitherto.clients.parts import hook_command
from hitherto.system import paths
from hooks import ADOPT_ORPHANS, FAILURE, Run, fill, report, said

OUTPUT = "a line of output\n" * 200


def result(client: Client, output: str, code: int) -> dict:
    """How the client's hook is told of a call's end."""
    if client.name == "gemini":
        return {"tool_response": {"llmContent": output + f"\nExit Code: {code}" * bool(code)}}
    if client.name == "copilot":
        text = f"{output}\n<shellId: 0 completed with exit code {code}>"
        return {"tool_result": {"text_result_for_llm": text}}
    if client.name == "codex":
        return {"tool_response": output, "tool_use_id": "call_1"}
    return {"error" if code else "tool_response": output}


def cases(client: Client, runs: int) -> dict[str, tuple[str, list[dict]]]:
    def command(line: str, output: str, code: int = 0) -> list[dict]:
        call = {"tool_name": client.shells[0], "tool_input": {"command": line}}
        return [call | result(client, output, code)] * runs

    def read(path: str) -> list[dict]:
        call = {"tool_name": "Read", "tool_input": {client.file_argument: path}}
        is_by_command = client.name == "codex"
        return (
            command(f"cat {path}", OUTPUT)
            if is_by_command
            else [call | result(client, OUTPUT, 0)] * runs
        )

    failure = "failure" if "failure" in client.moments.values() else "call"
    return {
        "a read": ("call", read("app.py")),
        "a command": ("call", command("git log | head", OUTPUT)),
        "a hint on a file": ("call", read("db/schema.sql")),
        "a hint on a failure": (
            failure,
            command("bun run lint", f"{FAILURE['error']}\n1 failed", 1),
        ),
        "a prompt": (
            "prompt",
            [{"prompt": p} for p in random.Random(2).sample(said("user"), runs)],
        ),
        "the greeting": ("greeting", [{"source": "startup"}] * runs),
    }


def hook(client: Client, moment: str, fields: dict) -> tuple[float, bytes]:
    event = next(name for name, own in client.moments.items() if own == moment)
    named = [] if client.name == clients.USUAL else [client.name]
    command = ["/bin/sh", "-c", hook_command(event, *named)]
    if client.name == "opencode":
        command = [paths.launcher(), "hook", event, client.name]
    return timed(command, json.dumps({"hook_event_name": event, **fields}).encode())


def of_case(home: Path, client: Client, moment: str, payloads: list[dict]) -> Iterator[Run]:
    place = {"cwd": str(home / "project")}
    if client.name == "codex":  # whose rollout has the exit code
        rollout, code = home / "rollout.jsonl", int("Exit code" in json.dumps(payloads[0]))
        header = {"type": "session_meta", "timestamp": "2026-03-09", "payload": {"id": "s"}}
        rollout.write_text(f'{json.dumps(header)}\n{{"id": "call_1", "exit_code":{code}}}\n')
        place["transcript_path"] = str(rollout)
    elif client.name in ("claude", "gemini"):
        place["transcript_path"] = f"{client.roots(client.home())[0]}/project/new.jsonl"
    for opening in ("greeting", "prompt"):  # which leave no backlog
        hook(client, opening, {"session_id": "first", "prompt": "hi", **place})
    for fields in payloads:
        ids = {"session_id": str(uuid.uuid4()), **place}
        if moment == "call":  # which notes the files that have something to say
            hook(client, "prompt", ids | {"prompt": "go on"})
        if moment == "greeting" and client.greets_with_prompt:
            hook(client, moment, ids | fields)
            yield partial(hook, client, "prompt", ids | {"prompt": "hi"})
        else:
            yield partial(hook, client, moment, ids | fields)
        for entry in backlog.spool_entries():  # as the end of the turn would
            os.unlink(entry)


if __name__ == "__main__":
    episodes, runs = map(int, [*sys.argv[1:3], *("100000", "40")[len(sys.argv) - 1 :]])
    ctypes.CDLL(None).prctl(ADOPT_ORPHANS, 1)
    with scratch_home() as home:
        hitherto("install", "--yes", "--no-cron", "--no-import")
        fill(home, episodes)
        for client in map(clients.get, sys.argv[3:] or clients.NAMES):
            for name, (moment, payloads) in cases(client, runs).items():
                report(f"{client.title}: {name}", of_case(home, client, moment, payloads))
