"""Commit messages as episodes, since that is where teams record why."""

import re
from typing import NamedTuple

from hitherto import clock
from hitherto.capture.intake import Intake, Place
from hitherto.model import Episode, Session, episode_ref
from hitherto.redact import redact
from hitherto.store import origins, projects, tombstones
from hitherto.store.db import Store
from hitherto.system import git
from hitherto.system.checkout import Checkout
from hitherto.work.output import COMMIT_LINE

MOST = 1000  # of the latest commits, at each read
_BOT = re.compile(r"(?i)\[bot\]|[\s<_-]bot\b|^bot\b|dependabot|renovate|github-actions|-ci\b")
_TRAILER = re.compile(r"(?im)^(?:[\w-]{1,40}-by|change-id): .*+\n?|^# ?(?:Conflicts:|\t.*+)\n?")


class Made(NamedTuple):
    """A session's call that made commits."""

    time: str
    hashes: set[str]
    words: str


def read(intake: Intake, project: int, since: str = "") -> None:
    db = intake.db
    folder, key = projects.folder(db, project), projects.key(db, project)
    log = git.commits(folder, MOST, "--branches", "HEAD", *git.trunks(folder))
    paused, made_here = intake.policy.pauses(Checkout(folder)), _made_in_sessions(db, project)
    session, new, doubled = Session(f"git-{key}", "git", [folder]), list[Episode](), list[str]()
    stored = origins.stored_commits(db, project)
    hide = tombstones.HiddenValues.of_sessions(db, project).hide
    for commit in filter(_says_something, reversed(log)):
        text, author = _TRAILER.sub("", commit.message).strip(), commit.author.partition(" <")[0]
        text = hide(text)
        ref = episode_ref("git", key, commit.time, commit.message)  # a rebase changes only the hash
        if _is_told_by(made_here, commit, text):
            doubled.append(ref)
        elif commit.sha in stored:
            intake.skipped += 1
        elif commit.time >= since and not any(a <= commit.time < b for a, b in paused):
            new.append(Episode(ref, commit.sha, session.id, commit.time, "commit", author, text))
    with db.writing():
        sql = "DELETE FROM episodes WHERE ref = ?"  # read before its session's transcript was
        db.executemany(sql, [(ref,) for ref in doubled])
        intake.take_session(session, list({e.ref: e for e in new}.values()), Place(project, folder))


def _says_something(commit: git.Commit) -> bool:
    has_body = "\n" in _TRAILER.sub("", commit.message).strip()
    is_bare = commit.is_merge and commit.subject.startswith("Merge") and not has_body
    return bool(commit.message) and not is_bare and not _BOT.search(commit.author)


def _made_in_sessions(db: Store, project: int) -> list[Made]:
    sql = """
        SELECT time, text, output FROM episodes
        WHERE id BETWEEN ? AND ? AND via = 'Bash' AND instr(output, '] ') AND instr(text, 'git')
    """
    return [
        Made(time, {sha[:7] for sha, _ in lines}, tombstones.phrase(f"{text} {output}"))
        for time, text, output in db.execute(sql, (project << 32, ((project + 1) << 32) - 1))
        if (lines := COMMIT_LINE.findall(output))
    ]


def _is_told_by(calls: list[Made], commit: git.Commit, text: str) -> bool:
    """A call that took the message from a file, or from an editor, knows only its subject."""
    earliest, latest = (clock.shift(commit.time, days=days) for days in (-1, 1))
    sha = commit.sha[:7]
    near = [call for call in calls if sha in call.hashes or earliest <= call.time <= latest]
    if not near:
        return False
    opening = list(filter(str.strip, map(tombstones.phrase, redact(text).split("\n"))))[:2]
    return any(all(line in call.words for line in opening) for call in near)
