"""Which commits wrote a file's lines. Both follow renames, and ignore changes of white space."""

import re
from collections import Counter
from typing import NamedTuple

from hitherto.system import git

DEPTH = 3  # commits that are told of one line

_BLAME = ("-c", "core.quotepath=off", "blame", "--line-porcelain", "-w", "-M", "--no-textconv")
_ENTRY = re.compile(r"(?m)^([0-9a-f]{40,64}) (\d++) (?:.*+\n){1,20}?filename (.*+)\n\t(.*+)")


class Line(NamedTuple):
    sha: str  # empty if it is not committed
    number: int  # and the file's name, in that commit
    path: str
    text: str


def lines(top: str, path: str, number: int = 0) -> list[Line]:
    """Of the whole file, or only that line. Nothing if git does not know the file."""
    only = [f"-L{number},{number}"] if number else []
    done = git.run(top, *_BLAME, *only, "--", path)
    if done.code:  # as it is when `blame.ignoreRevsFile` names a file that this repository lacks
        done = git.run(top, *_BLAME, "--no-ignore-revs-file", *only, "--", path)
    found = _ENTRY.findall(done.output)
    return [Line(sha.strip("0") and sha, int(at), name, text) for sha, at, name, text in found]


def behind(top: str, line: Line) -> list[git.Logged]:
    """The commit that wrote a line, and those that wrote it before."""
    span = f"-L{line.number},{line.number}:{line.path}"
    listed = git.run(top, "log", "--no-patch", "--format=%H", f"-{DEPTH}", span, line.sha).output
    earlier = re.findall(r"(?m)^[0-9a-f]{40,64}$", listed)
    return git.commits(
        top, DEPTH, "--no-walk=unsorted", *dict.fromkeys([line.sha, *earlier][:DEPTH])
    )


def surviving(top: str, found: list[Line], most: int) -> list[git.Logged]:
    """The commits of which most lines are left, the newest first."""
    shas = [sha for sha, _ in Counter(line.sha for line in found if line.sha).most_common(most)]
    return git.commits(top, most, "--no-walk", *shas) if shas else []
