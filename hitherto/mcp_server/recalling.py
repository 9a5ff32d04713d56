"""The `recall` tool, which is six questions in one so that its schema is sent only once."""

from dataclasses import dataclass
from typing import Any

from hitherto import clock, templates
from hitherto.api import briefing, options, read, recall
from hitherto.api.sessions import list_sessions
from hitherto.api.why import why
from hitherto.errors import HithertoError
from hitherto.mcp_server.replies import PREVIEW, part, reply
from hitherto.quoting import without_host_tags
from hitherto.reports.entries import Entry
from hitherto.store.team import MARK
from hitherto.text import one_line

_NARROWING = ("query", "kind", "tag", "file", "since", "as_of", "all_projects", "state")


@dataclass(frozen=True)
class Asked:
    """The tool's arguments, and the project that it serves."""

    project: str
    query: str
    limit: int
    cursor: str | None
    kind: str | None
    tag: str | None
    file: str | None
    since: str | None
    as_of: str | None
    all_projects: bool
    state: str | None
    context: int
    answer: bool
    explain: bool
    task: str
    sessions: str | None
    until: str | None
    branch: str | None
    why: str

    def has_any(self, *names: str) -> bool:
        return any(self.only(*names).values())

    def only(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


def respond(asked: Asked) -> str:
    if asked.why:
        return _why(asked)
    if asked.task:
        return _task(asked)
    if asked.sessions == "report":
        return _report(asked)
    if asked.sessions or asked.branch:
        return _sessions(asked)
    is_search = asked.has_any("query", "file", "since", "as_of", "until", "all_projects")
    return _search(asked) if is_search or asked.kind in recall.OTHER_KINDS else _memories(asked)


def _why(asked: Asked) -> str:
    if asked.has_any(*_NARROWING, "task", "sessions"):
        raise HithertoError("Give why alone, or search without it.")
    traced = templates.render("why", **vars(why(asked.why, asked.project))).rstrip()
    return _paged(traced, asked)


def _task(asked: Asked) -> str:
    if asked.has_any(*_NARROWING):
        raise HithertoError("Give task alone, or search without it.")
    told = without_host_tags(briefing.briefing(asked.project, asked.task))
    return told or "No record bears on this task."


def _report(asked: Asked) -> str:
    if asked.has_any("query", "branch", "file"):
        raise HithertoError("A report takes only since, until and all_projects.")
    return _paged(briefing.report(**_period(asked)) or "No work is recorded in that period.", asked)


def _sessions(asked: Asked) -> str:
    given = asked.only("branch", "file", "limit", "cursor") | _period(asked)
    listed = list_sessions(asked.query, only_open=asked.sessions == "open", **given)
    shown = [_session(one, asked.all_projects) for one in listed.sessions]
    return reply({"sessions": shown, "next_cursor": listed.next_cursor})


def _memories(asked: Asked) -> str:
    listing = read.list_memories(**asked.only("kind", "tag", "state", "limit", "cursor", "project"))
    found = [
        _preview(m.ref, m.kind, m.state, m.valid_from, one_line(m.text, PREVIEW))
        | {"key": m.key, "from": MARK * m.team}
        for m in listing.memories
    ]
    return reply({"memories": found, "next_cursor": listing.next_cursor})


def _search(asked: Asked) -> str:
    if asked.state:
        raise HithertoError("state goes with listing. To search the past, use as_of.")
    hits = recall.recall(
        asked.query,
        as_of=asked.as_of or asked.until,
        **asked.only("kind", "tag", "file", "since", "all_projects", "project"),
        **asked.only("limit", "cursor", "context", "answer", "explain"),
    )
    if asked.answer:
        return reply({"answer": hits.answer or "none"})
    found = [
        _preview(hit.ref, hit.kind, hit.state, hit.time, hit.text)
        | {
            "project": hit.project if asked.all_projects else "",
            "from": MARK * hit.team,
            "session": hits.short_ids.get(hit.session or ""),
            "context": hit.context,
            "explain": hit.explain,
        }
        for hit in hits
        if hit.type == "memory" or not hits.sessions
    ]
    worked = [_session(one, asked.all_projects) for one in hits.sessions] or None
    return reply({"sessions": worked, "hits": found, "next_cursor": hits.next_cursor})


def _period(asked: Asked) -> dict[str, Any]:
    return asked.only("since", "all_projects", "project") | {"until": asked.until or asked.as_of}


def _paged(text: str, asked: Asked) -> str:
    return part(text, options.page(asked.limit, asked.cursor), "cursor")


def _preview(ref: str, kind: str, state: str, time: str, text: str) -> dict[str, object]:
    state = "" if state == "active" else state
    return {
        "ref": ref,
        "kind": kind,
        "state": state,
        "date": str(clock.local(time).date()),
        "text": text,
    }


def _session(entry: Entry, with_project: bool) -> dict[str, object]:
    """A session in a list. Only `read` gives the command that resumes it."""
    days = dict.fromkeys(str(clock.local(time).date()) for time in (entry.started, entry.ended))
    return {
        "id": entry.short_id,
        "project": entry.project if with_project else "",
        "date": " to ".join(days),
        "open": entry.open or None,
    } | {name: getattr(entry, name) for name in ("title", "branch", "outcome", "match")}
