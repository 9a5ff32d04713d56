"""Reading a repository's history. Nothing here writes to it, or fetches."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from hitherto import clock, files

SECONDS = 60
_FORMAT = "%H%x00%P%x00%at%x00%an <%ae>%x00%B"


class Commit(NamedTuple):
    sha: str
    is_merge: bool
    time: str
    author: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def commits(folder: str, most: int, *revisions: str) -> list[Commit]:
    """The newest first; none where there is no repository, or no git."""
    log = ("log", "-z", "--no-show-signature", "--encoding=UTF-8", f"--format={_FORMAT}")
    fields = iter(_git(folder, *log, f"--max-count={most}", *revisions, "--").split("\0"))
    return [
        Commit(sha, " " in parents, _time(seconds), author, message.strip())
        for sha, parents, seconds, author, message in zip(*[fields] * 5, strict=False)
    ]


def trunks(folder: str) -> list[str]:
    """The branches that work is merged into, as full ref names."""
    places = ("refs/heads", "refs/remotes/origin")
    names = [f"{place}/{name}" for place in places for name in ("main", "master", "trunk", "HEAD")]
    return _git(folder, "for-each-ref", "--format=%(refname)", *names).split()


def stamp(folder: str) -> str:
    """Changes whenever a branch does. It starts no git."""
    git = Path(folder, ".git")
    refs = [Path(at) for kind in ("refs", "reftable") for at, _, _ in os.walk(git / kind)]
    return files.stamp([git / "packed-refs", git / "logs/HEAD", *refs])


def first_commit(folder: str) -> str:
    return _git(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD").strip()


def _time(seconds: str) -> str:
    is_sane = seconds.isdigit() and len(seconds) < 12
    return clock.from_unix(int(seconds) if is_sane else 0)


def _git(folder: str, *arguments: str) -> str:
    if not os.path.exists(os.path.join(folder, ".git")):
        return ""
    ambient = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            env=ambient | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=SECONDS,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
