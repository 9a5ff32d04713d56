"""The git remote. Each sync works in a new shallow clone, so nothing is merged or left behind."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hitherto.errors import HithertoError
from hitherto.redact import redact
from hitherto.system import git, paths
from hitherto.text import one_line

BRANCH = "hitherto"  # one of its own, in case the remote holds other work too
_SETTINGS = (
    *("user.name=Hitherto", "user.email=hitherto@localhost", "commit.gpgSign=false"),
    *("core.hooksPath=/dev/null", "core.symlinks=false", "core.autocrlf=false", "gc.auto=0"),
)


class Overtaken(HithertoError):
    """Another machine pushed since we cloned."""


@contextmanager
def cloned(url: str) -> Iterator[Path]:
    folder = Path(paths.sync_clone())
    shutil.rmtree(folder, ignore_errors=True)
    try:
        _git(Path(paths.make_folder(str(folder))), url, "init", "--quiet")
        if _tip(folder, url):
            _git(folder, url, "fetch", "--depth=1", "--no-tags", "--", url, f"refs/heads/{BRANCH}")
            _git(folder, url, "reset", "--hard", "FETCH_HEAD")
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def push(folder: Path, url: str, message: str) -> None:
    began = _git(folder, url, "for-each-ref", "--format=%(objectname)", "refs/heads").strip()
    _git(folder, url, "add", "--force", "--all")
    if not _git(folder, url, "status", "--porcelain"):
        return  # it was pushed already, by a sync that was killed before it could note that
    _git(folder, url, "commit", "--message", message)
    try:
        _git(folder, url, "push", "--no-signed", "--", url, f"HEAD:refs/heads/{BRANCH}")
    except HithertoError:
        if _tip(folder, url) != began:
            raise Overtaken("Other machines keep pushing first. Try again.") from None
        raise


def _tip(folder: Path, url: str) -> str:
    return _git(folder, url, "ls-remote", "--", url, f"refs/heads/{BRANCH}").partition("\t")[0]


def _git(folder: Path, url: str, *arguments: str) -> str:
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    code, output, complaint = git.run(str(folder), *settings, *arguments)
    if code:
        cause = one_line(redact(complaint.strip().partition("\n\n")[0]), 300)
        raise HithertoError(
            f'git {arguments[0]} failed on {redact(url)}: "{cause}". Check that the repository '
            "exists, and that git can push to it without asking for a password."
        )
    return output
