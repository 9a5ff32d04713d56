"""Commit messages as episodes, since that is where teams record why."""

import re

from hitherto import clock
from hitherto.capture.intake import Intake, Place
from hitherto.model import Detail, Episode, SessionNews, episode_ref
from hitherto.redact import redact
from hitherto.store import episodes, projects, sessions, tombstones
from hitherto.system import git
from hitherto.system.checkout import Checkout

MOST = 1000  # of the latest commits, at each read
_BOT = re.compile(r"(?i)\[bot\]|[\s<_-]bot\b|^bot\b|dependabot|renovate|github-actions|-ci\b")
_TRAILER = re.compile(r"(?im)^(?:[\w-]{1,40}-by|change-id): .*+\n?|^# ?(?:Conflicts:|\t.*+)\n?")


def read(intake: Intake, project: int, since: str = "") -> None:
    db = intake.db
    folder, key = projects.get(db, project).folder, projects.get(db, project).key
    log = git.commits(folder, MOST, "--branches", "HEAD", *git.trunks(folder))
    paused, known = intake.policy.pauses(Checkout(folder)), episodes.with_commits(db, project)
    made_here = [episode for episode in known if episode.kind == "call"]
    session, new, doubled = (
        SessionNews(f"git-{key}", sessions.LOG, [folder]),
        list[Episode](),
        list[str](),
    )
    stored = {episode.record_id for episode in known if episode.kind == "commit"}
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
            said = Episode(ref, commit.sha, session.id, commit.time, "commit", author, text)
            new.append(
                said._replace(detail=Detail(commits=[[commit.sha, text.partition("\n")[0]]]))
            )
    with db.writing():
        episodes.delete(db, doubled)  # read before their sessions' transcripts were
        intake.take_session(session, list({e.ref: e for e in new}.values()), Place(project, folder))


def _says_something(commit: git.Logged) -> bool:
    has_body = "\n" in _TRAILER.sub("", commit.message).strip()
    is_bare = commit.is_merge and commit.subject.startswith("Merge") and not has_body
    return bool(commit.message) and not is_bare and not _BOT.search(commit.author)


def _is_told_by(calls: list[Episode], commit: git.Logged, text: str) -> bool:
    """A call that took the message from a file, or from an editor, knows only its subject."""
    earliest, latest = (clock.shift(commit.time, days=days) for days in (-1, 1))
    sha = commit.sha[:7]
    near = [
        call
        for call in calls
        if any(own[:7] == sha for own, _ in call.detail.commits) or earliest <= call.time <= latest
    ]
    if not near:
        return False
    opening = list(filter(str.strip, map(tombstones.phrase, redact(text).split("\n"))))[:2]
    return any(all(line in tombstones.phrase(call.all_text) for line in opening) for call in near)
