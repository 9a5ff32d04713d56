"""The report of a period: by project and thread, with what git's log adds to the sessions."""

from collections import defaultdict
from dataclasses import dataclass, field

from hitherto import clock, regex, templates
from hitherto.privacy.policy import Policy
from hitherto.reports import commits, threads
from hitherto.reports.threads import Thread
from hitherto.store import Store, browsing, memories, projects, sessions
from hitherto.store.browsing import Filter
from hitherto.system import git
from hitherto.text import first_line, one_line
from hitherto.views import digest, fates

SUBJECT = 100  # characters, as in a digest
_MERGE = regex.lazy(r"Merge pull request #(?P<number>\d+) from \S+\s*(?P<title>.*)")
_SQUASH = regex.lazy(r"(?P<title>.*) \(#(?P<number>\d+)\)")


@dataclass
class Section:
    """What one project did."""

    name: str
    threads: list[Thread]
    decided: list[str] = field(default_factory=list)  # outside its threads, like the next two
    merged: list[str] = field(default_factory=list)
    commits: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by author


def report(db: Store, wanted: Filter, policy: Policy) -> str:
    """The period's report as Markdown, less what is excluded. Empty if nothing happened."""
    without, withheld = policy.excluded_sessions(), policy.excluded_memories()
    made = [_section(db, project, wanted, without, withheld) for project in wanted.projects]
    sections = [s for s in made if s.threads or s.decided or s.merged or s.commits]
    times = [time for s in sections for thread in s.threads for time in thread.times]
    last = min(wanted.until, max([clock.now(), *times]))
    text = templates.render("report.md", sections=sections, first=wanted.since, last=last)
    return text.strip() if sections else ""


def _section(
    db: Store, project: int, wanted: Filter, without: set[int], withheld: set[str]
) -> Section:
    found = threads.gather(db, wanted._replace(projects=[project]), without)
    section, known = Section(projects.get(db, project).name, found), fates.load(db, project)
    for thread in found:
        thread.state = _state(thread, known, wanted.until)
    _add_decisions(db, section, project, wanted, withheld)
    for commit, is_merged in commits.of_period(db, project, wanted):
        _add_commit(db, section, commit, is_merged)
    return section


def _state(thread: Thread, known: fates.Fates, until: str) -> str:
    """What git shows of a thread: "merged", "merged since", the PRs that are, or nothing."""
    numbers = set(filter(None, thread.pull_requests))
    merged = sorted((n for n in numbers if f"#{n}" in known.merged), key=int)
    if 0 < len(merged) < len(numbers):
        return f"merged: {', '.join(merged)}"
    times = (digest.merge_time(session, known) for session in reversed(thread.sessions))
    time = next((time for time in times if time is not None), None)
    if time is None:
        return ""
    return "merged" if time <= until else "merged since"


def _add_decisions(
    db: Store, section: Section, project: int, wanted: Filter, withheld: set[str]
) -> None:
    owners = {session.id: thread for thread in section.threads for session in thread.sessions}
    for memory in memories.find(db, project, states=["active", "disputed"], kinds=["decision"]):
        is_told = memory.origin != "import" and memory.ref not in withheld
        if is_told and wanted.since <= memory.valid_from <= wanted.until:
            cited = [owners[s.id] for s in sessions.cited_by(db, memory.ref) if s.id in owners]
            (cited[0].decided if cited else section.decided).append(first_line(memory.text, 200))


def _add_commit(db: Store, section: Section, commit: git.Logged, is_merged: bool) -> None:
    """Give a commit to the thread that made it, or else list it by itself."""
    subject, author = one_line(commit.subject, SUBJECT), commit.author.partition(" <")[0]
    is_told = any(subject in thread.commits for thread in section.threads)
    squash = _SQUASH.fullmatch(commit.subject) if is_merged and not is_told else None
    if merge := _MERGE.match(commit.message) or squash:
        number, title = merge["number"], merge["title"]
        if not any(number in thread.pull_requests for thread in section.threads):
            section.merged.append(f"PR {number}: {one_line(title, SUBJECT)}".removesuffix(": "))
        return
    if commit.is_merge or "[bot]" in author or is_told:
        return
    maker = browsing.session_that_made(db, commit.time, commit.subject)
    for thread in section.threads:
        if commit.sha[:7] in thread.shas or any(s.id == maker for s in thread.sessions):
            thread.commits[subject] = False
            return
    if subject not in section.commits[author]:
        section.commits[author].append(subject)
