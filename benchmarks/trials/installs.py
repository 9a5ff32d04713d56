"""Install and uninstall, killed before each of their changes to the disk in turn."""

import itertools
import os
import random
import shutil
import signal
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from trials import processes
from trials.processes import command
from trials.world import SEED, Result, World, differences, failures, must, statement

INSTALL, UNINSTALL = ("install", "--yes"), ("uninstall", "--yes")
CHANGES = ("os.rename", "os.remove", "os.symlink", "os.mkdir", "os.rmdir", "subprocess.Popen")
USERS_FILES = {
    ".claude/settings.json": '{\n    "model": "opus"\n}\n',
    ".claude.json": '{"mcpServers": {"other": {"command": "other"}}}',
    ".codex/config.toml": 'model = "any"\n',
    "crontab": "0 9 * * * true\n",
}


def run(root: Path) -> Iterator[Result]:
    world = World(root)
    for name, text in USERS_FILES.items():
        (world.home / name).parent.mkdir(exist_ok=True)
        (world.home / name).write_text(text)
    world.save("new")
    before = _users_files(world)
    world.install()
    world.save("installed")
    installed = _users_files(world)
    yield _kill_the_copying(world, installed)
    world.restore("new")
    shutil.copytree(root / "installed/.hitherto/runtime", world.data / "runtime", symlinks=True)
    world.save("copied")
    yield _kill_each_change(world, "copied", INSTALL, installed, before)
    yield _kill_each_change(world, "installed", UNINSTALL, before, before)
    world.restore("installed")
    must("remember", statement(0))
    world.save("used")
    yield _kill_each_change(world, "used", (*UNINSTALL, "--purge"), before, before)


def _kill_the_copying(world: World, installed: dict[str, object]) -> Result:
    moments, faults, kills = random.Random(SEED), [], 2
    for _ in range(kills):
        world.restore("new")
        assert command(*INSTALL, first=partial(_die_at, moments.randrange(20, 200))).was_killed
        faults += failures(*INSTALL) + differences(installed, _users_files(world))
        faults += failures("status")
    return Result(f"{kills} kills of install while it copies the runtime", faults)


def _kill_each_change(
    world: World, start: str, arguments: tuple[str, ...], calm: dict, original: dict
) -> Result:
    faults = []
    for number in itertools.count():
        world.restore(start)
        if not command(*arguments, first=partial(_die_at, number)).was_killed:
            break
        processes.settle()
        faults += failures(*arguments) + differences(calm, _users_files(world))
        if arguments == INSTALL:
            must(*UNINSTALL)
        faults += differences(original, _users_files(world))
        left = [path.name for path in world.data.glob("*") if path.name in ("bin", "runtime")]
        if "--purge" in arguments:
            left += [path.name for path in world.data.rglob("*") if path.is_file()]
        faults += [f"uninstall left {name}" for name in left]
    name = " ".join(arguments).replace(" --yes", "")
    return Result(f"{number} kills of {name}, one before each change", faults)


def _die_at(number: int) -> None:
    changes = itertools.count()

    def count(event: str, details: tuple[object, ...]) -> None:
        is_idle = event == "os.remove" and not os.path.lexists(str(details[0]))
        if event in CHANGES and not is_idle and next(changes) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)


def _users_files(world: World) -> dict[str, object]:
    return {
        str(path.relative_to(world.home)): path.is_symlink() or path.is_dir() or path.read_bytes()
        for path in world.home.rglob("*")
        if ".hitherto" not in path.parts
    }
