"""What belongs in Mem0, and how that differs from what it was last sent."""

from collections.abc import Iterator
from dataclasses import dataclass

from hitherto import templates
from hitherto.config import Mem0
from hitherto.mirrors.mem0.backend import ITEM
from hitherto.model import checksum
from hitherto.privacy.policy import Policy
from hitherto.redact import redact
from hitherto.search import candidates
from hitherto.search.candidates import LOOKS
from hitherto.store import Store, episodes, memories, projects, sent, sessions, state
from hitherto.text import head_and_tail
from hitherto.views import digest

CALL = 2000  # bytes that are sent of a tool call


@dataclass(frozen=True)
class Outgoing:
    name: str  # a ref, or `session:CLIENT:NAME`
    text: str
    kind: str
    project: str

    @property
    def metadata(self) -> dict[str, str]:
        return {ITEM: self.name, "kind": self.kind, "project": self.project}


@dataclass(frozen=True)
class Lag:
    unsent: list[Outgoing]
    unwanted: list[str]  # by name

    def __len__(self) -> int:
        return len(self.unsent) + len(self.unwanted)


def lag(db: Store, settings: Mem0, *, send: bool = True) -> Lag:
    """What Mem0 lacks and what it should lose. What is kept out only loses items."""
    is_same = state.get(db, "mem0_target") == target(settings)
    noted = {one.item: one.mem0_id and one.checksum for one in sent.mirrored(db) if is_same}
    unsent, in_doubt = list[Outgoing](), list[Outgoing]()
    for is_hidden, item in _wanted(db, settings):
        before = noted.get(item.name)
        if before == checksum(item.text):
            del noted[item.name]
        elif send and not is_hidden:
            (in_doubt if noted.pop(item.name, None) == "" else unsent).append(item)
    return Lag(unsent + in_doubt, list(noted))  # so one that is always refused holds up no other


def target(settings: Mem0) -> str:
    """A checksum of the settings that say which Mem0 is used."""
    return checksum(repr((settings.backend, settings.url, settings.user_id, settings.library)))


def _wanted(db: Store, settings: Mem0) -> Iterator[tuple[bool, Outgoing]]:
    """Each item, after whether it is kept out."""
    hidden, hidden_sessions = Policy(db).kept_out_memories(), Policy(db).kept_out_sessions()
    names = {project.id: project.name for project in projects.every(db)}
    for memory in memories.find(db, states=["active"]):
        item = Outgoing(memory.ref, redact(memory.text), memory.kind, memory.project)
        yield memory.ref in hidden, item
    for session in sessions.find(db, at_least=sessions.TALK, is_digested=True):
        project, brief = names[session.project_id], digest.without_refs(digest.load(session))
        text = templates.render("summary", **vars(session) | {"project": project, "digest": brief})
        name = sessions.full_name(session.client, session.name)
        name += f":{project}" if session.client == "plain" else ""  # those names recur
        if not session.machine:
            item = Outgoing(name, redact(text.strip()), "session", project)
            yield session.id in hidden_sessions, item
    for call in episodes.of_project(db, None) if settings.tool_calls else ():
        is_telling = call.kind == "call" and call.action not in (*LOOKS, "remember")
        if is_telling and call.outcome != "open" and not call.retired:
            text = head_and_tail(redact(candidates.text_of(db, call.id)), CALL)
            item = Outgoing(call.ref, text, "call", names[call.project_id])
            yield call.session_id in hidden_sessions, item
