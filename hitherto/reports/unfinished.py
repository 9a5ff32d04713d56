"""What a session left undone, without what later sessions or git show to be done since."""

from functools import cache, partial
from itertools import chain

from hitherto.quoting import code, name, quote
from hitherto.reports.entries import SHOWN, some
from hitherto.store import Store, browsing, episodes, projects
from hitherto.store.sessions import WORK, Session
from hitherto.system import git
from hitherto.text import one_line
from hitherto.views import digest
from hitherto.views.digest import Digest
from hitherto.work import results, shell

LATER = 30  # sessions in which a sequel is looked for
COMMITS = 300  # the latest, which are looked at


class Unfinished:
    """Finds what sessions left open, asking git and the store once about each folder and file."""

    def __init__(self, db: Store) -> None:
        self.db, self._last_edit = db, cache(partial(browsing.last_edit, db))
        self._uncommitted, self._committed = cache(git.uncommitted), cache(self._read_log)

    def of(self, session: Session, brief: Digest) -> list[str]:
        """One line for each thing that is open."""
        found = self._left(session, brief)
        if found and self._has_sequel(session, brief):
            found = []
        elif found:  # this digest lacks what was merged or deleted since, but costs more
            from hitherto.views import recent

            found = self._left(session, recent.view(self.db, session).digest)
        if files := self._files(session, brief):
            found.append(f"Not committed: {some(list(map(name, files)))}")
        return found

    def _left(self, session: Session, brief: Digest) -> list[str]:
        has_delivered = (brief.commits or brief.pull_requests) and not brief.edited
        is_carried_on = (brief.mid_turn or brief.question) and self._is_carried_on(session, brief)
        todos = [] if is_carried_on and brief.mid_turn else brief.todos  # it was ticking them off
        found = [f"To do: {some(list(map(quote, todos)), '; ')}"] if todos else []
        found += [
            f"The last run of {code(failure.command)} failed"
            for failure in brief.failing[-2:]
            if not self._has_passed(failure)
        ]
        if brief.proposal:
            found.append(f"A plan waits for approval: {quote(brief.proposal)}")
        elif has_delivered or is_carried_on:
            pass
        elif brief.question and session.substance == WORK:
            found.append(f"Unanswered: {quote(one_line(brief.question, 160))}")
        elif brief.mid_turn and brief.tasks and not brief.recap:
            found.append("Stopped mid-turn")
        return found

    def _has_passed(self, failure: results.Failure) -> bool:
        """Whether a later run of that check, or of one that includes it, went well."""
        failed = episodes.by_ref(self.db, failure.ref)
        culprit = failed and results.blamed(failed)
        passed = browsing.passed_since(self.db, failure.ref, failure.command.partition(" ")[0])
        checks = (check for command in passed for check in shell.checks(command))
        return any(not culprit or results.covers(check, culprit) for check in checks)

    def _has_sequel(self, session: Session, brief: Digest) -> bool:
        """Whether a later session took up its plan, or worked on its feature branch."""
        is_apart = results.is_feature_branch(session.branch)
        return bool(is_apart or brief.proposal) and any(
            (is_apart and later.branch == session.branch and later.substance == WORK)
            or (brief.proposal and brief.proposal in (t.text for t in digest.load(later).tasks))
            for later in browsing.later(self.db, session, LATER)
            if not later.scripted or session.scripted
        )

    def _is_carried_on(self, session: Session, brief: Digest) -> bool:
        """Whether a later session or commit changed a file that it left edited."""
        edits = (self._last_edit(session.folder, path) for path in brief.edited[:SHOWN])
        commits = (self._committed(session.project_id).get(path, "") for path in brief.edited)
        return any(time > session.ended for time in chain(edits, commits))

    def _read_log(self, project: int) -> dict[str, str]:
        return git.last_changes(projects.get(self.db, project).folder, COMMITS)

    def _files(self, session: Session, brief: Digest) -> list[str]:
        """The files that it was the last to edit, and that git still shows as changed."""
        changed = self._uncommitted(session.folder) if brief.edited and not session.machine else ()
        edited = (path for path in brief.edited if path in changed)
        return [path for path in edited if self._last_edit(session.folder, path) <= session.ended]
