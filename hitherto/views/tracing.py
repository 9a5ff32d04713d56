"""From a commit to the session that made it, the request behind it and what was settled there."""

from dataclasses import dataclass
from itertools import takewhile

from hitherto import clock
from hitherto.conclusions import messages, settling, stretches
from hitherto.conclusions.stretches import Stretch
from hitherto.english import intents
from hitherto.model import Episode
from hitherto.redact import redact
from hitherto.store import Store, episodes, provenance, tombstones
from hitherto.store import extracts as stored_extracts
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.purged_statements import PurgedStatements
from hitherto.system.git import Logged
from hitherto.text import one_line
from hitherto.views import conversation, extracts
from hitherto.work import results, tasks

MERGED_DAYS = 60  # within which a commit is rebased or squashed
BY_HAND_DAYS = 1  # within which a person commits what a session has edited
TELLING = 12  # characters from which a line's text tells which edit wrote it
REQUEST = 400


@dataclass(frozen=True)
class Reason:
    kind: str  # "memory", "commit", "request", "plan" or "settled"
    ref: str | None
    time: str
    author: str
    text: str
    commit: str | None = None
    session: str | None = None
    is_sure: bool = True  # else the session only edited the file shortly before the commit


class Trace:
    """Finds the reasons for one file, under each name that it has had, or for one line of it."""

    def __init__(self, db: Store, project: int, names: list[str], line: str = "") -> None:
        self.db, self.project, self.names = db, project, names
        self.line = line.strip() if len(line.strip()) >= TELLING else ""
        self._said: dict[int, list[Episode]] = {}

    def of_commit(self, commit: Logged) -> list[Reason]:
        call = self._maker(commit)
        span = clock.shift(commit.time, days=-BY_HAND_DAYS), commit.time
        edit = self._edit_before(call) if call else self._best(self._left_edits(span))
        step = edit or call
        is_sure = bool(call or (edit and self._wrote_line(edit)))
        work = self._work(step, commit.sha, is_sure) if step else []
        maker = step.session if step and is_sure else None
        if not maker and (carried := self._carried(commit)) and (carried[0].is_sure or not work):
            work, maker = carried, carried[0].session if carried[0].is_sure else None
        return [self._message(commit, call, maker), *work]

    def of_uncommitted(self, since: str) -> list[Reason]:
        edit = self._best(self._left_edits((since, clock.NEVER)))
        is_sure = bool(edit and self._wrote_line(edit))
        return self._work(edit, None, is_sure) if edit and (is_sure or not self.line) else []

    def _maker(self, commit: Logged) -> Episode | None:
        """The call that made a commit. Of a squashed one's parts, that which changed the file."""
        subjects = messages.subjects(commit.message)
        span = clock.shift(commit.time, days=-MERGED_DAYS), clock.shift(commit.time, days=1)
        calls = self._found(provenance.calls(self.db, self.project, commit.sha, subjects, span))
        calls = [call for call in calls if not self._is_namesake(call, commit)]
        edits = [self._edit_before(call) for call in calls]
        if best := self._best([edit for edit in edits if edit]):
            return calls[edits.index(best)]
        return next((c for c in calls if _is_telling(commit) or _has_hash(c, commit)), None)

    def _is_namesake(self, call: Episode, commit: Logged) -> bool:
        """Whether a call made another commit of the same name. A rebase keeps a commit's time."""
        is_alike = any(subject == commit.subject for _, subject in call.detail.commits)
        if not is_alike or _is_telling(commit) or _has_hash(call, commit):
            return False
        earliest, latest = (clock.shift(commit.time, days=hours / 24) for hours in (-1, 1))
        edit = self._edit_before(call)
        return not (earliest <= call.time <= latest or (edit and self._wrote_line(edit)))

    def _edit_before(self, call: Episode) -> Episode | None:
        before = (e for e in reversed(self._conversation(call)) if e.time <= call.time)
        return self._best([e for e in before if set(results.edited(e)) & set(self.names)])

    def _left_edits(self, span: tuple[str, str]) -> list[Episode]:
        """The edits that their own sessions did not go on to commit."""
        edits = self._found(provenance.edits(self.db, self.project, self.names, span))
        return [
            edit
            for edit in edits
            if not any(e.detail.commits and e.time >= edit.time for e in self._conversation(edit))
        ]

    def _best(self, edits: list[Episode]) -> Episode | None:
        """The latest edit that holds the line, or else the latest."""
        return next(filter(self._wrote_line, edits), next(iter(edits), None))

    def _wrote_line(self, edit: Episode) -> bool:
        return bool(self.line) and self.line in edit.text

    def _work(self, step: Episode, sha: str | None, is_sure: bool) -> list[Reason]:
        """The requests and the settled passages of a step's task, up to the end of that turn."""
        own = [e for e in self._conversation(step) if e.actor != "subagent"]
        so_far = takewhile(lambda e: e.time <= step.time or not tasks.is_request(e), own)
        if not (begun := stretches.divide(list(so_far))):
            return []
        asked = _requests(begun[-1])[: 1 if step.detail.commits else 2]
        settled = [(passage.episode, passage.text) for passage in settling.settled(begun[-1])]
        return _reasons(asked, settled, sha, is_sure)

    def _carried(self, commit: Logged) -> list[Reason]:
        """The task on another machine that made the commit, or left the file changed before it."""
        requests = self._found(stored_extracts.changing(self.db, self.project, self.names))
        done = [(request, work) for request in requests if (work := extracts.work_of(request))]
        sure = [(request, work) for request, work in done if _has_made(work, commit)]
        since = clock.shift(commit.time, days=-BY_HAND_DAYS)
        left = [
            (r, work) for r, work in done if not work.commits and since <= work.ended <= commit.time
        ]
        if not (sure or left):
            return []
        request, work = (sure or left)[0]
        settled = extracts.settled(work, self._conversation(request))
        return _reasons([request], settled, commit.sha, is_sure=bool(sure))

    def _message(self, commit: Logged, call: Episode | None, session: str | None) -> Reason:
        """A commit's stored message or, since it may have been forgotten, else its subject."""
        stored = episodes.by_ref(self.db, provenance.message(self.db, self.project, commit.sha))
        subject = HiddenValues.of_sessions(self.db, self.project).hide(redact(commit.subject))
        text = stored.text if stored else HiddenValues.of(self.db, self.project).hide(subject)
        is_purged = tombstones.has_commit(
            self.db, self.project, commit.sha, commit.subject, commit.time
        )
        if is_purged or PurgedStatements(self.db, self.project).held_by(text, commit.time):
            text = ""
        parts = [text.partition("\n")[0], *(reason for _, reason in messages.reasons(text))]
        source, author = stored or call, commit.author.partition(" <")[0]
        brief = one_line(" — ".join(parts), messages.CHARACTERS)
        return Reason(
            "commit", source and source.ref, commit.time, author, brief, commit.sha, session
        )

    def _conversation(self, episode: Episode) -> list[Episode]:
        if episode.session_id not in self._said:
            self._said[episode.session_id] = conversation.of_session(self.db, episode.session_id)
        return self._said[episode.session_id]

    def _found(self, refs: list[str]) -> list[Episode]:
        return [episode for ref in refs if (episode := episodes.by_ref(self.db, ref))]


def _reasons(
    asked: list[Episode], settled: list[tuple[Episode, str]], sha: str | None, is_sure: bool
) -> list[Reason]:
    """The requests, and then the settled passages that do not repeat one of those prompts."""
    quoted = {request.ref for request in asked if request.kind == "prompt"}
    said = [("request", request, tasks.quotation(request, REQUEST)) for request in asked]
    said += [
        ("plan" if episode.kind == "plan" else "settled", episode, text)
        for episode, text in settled
        if episode.ref not in quoted
    ]
    return [
        Reason(kind, e.ref, e.time, e.actor, text, sha, e.session, is_sure)
        for kind, e, text in said
    ]


def _is_telling(commit: Logged) -> bool:
    """Whether its subject tells it from others. Anybody may make a commit called "wip"."""
    return len(commit.subject) > 2 * TELLING


def _has_made(work: extracts.Work, commit: Logged) -> bool:
    """Whether the work made a commit. A rebase changes the hash, so a telling subject counts."""
    earliest, latest = (clock.shift(commit.time, days=days) for days in (-MERGED_DAYS, 1))
    is_near = clock.shift(commit.time, days=-1 / 24) <= work.ended
    is_likely = earliest <= work.ended <= latest and (_is_telling(commit) or is_near)
    subjects = messages.subjects(commit.message) if is_likely else []
    return any(
        (sha and commit.sha.startswith(sha)) or said in subjects for sha, said in work.commits
    )


def _has_hash(call: Episode, commit: Logged) -> bool:
    return any(sha and commit.sha.startswith(sha) for sha, _ in call.detail.commits)


def _requests(stretch: Stretch) -> list[Episode]:
    """The request that began the task, and the last one that says anything."""
    asked = [turn for turn in stretch.turns if turn.kind != "reply"]
    telling = [turn for turn in asked if not intents.is_follow_up(turn.text)] or asked
    return telling[:1] + telling[1:][-1:]
