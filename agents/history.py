"""A project's sessions as the agents read them: in order, and one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from hitherto import clock
from hitherto.model import EDITS, Episode
from hitherto.store import Store, extracts, sessions
from hitherto.store.sessions import Session
from hitherto.views import conversation
from hitherto.work import results, tasks

RECENT_DAYS = 90  # before the project's last session, so that a holiday forgets nothing


@dataclass(frozen=True)
class Past:
    """One session, without what was forgotten or rewound."""

    session: Session
    episodes: list[Episode]

    @property
    def calls(self) -> list[Episode]:
        return [e for e in self.episodes if results.is_project_work(e, self.session.folder)]

    def written_after(self, position: int) -> str:
        """The code of the edits between an episode and the next prompt. A document is no code."""
        turn = takewhile(lambda e: e.kind != "prompt", self.episodes[position + 1 :])
        edits = (e for e in turn if e.action in EDITS and not e.path.lower().endswith(".md"))
        return "\n".join(edit.text for edit in edits)

    def relative(self, text: str) -> str:
        return text.replace(f"{self.session.folder}/", "")


def read(db: Store, project: int, days: int = 0) -> Iterator[Past]:
    """This machine's sessions by last activity; with ``days``, only the recent ones."""
    latest = sessions.last_activity(db, project)
    since = clock.shift(latest, days=-days) if days and latest else ""
    return of(db, sessions.find(db, project, since=since))


def of(db: Store, wanted: list[Session]) -> Iterator[Past]:
    """Those of the sessions that ran on this machine, each once and by last activity."""
    for session in sorted({one.id: one for one in wanted}.values(), key=lambda one: one.ended):
        if not session.machine and (found := conversation.of_session(db, session.id)):
            yield Past(session, found)


def is_users_word(episode: Episode) -> bool:
    """Whether a person typed it, or approved it as a plan. An extract is derived text."""
    if episode.via == extracts.VIA:
        return False
    if tasks.is_approved_plan(episode):
        return episode.actor in ("user", "assistant")
    return tasks.is_request(episode) and episode.via not in ("slash", "approval")


def may_state_rules(episode: Episode) -> bool:
    """Whether the user wrote the words. An answer only picks among the model's own."""
    return is_users_word(episode) and episode.via != "answer"
