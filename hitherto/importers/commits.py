"""Commit messages as episodes, since that is where teams record why."""

import re
from collections.abc import Callable

from hitherto import clock
from hitherto.capture.intake import Intake, Place
from hitherto.conclusions import FILES, messages
from hitherto.model import Detail, Episode, SessionNews, episode_ref
from hitherto.redact import redact
from hitherto.search import index
from hitherto.store import Store, episodes, projects, sessions, tombstones
from hitherto.store.hidden_values import HiddenValues
from hitherto.system import git
from hitherto.system.checkout import Checkout

LATEST = 1000  # commits that are looked at each time
DEEPEST = 10_000  # and the first time; of the older ones, only those that give a reason are kept
_BOT = re.compile(r"(?i)\[bot\]|[\s<_-]bot\b|^bot\b|dependabot|renovate|github-actions|-ci\b")
_TRAILER = re.compile(r"(?im)^(?:[\w-]{1,40}-by|change-id): .*+\n?|^# ?(?:Conflicts:|\t.*+)\n?")


def read(intake: Intake, project: int, since: str = "") -> None:
    db, owner = intake.db, projects.get(intake.db, project)
    known = episodes.with_commits(db, project)
    stored = [episode for episode in known if episode.kind == "commit"]
    most = LATEST if any(episode.detail.files for episode in stored) else DEEPEST
    log = git.commits(owner.folder, most, "--branches", "HEAD", *git.trunks(owner.folder))
    session = SessionNews(f"git-{owner.key}", sessions.LOG, [owner.folder])
    calls = [episode for episode in known if episode.kind == "call"]
    hide = HiddenValues.of_sessions(db, project).hide
    found = {
        c.sha: _episode(c, owner.key, calls, hide) for c in reversed(log) if _says_something(c)
    }
    by_ref, by_sha = {e.ref: e for e in stored}, {e.record_id: e for e in stored}
    pairs = [(by_sha.get(now.record_id) or by_ref.get(now.ref), now) for now in found.values()]
    paused, latest = intake.policy.pauses(Checkout(owner.folder)), {c.sha for c in log[:LATEST]}
    new = [
        now
        for before, now in pairs
        if not before and now.time >= since and not any(a <= now.time < b for a, b in paused)
        if (now.record_id in latest and not now.via) or messages.reasons(now.text)
    ]
    new = _less_excluded(intake, owner.folder, new)
    kept = [_brought_up_to_date(before, now) for before, now in pairs if before]
    intake.skipped += len(kept)
    seen = {episode.ref for episode in kept}
    reach = log[-1].time if len(log) == most else ""
    gone = [
        e._replace(outcome="unknown")
        for e in stored
        if log and e.ref not in seen and e.time > reach
    ]
    new, kept = (_with_files(intake, owner.folder, some) for some in (new, kept))
    with db.writing():
        _rewrite(db, [e for e in {e.ref: e for e in kept + gone}.values() if e != by_ref[e.ref]])
        unique = {episode.ref: episode._replace(session=session.id) for episode in new}
        intake.take_session(session, list(unique.values()), Place(project, owner.folder))


def _says_something(commit: git.Logged) -> bool:
    has_body = "\n" in _TRAILER.sub("", commit.message).strip()
    is_bare = commit.is_merge and commit.subject.startswith("Merge") and not has_body
    return bool(commit.message) and not is_bare and not _BOT.search(commit.author)


def _episode(
    commit: git.Logged, key: str, calls: list[Episode], hide: Callable[[str], str]
) -> Episode:
    """A commit's episode. If a session's call holds the message, `via` is set to "call"."""
    text, author = hide(_TRAILER.sub("", commit.message).strip()), commit.author.partition(" <")[0]
    ref = episode_ref("git", key, commit.time, commit.message)  # a rebase changes only the hash
    via = "call" if _is_told_by(calls, commit, text) else ""
    detail = Detail(commits=[[commit.sha, text.partition("\n")[0]]])
    return Episode(ref, commit.sha, "", commit.time, "commit", author, text, via, detail=detail)


def _brought_up_to_date(stored: Episode, now: Episode) -> Episode:
    """A stored commit with its present hash. Its text stays, since words may be erased from it."""
    commits = [[now.record_id, subject] for _, subject in stored.detail.commits]
    detail = Detail(files=stored.detail.files, commits=commits)
    return stored._replace(record_id=now.record_id, via=now.via, outcome="", detail=detail)


def _less_excluded(intake: Intake, folder: str, commits: list[Episode]) -> list[Episode]:
    """The commits that change no excluded folder."""
    out = git.changing(folder, [commit.record_id for commit in commits], intake.policy.excluded)
    return [commit for commit in commits if commit.record_id not in out]


def _with_files(intake: Intake, folder: str, commits: list[Episode]) -> list[Episode]:
    """The commits, with paths for those that give a reason: enough to tell that they are many."""
    lacking = [e.record_id for e in commits if not e.detail.files and messages.reasons(e.text)]
    changed = git.changed_files(folder, lacking)

    def completed(commit: Episode) -> Episode:
        paths = changed.get(commit.record_id, [])[: FILES + 1]
        if intake.policy.excluded:
            paths = [p for p in paths if not intake.policy.is_excluded(Checkout(f"{folder}/{p}"))]
        detail = Detail(files=list(map(redact, paths)), commits=commit.detail.commits)
        return commit._replace(detail=detail) if paths else commit

    return list(map(completed, commits))


def _rewrite(db: Store, changed: list[Episode]) -> None:
    if ids := [episodes.rewrite(db, episode) for episode in changed]:
        index.refresh(db, changed[0].session_id, since=min(ids))
        sessions.mark_changed(db, changed[0].session_id)


def _is_told_by(calls: list[Episode], commit: git.Logged, text: str) -> bool:
    """Whether one of the calls holds the commit's message.

    A call that took the message from a file, or from an editor, knows only its subject.
    """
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
