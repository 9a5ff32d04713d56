"""A damaged store: hooks stay harmless, `status` names the cure, and the cure loses nothing."""

import json
import random
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from trials import processes
from trials.processes import command
from trials.world import (
    SEED,
    Result,
    Session,
    World,
    differences,
    failures,
    must,
    statement,
    summary,
)

PAGE, PAGES = 4096, 12
Damage = Callable[[bytes], bytes | None]


def run(root: Path) -> Iterator[Result]:
    world, noise = World(root), random.Random(SEED)
    world.install()
    _use(world)
    world.save("used")
    Session(world, 9).live(1)
    must("stats")
    calm = world.counts()

    def overwrite_a_page(data: bytes) -> bytes:
        start = noise.randrange(1, len(data) // PAGE) * PAGE
        return data[:start] + noise.randbytes(PAGE) + data[start + PAGE :]

    kinds: dict[str, list[Damage]] = {
        "a ruined header": [lambda data: bytes(100) + data[100:]],
        "a file cut in half": [lambda data: data[: len(data) // 2]],
        "an emptied file": [lambda _: b""],
        "a missing file": [lambda _: None],
        f"a random page overwritten, {PAGES} times": [overwrite_a_page] * PAGES,
    }
    for name, damages in kinds.items():
        faults = [fault for damage in damages for fault in _survive(world, damage, calm)]
        yield Result(f"{name}: {summary(calm)}", faults)
    yield from _with_nothing_else(world, noise)


def _with_nothing_else(world: World, noise: random.Random) -> Iterator[Result]:
    """No backup and no transcripts. A bad page may cost its own rows, and no others."""
    world.restore("used")
    for number in range(10, 40):
        Session(world, number).write(8)
    total = json.loads(must("stats", "--json"))["episodes"]
    for folder in (world.data / "backups", world.home / ".claude/projects"):
        shutil.rmtree(folder)
    with closing(sqlite3.connect(world.database)) as db:
        db.execute("VACUUM")
    world.save("alone")
    data = world.database.read_bytes()
    pages = range(0, len(data), PAGE)
    starts = {
        "the first page": [0],
        f"each of {4 * PAGES} random pages": noise.sample(pages, 4 * PAGES),
    }
    for name, chosen in starts.items():
        faults, lost = [], []
        for start in chosen:
            world.restore("alone")
            world.database.write_bytes(data[:start] + bytes(PAGE) + data[start + PAGE :])
            must("repair")
            lost.append(total - json.loads(must("stats", "--json"))["episodes"])
            on_the_page = len(re.findall(rb"e[0-9a-f]{12}", data[start : start + PAGE]))
            if lost[-1] > max(on_the_page, 1):  # an overflow page has no ref, and one row's end
                faults.append(f"page {start // PAGE + 1} cost {lost[-1]} episodes")
            faults += failures("status") + world.bugs()
        yield Result(
            f"{name} zeroed, with no other copy: at most {max(lost)} of {total} lost", faults
        )


def _use(world: World) -> None:
    """After the backup, a transcript goes, and memories are written, edited and forgotten."""
    sessions = [Session(world, number).write(3) for number in range(4)]
    for number in range(4):
        must("remember", statement(number), "--key", f"t{number}")
    must("improve")
    sessions[0].path.unlink()
    Session(world, 4).write(3)
    must("remember", statement(4))
    must("remember", statement(5), "--key", "t1")
    must("forget", "t2", "--apply")
    with closing(sqlite3.connect(world.database)) as db:
        db.execute("VACUUM")  # so that every page matters


def _survive(world: World, damage: Damage, calm: dict[str, object]) -> list[str]:
    world.restore("used")
    damaged = damage(world.database.read_bytes())
    world.database.unlink() if damaged is None else world.database.write_bytes(damaged)
    session = Session(world, 9)
    session.live(1)
    processes.settle()
    status, faults = command("status"), session.faults
    if status.code != 1 or "hitherto repair" not in status.output:
        faults.append(f"status exited {status.code} and did not name the cure")
    if not Path(json.loads(must("repair", "--json"))["kept"] or "").is_file():
        faults.append("the damaged file was not kept")
    return faults + differences(calm, world.counts()) + failures("status")
