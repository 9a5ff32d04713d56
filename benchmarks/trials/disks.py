"""A full disk and a read-only folder, then recovery. It needs a mount namespace of its own."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from trials import processes, starts
from trials.processes import command
from trials.world import Result, Session, World, differences, failures, must, statement, summary

ROOM = (0, 32, 64, 128, 256, 512)  # KB left free
NOTES = ("briefing", "--project", "../home/team")  # which says so if it cannot store them
WORK = (("remember", statement(1)), ("improve",), ("remember", statement(2)), ("recall", "basket"))
Trouble = Callable[[], AbstractContextManager[object]]


def run(root: Path) -> Iterator[Result]:
    world = World(root)
    world.install()
    Session(world, 0).write(3)
    must("remember", statement(0))
    sharing = starts.sharing(world)
    world.save("format 2")
    starts.format_1(world)
    world.save("format 1")
    for start in ("format 2", "format 1"):
        yield from _troubled(world, start)
    yield _full_repository(world, sharing)


def _troubled(world: World, start: str) -> Iterator[Result]:
    calm, faults, _ = _through(world, start, nullcontext)
    kinds = {
        f"a full disk, at {len(ROOM)} levels": [partial(_full, world.data, kb) for kb in ROOM],
        "a read-only folder": [partial(_read_only, world.data)],
        "a read-only vault": [partial(_read_only, world.data / "memory")],
    }
    for name, troubles in kinds.items():
        refused = 0
        for trouble in troubles:
            counts, more, errors = _through(world, start, trouble)
            faults, refused = faults + more + differences(calm, counts), refused + errors
        yield Result(f"{start}, {name}, {refused} commands refused: {summary(calm)}", faults)
        faults = []


def _full_repository(world: World, sharing: list[object]) -> Result:
    """There is room for none of the files that `share` writes, then for one more each time."""
    outcomes, faults = [], []
    for room in (None, *range(0, 44, 4)):
        with _on_small_disk(world, "format 2", world.team):
            with nullcontext() if room is None else _full(world.team, room):
                done = command(*sharing)
            if done.code:
                faults += [done.output] * _is_vague(done.output) + failures(*sharing)
            outcomes.append(world.counts())
            faults += differences(outcomes[0], outcomes[-1]) + world.bugs()
    return Result(f"share into a full repository, at {len(outcomes) - 1} levels", faults)


@contextmanager
def _on_small_disk(world: World, start: str, folder: Path) -> Iterator[None]:
    world.restore(start)
    _mount("-t", "tmpfs", "-o", "size=8m", "none", folder)
    try:
        saved = world.root / start / folder.relative_to(world.home)
        shutil.copytree(saved, folder, symlinks=True, dirs_exist_ok=True)
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


def _through(
    world: World, start: str, trouble: Trouble
) -> tuple[dict[str, object], list[str], int]:
    """Only what was refused is done again afterwards, so a false success would show."""
    with _on_small_disk(world, start, world.data):
        session = Session(world, 1)
        with trouble():
            session.live(1)
            Session(world, 2).write(5)  # killed before any hook
            processes.settle()
            refused = {work: done.output for work in WORK if (done := command(*work)).code}
            command(*NOTES)
            is_noticed = command("status").code
        faults = session.faults + [
            f"{w[0]}: {said}" for w, said in refused.items() if _is_vague(said)
        ]
        faults += ["status did not notice"] * (len(refused) == len(WORK) and not is_noticed)
        for work in (*refused, NOTES, ("improve",), ("status",)):
            faults += failures(*work)
        return world.counts(), faults + world.bugs() + starts.leaks(world), len(refused)


def _is_vague(message: str) -> bool:
    return "bug" in message or not any(word in message for word in ("disk", "space", "Read-only"))


@contextmanager
def _full(folder: Path, kilobytes: int) -> Iterator[None]:
    with (folder / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(folder).free - kilobytes * 1024)
    yield
    (folder / "filler").unlink()


@contextmanager
def _read_only(folder: Path) -> Iterator[None]:
    _mount("--bind", folder, folder)
    _mount("-o", "remount,bind,ro", folder)
    yield
    subprocess.run(["umount", folder], check=True)


def _mount(*arguments: object) -> None:
    subprocess.run(["mount", *map(str, arguments)], check=True)
