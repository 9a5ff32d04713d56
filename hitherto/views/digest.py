"""A session in brief: what was asked, what came of it, and what was left."""

import json
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from hitherto import regex
from hitherto.english import grammar
from hitherto.store import Store, episodes
from hitherto.store.sessions import Session
from hitherto.text import one_line
from hitherto.work import results

if TYPE_CHECKING:
    from hitherto.views.fates import Fates

TITLE, SHORTEST_TITLE = 100, 40  # characters
UNTITLED = "(no request)"
QUICK = 2  # calls, up to which a request was no piece of work
# How a prompt begins when it makes no sense without the talk before it.
_LEANS = regex.lazy(
    r"(?i)\W*(?:(?:can|could) (?:we|you) also"
    r"|and|also|but|hmm+|now|so|then|yes|ok|no|it|this|that|just|or)\b"
)
# A request opens with words, as a pasted log, address or list does not.
_WORDS = regex.lazy(r"[/\w'’-]+,? \S+ \S|[^\x00-\u2e7f]")


@dataclass(frozen=True)
class Task:
    ref: str
    text: str
    is_plan: bool
    calls: int
    sender: str = ""  # unless it is the user: "job" or "channel"
    is_answer: bool = False  # it follows a question of the model's
    is_reverted: bool = False
    subject: str = ""  # of its one commit, if its own wording may lean on something else

    @property
    def name(self) -> str:
        return self.subject or self.text


@dataclass(frozen=True)
class Digest:
    """A session in brief. Sync files hold these too, so a field that is added needs a default."""

    ref: str
    title: str
    tasks: list[Task]  # the first, the largest and the last
    commits: list[results.Commit]
    pull_requests: list[str]  # the numbers of those that it opened
    linked: str  # and of one that it only worked on
    edited: list[str]  # since the last commit
    failing: list[results.Failure]
    todos: list[str]
    proposal: str  # a plan that the session ended on
    recap: str
    summary: str  # by the optional model
    reply: str
    question: str
    mid_turn: bool
    reverted: list[str] = field(default_factory=list)  # the keys of commits

    @property
    def main_task(self) -> Task | None:
        """The largest task, preferring those whose name makes sense without the talk before."""

        def rank(task: Task) -> tuple[bool, bool, bool, int]:
            return not task.is_reverted, stands_alone(task), self._is_sure(task), task.calls

        worded = [task for task in self.tasks if task.text and not task.is_answer]
        return max(worded, key=rank, default=None)

    def _is_sure(self, task: Task) -> bool:
        """Whether a plan or a commit names it, or it opened the session and led to work."""
        is_opening = task is self.tasks[0] and (task.calls > QUICK or len(self.tasks) == 1)
        return bool(task.is_plan or task.subject or is_opening)

    @property
    def is_jobs(self) -> bool:
        """Whether a program sent all of its requests."""
        return {task.sender for task in self.tasks} == {"job"}

    @property
    def standing_subjects(self) -> list[str]:
        """The subjects of the commits that were not reverted."""
        return [c.subject for c in self.commits if c.subject and c.key not in self.reverted]

    @property
    def headline(self) -> str:
        """The session's task in a few words. Empty if nothing but a reply could name one."""
        task = self.main_task
        is_titled = not (self.tasks and self.tasks[0].is_reverted)  # a title is made at the start
        own = task.name if task and stands_alone(task) and self._is_sure(task) else ""
        edits = [f"Edited {path}" for path in self.edited]
        title, any_task = self.title if is_titled else "", task.name if task else ""
        names = [title, own, *self.standing_subjects, any_task, *edits]
        return next(filter(None, names), "")


def without_refs(digest: Digest) -> Digest:
    """The digest for another machine, which does not have the episodes."""
    tasks = [replace(task, ref="") for task in digest.tasks]
    failing = [replace(failure, ref="") for failure in digest.failing]
    return replace(digest, ref="", tasks=tasks, failing=failing, edited=digest.edited[:50])


def load(session: Session) -> Digest:
    saved = json.loads(session.digest or "")
    saved["tasks"] = [Task(**task) for task in saved["tasks"]]
    saved["commits"] = [results.Commit(**commit) for commit in saved["commits"]]
    saved["failing"] = [results.Failure(**failure) for failure in saved["failing"]]
    return Digest(**saved)


def title(db: Store, brief: Digest) -> str:
    """A session's headline, or else its first words. A commit's subject stands for a long one."""
    headline = brief.headline
    if len(headline) > TITLE:
        sentence = next(iter(grammar.sentences(headline)), "")
        if brief.standing_subjects:
            headline = brief.standing_subjects[0]
        elif len(sentence) > SHORTEST_TITLE:
            headline = sentence
    if not headline and (first := episodes.by_ref(db, brief.ref)) and first.kind != "call":
        headline = first.text
    return one_line(headline, TITLE) or UNTITLED


def merge_time(session: Session, known: "Fates") -> str | None:
    """When its branch or its pull request was merged, as `Fates.merge_time` gives it."""
    digest = load(session)
    is_on_trunk = known.is_trunk(session.branch)
    if is_on_trunk and not digest.pull_requests:
        return None
    number = digest.pull_requests[-1] if digest.pull_requests else digest.linked
    by_number = known.merged.get(f"#{number}")
    if not digest.commits or (by_number and by_number >= session.started):
        return by_number
    last = digest.commits[-1]
    time = known.merge_time(last)
    if number and (is_on_trunk or last.sha[:7] in known.unpushed):
        return time or None  # a commit that was made on a trunk is there before any merge
    return time


def stands_alone(task: Task) -> bool:
    """Whether its name makes sense without the talk before it, and without a paste."""
    is_request = _WORDS.match(task.text) and not task.text.endswith(" …")
    return bool(task.is_plan or task.subject or (is_request and not _LEANS.match(task.text)))
