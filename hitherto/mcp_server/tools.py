"""The seven tools and the prompt. The tools' docstrings are what the model reads.

After a change to a signature or a docstring, write tools.json again with scripts/tool-list.
"""

from typing import Any, Literal

from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.types import INTERNAL_ERROR, ToolAnnotations

from hitherto import clients, templates
from hitherto.api import access, events, forget, improve, link, read, remember
from hitherto.api.access import Caller
from hitherto.api.stats import stats as count_stored
from hitherto.errors import HithertoError
from hitherto.mcp_server import learn, opening, recalling
from hitherto.mcp_server.replies import PREVIEW, part, reply
from hitherto.mcp_server.schema import CompactServer, with_clear_errors
from hitherto.model import UNKNOWN_SESSION
from hitherto.quoting import without_host_tags
from hitherto.writes import Written

READ_ONLY = ("recall", "read")  # a client that is only planning asks before it runs any other


def build(project: str | None, in_session: bool) -> CompactServer:
    """``in_session`` says that a client started this process for one of its sessions."""
    server = CompactServer("hitherto", log_level="ERROR")
    tools = Tools(project or clients.project_folder(), in_session)
    for name in ("remember", "recall", "read", "forget", "improve", "link", "events"):
        hints = ToolAnnotations(read_only_hint=True) if name in READ_ONLY else None
        tool = with_clear_errors(getattr(tools, name))
        server.add_tool(tool, annotations=hints, structured_output=False)
    server.prompt(opening.LEARN["name"], description=opening.LEARN["description"])(tools.learn)
    return server


class Tools:
    def __init__(self, project: str, in_session: bool) -> None:
        self.project = project
        self.started_by = access.caller() if in_session else Caller()

    def remember(
        self,
        context: Context,
        text: str = "",
        kind: str | None = None,
        key: str | None = None,
        tag: list[str] | str | None = None,
        scope: Literal["project", "global"] | None = None,
        importance: float | None = None,
        pin: bool | None = None,
        supersedes: list[str] | str | None = None,
        expect_version: int | None = None,
        valid_from: str | None = None,
        ttl: str | int | None = None,
        author: str | None = None,
        items: list[Any] | None = None,
    ) -> str:
        """Store one lasting statement; it supersedes what it plainly replaces. If `similar` in the
        reply holds one that it also replaces, `link` it with supersedes.
        kind: decision, feedback (a preference), user, project (default), reference, procedure, or
        artifact (work shared between agents; give a key and ttl, like 2h).
        key: a name; a key in use or a ref writes its next version, guarded by expect_version
        (0 = new). importance: 0-1. items: a batch of up to 500 objects with these fields."""
        given = {k: v for k, v in locals().items() if k in remember.OPTIONS and v is not None}
        caller = self._caller(context)
        if items is None:
            return reply(self._told(remember.remember_one(given, self.project, caller)))
        if text:
            raise HithertoError("Give either text or items.")
        batch = [given | item if isinstance(item, dict) else item for item in items]
        results = remember.remember_many(batch, self.project, caller)
        return reply({"results": [{k: v for k, v in vars(r).items() if v} for r in results]})

    def recall(
        self,
        query: str = "",
        limit: int = 8,
        cursor: str | None = None,
        kind: str | None = None,
        tag: str | None = None,
        file: str | None = None,
        since: str | None = None,
        as_of: str | None = None,
        all_projects: bool = False,
        state: str | None = None,
        context: int = 0,
        answer: bool = False,
        explain: bool = False,
        task: str = "",
        sessions: Literal["list", "open", "report"] | None = None,
        until: str | None = None,
        branch: str | None = None,
        why: str = "",
    ) -> str:
        """Search current memories and past sessions; returns dated excerpts with refs. Ask in plain
        words. file: that file's history. as_of: what held at a date. With no query it lists
        memories, by kind, tag or state (superseded, retired, all...). context: turns around each
        hit. answer: one passage, or none. task (alone): describe the work ahead, for the recent
        work, decisions and rules that bear on it. sessions: list them (query, since, until,
        branch, file), only those left open, or a period's report; dates may be like 7d.
        why (alone): FILE or FILE:LINE, for the commits, requests and decisions behind it."""
        given = {name: value for name, value in locals().items() if name != "self"}
        return recalling.respond(recalling.Asked(self.project, **given))

    def read(self, ref: str, history: bool = False, depth: int = 0, offset: int = 0) -> str:
        """The whole of a memory or episode by ref or key, or a session by id.
        history: earlier versions. depth: follow
        links both ways, up to 5. offset: go on in a long text."""
        found = read.read_any(
            ref, history=history, depth=depth, project=self.project, is_model=True
        )
        return part(found.text, max(offset, 0), "offset")

    def forget(
        self, ref: str = "", session: str | None = None, apply: bool = False, undo: bool = False
    ) -> str:
        """Preview retiring a memory, episode or session. apply does it; undo brings it back."""
        done = forget.forget(ref, session=session, apply=apply, undo=undo, project=self.project)
        return without_host_tags(templates.render("forgotten", **vars(done)).rstrip())

    def improve(self, agent: str = "all", dry_run: bool = False, stats: bool = False) -> str:
        """Run this project's overnight upkeep now. stats: only count what the store holds."""
        if stats:
            return reply(count_stored())
        changes = improve.improve(agent, dry_run=dry_run, project=self.project)
        return reply(
            {"count": len(changes), "changes": changes[:20], "failures": changes.failures or None}
        )

    def link(self, source: str, relation: str, target: str, remove: bool = False) -> str:
        """Link a memory to a ref, key, file:PATH or name:NAME. relation: supersedes (ends the
        target), contradicts, cites, about, or your own label. remove undoes it."""
        made = link.link(source, relation, target, remove=remove, project=self.project)
        return reply(vars(made) | {"removed": remove or None})

    def events(
        self,
        context: Context,
        post: str | None = None,
        type: str | None = None,
        author: str | None = None,
        cursor: str | int | None = None,
        limit: int = 20,
    ) -> str:
        """Coordinate with parallel agents: post a message, or poll posts and memory changes after a
        cursor."""
        if post is None:
            return reply(events.poll(cursor=cursor, type=type, limit=limit, project=self.project))
        session = self._caller(context).session
        event = events.post(post, type=type, author=author, project=self.project, session=session)
        return reply({"id": event.id})

    def learn(self) -> str:
        try:
            return learn.prompt(self.project)
        except (HithertoError, OSError) as error:  # the SDK would hide its message
            raise MCPError(INTERNAL_ERROR, without_host_tags(str(error))) from None

    def _caller(self, context: Context) -> Caller:
        """Who calls. We may have an earlier session's id; see citations.from_transcripts."""
        sent, own = dict(context.request_context.meta or {}), self.started_by
        for client in clients.every():
            if own.session and client.keeps_server(sent) and read.has_later_session(own.session):
                return own._replace(session=UNKNOWN_SESSION)
            if not own.session and (session := client.session_of_request(sent)):
                return Caller(client.name, session, "model")
        return own if own.session else Caller("agent", None, "model")

    def _told(self, written: Written) -> dict[str, object]:
        """The reply to a write. It has the near matches' words, which spares a `read` of each."""
        texts = read.previews(written.similar + written.superseded, PREVIEW)
        return vars(written) | {"texts": texts or None}
