"""What programs may rely on. Each line of surface.txt was released, so it must stay true.

To release an addition, add its line. The test names those that are missing.
"""

import asyncio
import inspect
import json
import subprocess
import sys

import click

import hitherto
from hitherto import cli, config
from hitherto.api import review
from hitherto.mcp_server import tools
from tests.support.history import night, on
from tests.support.machine import git, write
from tests.support.shared import ROOT

RELEASED = ROOT / "tests/released/surface.txt"


def options():
    for name in cli.COMMANDS:
        for one in cli.hitherto.get_command(click.Context(cli.hitherto), name).params:
            spellings = one.opts + one.secondary_opts
            if isinstance(one, click.Argument):
                spellings = ["ARGUMENT" if one.required else "[ARGUMENT]"]
            value = " VALUE" * (isinstance(one, click.Option) and not one.is_flag)
            yield from (f"command {name} {spelling}{value}" for spelling in spellings)


def mcp_arguments():
    server = tools.build(".", in_session=False)
    yield from (f"mcp prompt {prompt.name}" for prompt in asyncio.run(server.list_prompts()))
    for tool in asyncio.run(server.list_tools()):
        for name, field in tool.input_schema["properties"].items():
            need = " required" * (name in tool.input_schema.get("required", ()))
            yield f"mcp {tool.name} {name} {field.get('type')}{need}"


def python_names():
    for name in hitherto.__all__:
        public = getattr(hitherto, name)
        yield f"python {name}"
        for one in inspect.signature(public).parameters.values() if name.islower() else ():
            default = "" if one.default is one.empty else f"={one.default!r}"
            yield f"python {name} {'*' * (one.kind == one.KEYWORD_ONLY)}{one.name}{default}"


def paths_in(value, path):
    if isinstance(value, list):
        yield from (found for item in value for found in paths_in(item, f"{path}[]"))
    elif isinstance(value, dict) and not path.endswith(".explain"):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from paths_in(inner, f"{path}.{key}")


def json_fields(machine, shop):
    session = on(machine, shop, 2).work("Use pnpm, not npm.")
    night("consolidate")
    machine.run("remember", "We use MySQL", "--key", "db", env={"CODEX_THREAD_ID": session.id})
    write(shop / ".cursorrules", "Use tabs")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Use tabs")
    batch = write(machine.root / "batch", json.dumps({"text": "We use Postgres"}))
    git(machine.root, "init", "--bare", "remote.git")
    candidate = review.questions()[0].ref
    for call in (
        ("install", "--yes"),
        ("status",),
        ("briefing",),
        ("briefing", "--for", "Use pnpm"),
        ("briefing", "--since", "2026-03-01"),
        ("remember", "Prices exclude tax", "--key", "tax"),
        ("remember", "--batch", batch),
        ("recall", "pnpm tax", "--context", "1", "--explain"),
        ("recall", "prices", "--answer"),
        ("recall", "2 March 2026"),
        ("read", session.id),
        ("remember", "Refunds go through the outbox", "--kind", "decision"),
        ("link", "db", "see", "tax"),
        ("list",),
        ("read", "db", "--history", "--depth", "1"),
        ("forget", "tax"),
        ("mute", "tax"),
        ("mute",),
        ("share", "tax"),
        ("share",),
        ("why", ".cursorrules"),
        ("events",),
        ("events", "--post", "hello"),
        ("import",),
        ("export",),
        ("sync", machine.root / "remote.git"),
        ("improve",),
        ("review",),
        ("review", "--reject", candidate),
        ("stats",),
        ("sessions",),
        ("sessions", "pnpm"),
        ("projects",),
        ("repair",),
        ("pause",),
        ("resume",),
        ("demo",),
        ("uninstall", "--yes"),
    ):
        yield from paths_in(machine.json(*call), f"json {call[0]} ")
        if call[0] == "install":
            machine.greeting(shop)  # for stats to count


def test_all_that_was_released_is_still_there_and_nothing_slips_in(prebuilt, shop):
    top = config.Config()._asdict().items()
    defaults = {key: value._asdict() if isinstance(value, tuple) else value for key, value in top}
    settings = set(paths_in(defaults, "setting ")) - {"setting .stamp"}
    now = {*options(), *mcp_arguments(), *python_names(), *settings, *json_fields(prebuilt, shop)}
    released = set(RELEASED.read_text().splitlines())
    assert not released - now, "\n".join(["This would break programs:", *sorted(released - now)])
    assert not now - released, "\n".join([f"Add to {RELEASED.name}:", *sorted(now - released)])


def test_the_reference_is_up_to_date():
    printed = subprocess.check_output([sys.executable, ROOT / "scripts/reference"], text=True)
    assert printed == (ROOT / "docs/reference.md").read_text(), "Run scripts/reference"
