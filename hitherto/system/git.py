"""Running git: to read a repository's history, and to push to the sync remote."""

import os
from pathlib import Path
from typing import NamedTuple

from hitherto import clock
from hitherto.system import files, paths, programs

SECONDS = 120
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_ASKPASS": "",
}
_NO_SIDE_EFFECTS = {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_NAMES = ("log", "-z", "--no-show-signature", "--no-renames", "--name-only")
_FORMAT = "%H%x00%P%x00%at%x00%an <%ae>%x00%B"


class Logged(NamedTuple):
    sha: str
    is_merge: bool
    time: str
    author: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def commits(folder: str, most: int, *revisions: str) -> list[Logged]:
    """The log, newest first."""
    log = ("log", "-z", "--no-show-signature", "--encoding=UTF-8", f"--format={_FORMAT}")
    fields = iter(_read(folder, *log, f"--max-count={most}", *revisions, "--").split("\0"))
    return [
        Logged(sha, " " in parents, _time(seconds), author, message.strip())
        for sha, parents, seconds, author, message in zip(*[fields] * 5, strict=False)
    ]


def changed_files(folder: str, shas: list[str]) -> dict[str, list[str]]:
    """By commit, the paths that it changed. A merge has none."""
    found: dict[str, list[str]] = {}
    for start in range(0, len(shas), 500):
        some = shas[start : start + 500]
        listed = _read(folder, *_NAMES, "--no-walk", "--format=%x01%H", *some, "--")
        for entry in listed.split("\1")[1:]:
            sha, *names = entry.split("\0")
            found[sha] = [name.removeprefix("\n") for name in names if name]
    return found


def deleted_files(folder: str, most: int, *revisions: str) -> set[str]:
    """The paths that the latest commits deleted, or moved away from."""
    shas = _read(folder, "rev-list", "--no-merges", f"--max-count={most}", *revisions, "--").split()
    log = (*_NAMES, "--no-walk", "--format=", "--diff-filter=D")
    listed = _read(folder, *log, *shas, "--") if shas else ""
    return set(filter(None, listed.split("\0")))


def uncommitted(folder: str) -> set[str]:
    """The paths in a work tree that are changed or new since its last commit."""
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    listed = _read(folder, "-c", "core.fsmonitor=false", *status) if folder else ""
    return {entry[3:] for entry in listed.split("\0") if entry}


def last_changes(folder: str, most: int) -> dict[str, str]:
    """By path, the time of the last of the latest commits that changed it, on any branch."""
    log = (*_NAMES, "--format=%x01%ct")
    listed = _read(folder, *log, f"--max-count={most}", "--branches", "HEAD", "--")
    found: dict[str, str] = {}
    for seconds, *names in (entry.split("\0") for entry in reversed(listed.split("\1")[1:])):
        found |= dict.fromkeys((name.removeprefix("\n") for name in names), _time(seconds))
    return found


def changing(folder: str, shas: list[str], places: list[str]) -> set[str]:
    """Those of the commits that change anything in one of these folders, given as full paths."""
    below = [top for top in places if paths.may_be_inside(os.path.dirname(top), folder)]
    return {
        sha
        for sha, names in (changed_files(folder, shas) if below else {}).items()
        if any(paths.may_be_inside(f"{folder}/{name}", top) for name in names for top in below)
    }


def trunks(folder: str) -> list[str]:
    """The branches that work is merged into, as full ref names."""
    places = ("refs/heads", "refs/remotes/origin")
    names = [f"{place}/{name}" for place in places for name in ("main", "master", "trunk", "HEAD")]
    return _read(folder, "for-each-ref", "--format=%(refname)", *names).split()


def stamp(folder: str) -> str:
    """A hash that changes whenever a branch does. It starts no git."""
    git = Path(folder, ".git")
    refs = [Path(at) for kind in ("refs", "reftable") for at, _, _ in os.walk(git / kind)]
    return files.stamp_of_all([git / "packed-refs", git / "logs/HEAD", *refs])


def first_commit(folder: str) -> str:
    return _read(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD").strip()


def _time(seconds: str) -> str:
    is_sane = seconds.isdigit() and len(seconds) < 12
    return clock.from_unix(int(seconds) if is_sane else 0)


def run(folder: str, *arguments: str) -> programs.Done:
    ambient = {k: v for k, v in os.environ.items() if k not in _OF_ANOTHER_REPOSITORY}
    env = ambient | _NO_PROMPTS | _NO_SIDE_EFFECTS
    return programs.run("git", *arguments, cwd=folder, env=env, seconds=SECONDS)


def _read(folder: str, *arguments: str) -> str:
    """Git's output; nothing where there is no repository, or no git."""
    try:
        return run(folder, *arguments).output if os.path.exists(f"{folder}/.git") else ""
    except OSError:
        return ""
