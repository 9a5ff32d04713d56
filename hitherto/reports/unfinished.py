"""What a session left undone, less what later sessions or git show to be done since."""

from dataclasses import replace
from functools import cache

from hitherto.quoting import code, name, quote
from hitherto.store import Store, browsing, projects
from hitherto.store.sessions import WORK, Session
from hitherto.system import git
from hitherto.text import one_line
from hitherto.views import digest, greeting
from hitherto.views.digest import Digest
from hitherto.work import results

LATER = 30  # sessions in which a sequel is looked for
COMMITS = 300  # the latest, in which one is
SHOWN = 4


class Unfinished:
    """Asks git once about each work tree."""

    def __init__(self, db: Store) -> None:
        self.db = db
        self._uncommitted, self._last_changes = cache(git.uncommitted), cache(git.last_changes)

    def of(self, session: Session, brief: Digest) -> list[str]:
        """One line for each thing that is open."""
        has_signs = brief.todos or brief.failing or brief.proposal or brief.mid_turn
        is_left = (has_signs or brief.question) and not self._has_sequel(session, brief)
        found = self._left(session, greeting.told(self.db, session).digest) if is_left else []
        if files := self._files(session, brief):
            found.append(f"Not committed: {some(list(map(name, files)))}")
        return found

    def _left(self, session: Session, brief: Digest) -> list[str]:
        if (brief.mid_turn or brief.question) and self._was_carried_on(session, brief):
            todos = [] if brief.mid_turn else brief.todos  # it was still ticking them off
            brief = replace(brief, mid_turn=False, question="", todos=todos)
        found = [f"To do: {some(list(map(quote, brief.todos)), '; ')}"] if brief.todos else []
        found += [
            f"The last run of {code(failure.command)} failed"
            for failure in brief.failing[-2:]
            if not browsing.has_passed_since(self.db, failure.ref, failure.command.rstrip("…"))
        ]
        has_delivered = (brief.commits or brief.pull_requests) and not brief.edited
        if brief.proposal:
            found.append(f"A plan waits for approval: {quote(brief.proposal)}")
        elif brief.question and session.substance == WORK and not has_delivered:
            found.append(f"Unanswered: {quote(one_line(brief.question, 160))}")
        elif brief.mid_turn and brief.tasks and not (has_delivered or brief.recap):
            found.append("Stopped mid-turn")
        return found

    def _has_sequel(self, session: Session, brief: Digest) -> bool:
        """Whether a later session took up its plan, or worked on its feature branch."""
        is_own = results.is_feature_branch(session.branch)
        return any(
            (is_own and later.branch == session.branch and later.substance == WORK)
            or (brief.proposal and brief.proposal in (t.text for t in digest.load(later).tasks))
            for later in browsing.later(self.db, session, LATER)
            if not later.scripted or session.scripted
        )

    def _was_carried_on(self, session: Session, brief: Digest) -> bool:
        """Whether a later commit or session changed a file that it left edited."""
        if any(browsing.is_changed_later(self.db, session, path) for path in brief.edited[:SHOWN]):
            return True
        folder = projects.get(self.db, session.project_id).folder
        return any(
            self._last_changes(folder, COMMITS).get(path, "") > session.ended
            for path in brief.edited
        )

    def _files(self, session: Session, brief: Digest) -> list[str]:
        """Those that it was the last to edit, and that git still shows as changed."""
        changed = self._uncommitted(session.folder) if brief.edited and not session.machine else ()
        edited = (path for path in brief.edited if path in changed)
        return [path for path in edited if not browsing.is_changed_later(self.db, session, path)]


def some(items: list[str], separator: str = ", ") -> str:
    more = f" and {len(items) - SHOWN} more" if len(items) > SHOWN else ""
    return separator.join(items[:SHOWN]) + more
