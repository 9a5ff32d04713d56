"""When which projects were paused. Kept in a file, so that a rebuilt store still honours it."""

import os

from hitherto import clock
from hitherto.system import paths
from hitherto.system.checkout import Checkout, is_same_remote

Pause = dict[str, str]  # key, folder, remote, since, until


def exist() -> bool:
    return os.path.exists(_path())


def spans(checkout: Checkout, keys: list[str]) -> list[tuple[str, str]]:
    """The pauses of a folder, whose project has had those keys if it has a project."""
    return [(pause["since"], pause["until"]) for pause in _load() if _covers(pause, checkout, keys)]


def set_paused(checkout: Checkout, keys: list[str], paused: bool) -> None:
    import json
    from pathlib import Path

    from hitherto.system import files

    pauses = _load()
    running = [p for p in pauses if p["until"] == clock.NEVER and _covers(p, checkout, keys)]
    if paused == bool(running):
        return
    for pause in running:
        pause["until"] = clock.now()
    if paused:
        place = {"key": keys[0], "folder": checkout.main, "remote": checkout.remote}
        pauses.append(place | {"since": clock.now(), "until": clock.NEVER})
    files.write(Path(_path()), json.dumps(pauses, indent=2).encode())


def _covers(pause: Pause, checkout: Checkout, keys: list[str]) -> bool:
    """Whether it is of the same project, folder or remote or, outside git, of a folder above."""
    folder = pause["folder"]
    inside = [at for at in (checkout.main, checkout.submodule) if paths.may_be_inside(at, folder)]
    if pause["key"] in keys or paths.folded(folder) in map(paths.folded, filter(None, inside)):
        return True
    is_below = folder != paths.user_home() and checkout.main in inside
    return is_same_remote(pause["remote"], checkout.remote) or (is_below and not checkout.in_git)


def _load() -> list[Pause]:
    if not exist():
        return []
    import json  # too slow an import for the hooks of everyone who has never paused

    with open(_path(), "rb") as file:
        return list(json.load(file))


def _path() -> str:
    return paths.home("off", "pauses.json")
