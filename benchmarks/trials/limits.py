"""Each limit, at it and one past it, in a process whose memory and time are capped."""

import itertools
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from trials.world import PARTS, Result, Session, World, must, statement

KB, MB = 1 << 10, 1 << 20
MEMORY, SECONDS = 1024 * MB, 20  # of address space, and of processor time
BATCH = """
import sys
from hitherto import HithertoError
from hitherto.api.remember import remember_many
items = [{"text": f"Ticket T{n} concerns part_{n}.py"} for n in range(int(sys.argv[1]))]
try:
    print(sum(hasattr(one, "ref") for one in remember_many(items, None, None)))
except HithertoError as error:
    sys.exit(str(error))
"""


class Capped(NamedTuple):
    code: int
    output: str
    seconds: float
    megabytes: float


Try = Callable[[World, int], tuple[Capped, bool]]  # the run, and whether all of it was taken


def run(root: Path) -> Iterator[Result]:
    world = World(root)
    world.install()
    must("remember", statement(1000), "--key", "start")
    world.save("used")
    limits: list[tuple[str, Try, int, str]] = [
        ("a hook payload of 64 MB", _payload, 64 * MB, "64 MB"),
        ("a transcript line of 64 MB", _line, 64 * MB, "64 MB"),
        ("an episode of 64 KB", _episode, 64 * KB, "head and tail"),
        ("a memory of 256 KB", _memory, 256 * KB, "256 KB"),
        ("a batch of 500", _batch, 500, "500"),
        ("a page of 100", _page, 100, "100"),
        ("a walk of depth 5", _walk, 5, "5"),
    ]
    for name, attempt, limit, message in limits:
        world.restore("used")
        under, is_taken = attempt(world, limit)
        faults = [f"at the limit: {under.code} {under.output[-200:]}"] * (not is_taken)
        world.restore("used")
        over, is_taken = attempt(world, limit + 1)
        if is_taken or over.code not in (0, 1, 2) or message not in over.output:
            faults.append(f"past the limit: {over.code} {over.output[-200:]}")
        costs = (f"{one.seconds:.1f} s, {one.megabytes:.0f} MB" for one in (under, over))
        yield Result(f"{name}: {'; past it '.join(costs)}", faults + world.bugs())


def _payload(world: World, size: int) -> tuple[Capped, bool]:
    session = Session(world, 0).write(1)
    given = _padded(world.root / "input", session.payload("UserPromptSubmit", prompt="@"), size)
    done = _capped(world.data / "bin/hitherto", "hook", "UserPromptSubmit", given=given)
    logged = "".join(path.read_text() for path in world.data.glob("logs/*.log"))
    is_taken = not done.code and not logged and any(world.data.glob("spool/*"))
    return done._replace(output=logged), is_taken


def _line(world: World, size: int) -> tuple[Capped, bool]:
    session = Session(world, 0)
    path = _padded(world.root / "long.jsonl", session.line("user", "@"), size)
    with path.open("a") as file:
        file.write(f"\n{session.line('user', 'The line after it')}\n")
    done, texts = _hitherto(world, "import", path), _episodes(world)
    return done, len(texts) == 2 if "The line after it" in texts else size > 64 * MB


def _episode(world: World, size: int) -> tuple[Capped, bool]:
    text = f"head {'word ' * size}"[: size - 5] + " tail"
    session = Session(world, 0)
    session.record("user", text)
    done, [stored] = _hitherto(world, "import", session.path), _episodes(world)
    return done._replace(output=f"{stored[:4]} and {stored[-4:]}"), stored == text


def _memory(world: World, size: int) -> tuple[Capped, bool]:
    done = _hitherto(world, "remember", "-", given=_padded(world.root / "input", "@", size))
    return done, world.counts()["memories"] == 2


def _batch(world: World, size: int) -> tuple[Capped, bool]:
    done = _capped(sys.executable, "-c", BATCH, size)
    return done, world.counts()["memories"] != 1 if done.code else done.output == str(size)


def _page(world: World, size: int) -> tuple[Capped, bool]:
    _capped(sys.executable, "-c", BATCH, 101)
    done = _hitherto(world, "list", "--limit", size, "--json")
    return done, done.output.count('"text"') == size


def _walk(world: World, size: int) -> tuple[Capped, bool]:
    """Along a chain of memories that share no name, which would be a short cut."""
    keys = ["start", *PARTS]
    for earlier, key in itertools.pairwise(keys):
        must("remember", key, "--key", key)
        must("link", earlier, "leads_to", key)
    done = _hitherto(world, "read", "start", "--depth", size, "--json")
    return done, f'"{keys[size]}"' in done.output and f'"{keys[size + 1]}"' not in done.output


def _padded(path: Path, text: str, size: int) -> Path:
    """With words in place of its @, written in parts: a child inherits our peak of memory."""
    before, _, after = text.rpartition("@")
    with path.open("w") as file:
        file.write(before)
        for left in range(size - len(text) + 1, 0, -MB):
            file.write(("the basket total is wrong. " * 40_000)[: min(left, MB)])
        file.write(after)
    return path


def _episodes(world: World) -> list[str]:
    with closing(sqlite3.connect(world.database)) as db:
        return [text for (text,) in db.execute("SELECT text FROM episodes")]


def _hitherto(world: World, *arguments: object, given: Path = Path(os.devnull)) -> Capped:
    return _capped(world.data / "bin/hitherto", *arguments, given=given)


def _capped(*command: object, given: Path = Path(os.devnull)) -> Capped:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    with given.open("rb") as stdin, tempfile.TemporaryFile() as output:
        words = list(map(str, command))
        with subprocess.Popen(
            words, stdin=stdin, stdout=output, stderr=output, preexec_fn=cap
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        output.seek(0)
        said, seconds = output.read().decode().strip(), usage.ru_utime + usage.ru_stime
    return Capped(os.waitstatus_to_exitcode(status), said, seconds, usage.ru_maxrss / 1024)
