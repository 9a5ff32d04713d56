"""A session in brief: what was asked, what came of it, and what was left.

Everything here is read from the session's episodes, so a digest can always be made again.
"""

import json
import os
import re
from dataclasses import asdict, dataclass, replace

from hitherto import conclusions
from hitherto.english import wording
from hitherto.english.intents import is_follow_up
from hitherto.model import Episode
from hitherto.store import Store, sessions
from hitherto.store import cures as stored_cures
from hitherto.store.sessions import NOTHING, TALK, WORK, Session
from hitherto.text import one_line
from hitherto.views import conversation
from hitherto.work import cures, results
from hitherto.work.output import PULL_REQUEST

ANSWER = 200  # characters; a longer prompt sets a task, whatever it follows
# How a prompt begins when it makes no sense without the talk before it.
_LEANS = re.compile(
    r"(?i)\W*(?:(?:can|could) (?:we|you) also|and|also|but|hmm+|now|so|then|yes|ok)\b"
)


@dataclass(frozen=True)
class Task:
    ref: str
    text: str
    is_plan: bool
    calls: int
    sender: str = ""  # unless it is the user: "job" or "channel"
    is_answer: bool = False  # it follows a question of the model's


@dataclass(frozen=True)
class Digest:
    """Sync files hold these too, so a field that is added needs a default."""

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

    @property
    def main_task(self) -> Task | None:
        worded = [task for task in self.tasks if task.text and not task.is_answer]
        return max(worded, key=_weight, default=None)

    @property
    def is_jobs(self) -> bool:
        """Whether a program sent all of its requests."""
        return {task.sender for task in self.tasks} == {"job"}

    @property
    def headline(self) -> str:
        task = self.main_task.text if self.main_task else ""
        subjects = [commit.subject for commit in self.commits if commit.subject]
        edits = [f"Edited {path}" for path in self.edited]
        return next(filter(None, [self.title, task, *subjects, *edits, self.reply]), "")


def without_refs(digest: Digest) -> Digest:
    """For a reader who does not have the episodes."""
    tasks = [replace(task, ref="") for task in digest.tasks]
    failing = [replace(failure, ref="") for failure in digest.failing]
    return replace(digest, ref="", tasks=tasks, failing=failing, edited=digest.edited[:50])


def update(db: Store, project: int) -> None:
    """Digest the project's sessions that have news, and find their cures."""
    for session in sessions.find(db, project, is_digested=False, with_log=True):
        said, top = conversation.of_session(db, session.id), session.folder
        found = cures.find([episode for episode in said if results.is_project_work(episode, top)])
        stored_cures.replace(db, session.id, [cures.stored_form(cure, top) for cure in found])
        conclusions.update(db, session, said)
        if session.machine and said and (carried := said[-1].detail).digest:  # made where it ran
            sessions.set_digest(
                db, session.id, carried.digest | {"ref": said[-1].ref}, carried.substance
            )
        else:
            digest = make(session, said)
            sessions.set_digest(db, session.id, asdict(digest), substance(digest, said))


def load(session: Session) -> Digest:
    saved = json.loads(session.digest or "")
    saved["tasks"] = [Task(**task) for task in saved["tasks"]]
    saved["commits"] = [results.Commit(**commit) for commit in saved["commits"]]
    saved["failing"] = [results.Failure(**failure) for failure in saved["failing"]]
    return Digest(**saved)


def make(session: Session, episodes: list[Episode]) -> Digest:
    main = [e for e in episodes if e.actor != "subagent" and e.kind != "notice"] or episodes
    turns = [e for e in main if e.kind != "summary" and (e.kind, e.actor) != ("call", "user")]
    last = turns[-1] if turns else None
    finished = bool(last and last.kind == "reply" and session.interrupted <= last.time)
    reply = last.text if last and finished else ""
    act = next((e for e in reversed(turns) if e.kind != "reply"), None)
    is_proposed = act and act.kind == "plan" and (act.outcome == "open" or act is last)
    tasks = _shown(_tasks(episodes))
    own = [episode for episode in episodes if results.is_project_work(episode, session.folder)]
    opened = results.pull_requests(own)
    return Digest(
        ref=tasks[0].ref if tasks else (turns or main)[0].ref if main else "",
        title=one_line(session.custom_title or session.title, 100),
        tasks=tasks,
        commits=results.commits(own),
        pull_requests=opened,
        linked="".join(n for n in PULL_REQUEST.findall(session.pull_request) if n not in opened),
        edited=sorted(results.edited_since_commit(own), key=os.path.isabs),  # the project's first
        failing=results.failing(own),
        todos=results.open_todos(main),
        proposal=wording.heading(act.text) if act and is_proposed and not starts_task(act) else "",
        recap=one_line(main[-1].text, 400) if main and main[-1].via == "recap" else "",
        summary=session.summary or "",
        reply=wording.opening(reply),
        question=wording.question(reply),
        mid_turn=not finished,
    )


def substance(digest: Digest, episodes: list[Episode]) -> int:
    """A session that only said hello, or asked one quick thing, must not hide the last real one."""
    if digest.commits or digest.pull_requests or digest.edited or digest.failing or digest.todos:
        return WORK
    if not digest.tasks:
        return NOTHING
    calls = sum(e.kind == "call" and not results.only_looks_around(e) for e in episodes)
    return WORK if calls > 2 or len(_tasks(episodes)) > 2 else TALK


def _tasks(episodes: list[Episode]) -> list[Task]:
    """Split at each plan, substantive prompt or working slash command."""
    starts: list[tuple[Episode, bool]] = []
    calls: list[int] = []
    reply = ""
    for episode in episodes:
        if starts_task(episode) and not (starts and starts[-1][0].text == episode.text):
            starts.append((episode, bool(starts) and _answers(episode, reply)))
            calls.append(0)
        elif episode.kind == "call" and calls:
            calls[-1] += 1
        if episode.actor != "subagent" and episode.kind not in ("summary", "notice"):
            reply = episode.text if episode.kind == "reply" else ""
    return [
        _task(start, count, is_answer)
        for (start, is_answer), count in zip(starts, calls, strict=True)
        if count or start.via != "slash"
    ]


def _task(start: Episode, calls: int, is_answer: bool) -> Task:
    sender = start.actor if start.actor in ("job", "channel") else ""
    return Task(start.ref, wording_of(start), start.kind == "plan", calls, sender, is_answer)


def _answers(start: Episode, reply: str) -> bool:
    """Whether it is a short prompt right after a question."""
    is_short = start.kind == "prompt" and start.via != "slash" and len(start.text) <= ANSWER
    return is_short and bool(wording.question(reply))


def starts_task(episode: Episode) -> bool:
    if episode.kind == "plan":
        return episode.outcome in ("", "ok")
    is_typed = episode.kind == "prompt" and episode.via in ("", "app", "slash")
    return is_typed and (episode.via == "slash" or not is_follow_up(episode.text))


def _shown(tasks: list[Task]) -> list[Task]:
    """The largest is seldom the first, but often cannot be understood without it."""
    requests: list[Task] = []
    for task in tasks:  # the work that follows an answer is that of the request before it
        if task.is_answer and requests:
            requests[-1] = replace(requests[-1], calls=requests[-1].calls + task.calls)
        else:
            requests.append(task)
    largest = max(requests, key=_weight, default=None)
    last = [task for task in tasks[-1:] if task.is_answer] or requests[-1:]
    chosen = {t.text: t for t in [*requests[:1], *filter(None, [largest]), *last]}
    return list(chosen.values())


def _weight(task: Task) -> tuple[bool, int]:
    """Whether its wording stands alone, and then its size."""
    return task.is_plan or (len(task.text) > 20 and not _LEANS.match(task.text)), task.calls


def wording_of(start: Episode) -> str:
    return wording.heading(start.text) if start.kind == "plan" else wording.request(start.text)
