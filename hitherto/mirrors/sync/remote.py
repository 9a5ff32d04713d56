"""The git remote. Each sync works in a new shallow clone, so nothing is merged or left behind."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hitherto import paths
from hitherto.errors import HithertoError
from hitherto.redact import redact
from hitherto.text import one_line

BRANCH = "hitherto"  # one of its own, in case the remote holds other work too
SECONDS = 120
_SETTINGS = (
    *("user.name=Hitherto", "user.email=hitherto@localhost", "commit.gpgSign=false"),
    *("core.hooksPath=/dev/null", "core.symlinks=false", "core.autocrlf=false", "gc.auto=0"),
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_ASKPASS": "",
}
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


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
    """In a session of its own, where ssh finds no terminal to ask in."""
    ambient = {k: v for k, v in os.environ.items() if k not in _OF_ANOTHER_REPOSITORY}
    with subprocess.Popen(
        ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments],
        cwd=folder,
        env=ambient | _NO_PROMPTS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,
        umask=0o077,
    ) as git:
        try:
            output, complaint = git.communicate(timeout=SECONDS)
        except subprocess.TimeoutExpired:
            complaint = f"no answer in {SECONDS} seconds"
        finally:
            if git.poll() is None:
                os.killpg(git.pid, signal.SIGKILL)
    if git.returncode:
        cause = one_line(redact(complaint.strip().partition("\n\n")[0]), 300)
        raise HithertoError(
            f'git {arguments[0]} failed on {redact(url)}: "{cause}". Check that the repository '
            "exists, and that git can push to it without asking for a password."
        )
    return output
