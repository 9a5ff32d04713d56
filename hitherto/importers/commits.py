"""Commit messages as episodes, since that is where teams record why."""

import re

from hitherto import clock
from hitherto.capture import pauses
from hitherto.capture.intake import Intake, Place
from hitherto.capture.output import COMMIT_LINE
from hitherto.model import Episode, Session, episode_ref
from hitherto.store import gitlog, projects
from hitherto.store.checkout import Checkout
from hitherto.store.db import Store

MOST = 1000  # of the latest commits, at each read
_BOT = re.compile(r"(?i)\[bot\]|[\s<_-]bot\b|^bot\b|dependabot|renovate|github-actions|-ci\b")
_TRAILER = re.compile(r"(?im)^(?:[\w-]{1,40}-by|change-id): .*+\n?|^# ?(?:Conflicts:|\t.*+)\n?")


def read(intake: Intake, project: int, since: str = "") -> None:
    db = intake.db
    folder, key = projects.folder(db, project), projects.key(db, project)
    log = gitlog.commits(folder, MOST, "--branches", "HEAD", *gitlog.trunks(folder))
    paused, made_here = pauses.spans(Checkout(folder), key), _made_in_sessions(db, project)
    session, new, doubled = Session(f"git-{key}", "git", [folder]), list[Episode](), list[str]()
    for commit in filter(_says_something, reversed(log)):
        text, author = _TRAILER.sub("", commit.message).strip(), commit.author.partition(" <")[0]
        ref = episode_ref("git", key, commit.time, commit.message)  # a rebase changes only the hash
        if commit.sha[:7] in made_here or _is_about_then(
            commit, made_here.get(commit.subject[:100])
        ):
            doubled.append(ref)
        elif commit.time >= since and not any(a <= commit.time < b for a, b in paused):
            new.append(Episode(ref, commit.sha, session.id, commit.time, "commit", author, text))
    with db.writing():
        sql = "DELETE FROM episodes WHERE ref = ?"  # read before its session's transcript was
        db.executemany(sql, [(ref,) for ref in doubled])
        intake.take_session(session, list({e.ref: e for e in new}.values()), Place(project, folder))


def _says_something(commit: gitlog.Commit) -> bool:
    has_body = "\n" in _TRAILER.sub("", commit.message).strip()
    is_bare = commit.is_merge and commit.subject.startswith("Merge") and not has_body
    return bool(commit.message) and not is_bare and not _BOT.search(commit.author)


def _made_in_sessions(db: Store, project: int) -> dict[str, list[str]]:
    """The times of the calls that made commits, by short hash and by subject."""
    sql = """
        SELECT output, time FROM episodes
        WHERE id BETWEEN ? AND ? AND via = 'Bash' AND instr(output, '] ') AND instr(text, 'git')
    """
    found: dict[str, list[str]] = {}
    for output, time in db.execute(sql, (project << 32, ((project + 1) << 32) - 1)):
        for sha, subject in COMMIT_LINE.findall(output):
            found.setdefault(sha[:7], [])
            found.setdefault(subject[:100], []).append(time)
    return found


def _is_about_then(commit: gitlog.Commit, times: list[str] | None) -> bool:
    earliest, latest = (clock.shift(commit.time, days=days) for days in (-1, 1))
    return any(earliest <= time <= latest for time in times or ())
