"""A session as a list shows it."""

from dataclasses import dataclass, field

from hitherto import clients, clock
from hitherto.quoting import name, quote
from hitherto.reports import resuming
from hitherto.store import Store, browsing, projects
from hitherto.store.sessions import Session
from hitherto.text import count, one_line
from hitherto.views import digest, fates
from hitherto.views.digest import Digest

SHOWN = 4  # items of a list


@dataclass(frozen=True)
class Entry:
    id: str
    short_id: str  # enough of it for `read`
    client: str
    project: str
    title: str
    branch: str
    started: str
    ended: str
    outcome: str
    resume: str | None  # the shell command
    note: str  # why it cannot be resumed, or not as it was
    open: list[str] = field(default_factory=list)  # what it left undone
    match: str = ""  # its passage that fits the query best

    @property
    def when(self) -> str:
        last = clock.minute(self.ended).removeprefix(f"{clock.day(self.started)} ")
        first = clock.minute(self.started)
        return first if first.endswith(last) else f"{first} to {last}"

    @property
    def client_title(self) -> str:
        return clients.title(self.client)


def of(db: Store, session: Session, left: list[str], match: str = "") -> Entry:
    brief = digest.load(session)
    return Entry(
        session.name,
        browsing.short_id(db, session.name),
        session.client,
        projects.get(db, session.project_id).name,
        digest.title(db, brief),
        session.branch,
        session.started,
        session.ended,
        _outcome(brief, digest.merge_time(session, fates.load(db, session.project_id)) is not None),
        *resuming.of(db, session),
        left,
        match,
    )


def is_listed(session: Session) -> bool:
    """Whether lists show it. A program's errand needs a task, a commit or an edit."""
    if not session.scripted:
        return True
    brief = digest.load(session)
    return bool(brief.tasks or brief.commits or brief.edited)


def some(items: list[str], separator: str = ", ") -> str:
    """The first few items, and how many more there are."""
    more = f" and {len(items) - SHOWN} more" if len(items) > SHOWN else ""
    return separator.join(items[:SHOWN]) + more


def _outcome(brief: Digest, is_merged: bool) -> str:
    done = []
    if len(brief.commits) == 1 and brief.commits[0].subject:
        done.append(f"committed {quote(brief.commits[0].subject)}")
    elif brief.commits:
        done.append(f"made {count(len(brief.commits), 'commit')}")
    if brief.pull_requests:
        done.append(f"opened PR {some(brief.pull_requests)}")
    if brief.linked:
        done.append(f"worked on PR {brief.linked}")
    if is_merged:
        done.append("merged")
    if brief.reverted or any(task.is_reverted for task in brief.tasks):
        is_all = len(brief.reverted) == len(brief.commits) and not brief.edited
        done.append("reverted since" if is_all else "partly reverted since")
    if brief.edited:
        done.append(f"edited {some([name(one_line(path, 60)) for path in brief.edited])}")
    if not done and brief.proposal:
        done.append(f"proposed {quote(brief.proposal)}")
    if not done and (last := brief.recap or brief.summary or brief.reply):
        done.append(f"ended with {quote(one_line(last, 140))}")
    told = "; ".join(done)
    return told[:1].upper() + told[1:]
