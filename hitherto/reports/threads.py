"""A period's sessions, gathered into threads: those that share a branch, a PR or a plan."""

from dataclasses import dataclass, field, replace
from itertools import groupby

from hitherto import clock
from hitherto.reports import entries
from hitherto.reports.unfinished import Unfinished
from hitherto.store import Store, browsing, reverts
from hitherto.store.browsing import Filter
from hitherto.store.sessions import NOTHING, Session
from hitherto.views import conversation, digest, digesting
from hitherto.views.digest import Digest, Task
from hitherto.work import results

PATH = 30  # characters, beyond which a file goes by its name alone


@dataclass
class Thread:
    title: str
    branch: str  # if it is a feature branch
    names: set[str] = field(default_factory=set)  # by which another session joins it
    sessions: list[Session] = field(default_factory=list)
    times: list[str] = field(default_factory=list)  # one for each day of each session
    asked: list[str] = field(default_factory=list)
    commits: dict[str, bool] = field(default_factory=dict)  # by subject: whether it was reverted
    shas: set[str] = field(default_factory=set)
    pull_requests: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)  # since its last commit
    decided: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)
    state: str = ""  # what git says of it


def gather(db: Store, wanted: Filter, without: set[int]) -> list[Thread]:
    """The period's threads, oldest first, without those sessions."""
    found: list[Thread] = []
    unfinished = Unfinished(db)
    for session in sorted(browsing.matching(db, wanted), key=lambda one: one.started):
        whole = digest.load(session)
        if session.id in without or session.substance == NOTHING or not entries.is_listed(session):
            continue
        if not (days := _days(db, session, whole, wanted)):
            continue
        names = _names(session, whole)
        thread = next((one for one in found if one.names & names), None)
        if not thread:
            branch = session.branch if results.is_feature_branch(session.branch) else ""
            brief = days[0][1] if session.started < wanted.since and days[0][1].tasks else whole
            found.append(thread := Thread(digest.title(db, brief), branch))
        thread.names |= names
        thread.sessions.append(session)
        for time, brief in days:
            _add(thread, time, brief)
        if session.ended <= wanted.until:
            thread.open += unfinished.of(session, whole)
    return found


def _days(db: Store, session: Session, whole: Digest, wanted: Filter) -> list[tuple[str, Digest]]:
    """A digest for each of the session's days in the period, with a time on that day."""
    is_within = wanted.since <= session.started and session.ended <= wanted.until
    if session.machine or (is_within and clock.day(session.started) == clock.day(session.ended)):
        return [(session.ended, whole)]
    said, gone = conversation.of_session(db, session.id), reverts.of_session(db, session.id)
    within = (episode for episode in said if wanted.since <= episode.time <= wanted.until)
    days = [list(day) for _, day in groupby(within, key=lambda episode: clock.day(episode.time))]
    made = [(day, replace(digesting.make(session, day, gone), title=whole.title)) for day in days]
    return [(day[0].time, one) for day, one in made if digesting.substance(one, day) != NOTHING]


def _names(session: Session, brief: Digest) -> set[str]:
    plans = [brief.proposal, *(task.text for task in brief.tasks if task.is_plan)]
    names = {f"plan {heading}" for heading in plans if heading}
    names |= {f"PR {number}" for number in (*brief.pull_requests, brief.linked) if number}
    return names | ({session.branch} if results.is_feature_branch(session.branch) else set())


def _add(thread: Thread, time: str, brief: Digest) -> None:
    thread.times.append(time)
    thread.asked += [brief.title, *(task.text for task in brief.tasks if _is_telling(task, brief))]
    for commit in brief.commits:
        if commit.subject:
            thread.commits[commit.subject] = commit.key in brief.reverted
        thread.shas.add(commit.sha[:7])
    thread.pull_requests += [*brief.pull_requests, brief.linked]
    thread.edited = ([] if brief.commits else thread.edited) + brief.edited
    thread.edited = [p if len(p) <= PATH else p.rpartition("/")[2] for p in thread.edited]


def _is_telling(task: Task, brief: Digest) -> bool:
    """Whether a reader who was not there can make sense of it. Most later prompts only steer."""
    is_whole = task.text[:1].isalpha() and not task.text.endswith(" …")
    return task.is_plan or task.text == brief.headline or (is_whole and task is brief.tasks[0])
