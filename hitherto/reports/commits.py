"""The commits of a period that a report may show, read from git's log."""

from collections.abc import Iterator

from hitherto import clock
from hitherto.privacy.policy import Policy
from hitherto.redact import redact
from hitherto.store import Store, browsing, projects, tombstones
from hitherto.store.browsing import Filter
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.purged_statements import PurgedStatements
from hitherto.system import git
from hitherto.system.checkout import Checkout

COMMITS = 1000  # the latest of the period, which are looked at


def of_period(db: Store, project: int, wanted: Filter) -> list[tuple[git.Logged, bool]]:
    """The period's commits in the project's clones, oldest first, and whether each is merged."""
    span = [f"--since={max(wanted.since, '1971-01-01')}"]
    if wanted.until != clock.NEVER:
        span.append(f"--until={wanted.until}")
    policy, own = Policy(db), projects.get(db, project).folder
    clones = [clone.folder for clone in projects.clones(db, project) if policy.allows(clone)]
    log: dict[str, git.Logged] = {}
    merged: set[str] = set()
    for folder in dict.fromkeys([own, *clones]):
        trunks = git.trunks(folder)
        found = git.commits(folder, COMMITS, *span, "--branches", "HEAD", *trunks)
        out = git.changing(folder, [commit.sha for commit in found], policy.excluded)
        log |= {commit.sha: commit for commit in found if commit.sha not in out}
        merged.update(commit.sha for commit in git.commits(folder, COMMITS, *span, *trunks))
    ordered = sorted(log.values(), key=lambda commit: commit.time, reverse=True)[::-1]
    told = _showable(db, project, ordered)
    return [(commit, commit.sha in merged) for commit in told]


def _showable(db: Store, project: int, log: list[git.Logged]) -> Iterator[git.Logged]:
    """The commits that are not paused, forgotten or purged, without secrets and erased texts."""
    paused = Policy(db).pauses(Checkout(projects.get(db, project).folder))
    purged = PurgedStatements(db, project)
    secrets, erased = HiddenValues.of_sessions(db, project), HiddenValues.of(db, project)
    forgotten = browsing.forgotten_commits(db, project)
    for commit in log:
        identity = commit.sha, commit.subject, commit.time
        if not (
            any(first <= commit.time < end for first, end in paused)
            or forgotten.intersection(tombstones.commit_names(*identity))
            or tombstones.has_commit(db, project, *identity)
            or purged.held_by(commit.subject, commit.time)
        ):
            message = erased.hide(secrets.hide(redact(commit.message[:400])))
            yield commit._replace(message=message, author=erased.hide(commit.author))
