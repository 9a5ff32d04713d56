"""What belongs in Mem0, and how that differs from what it was last sent."""

from collections.abc import Iterator
from dataclasses import dataclass

from hitherto import templates
from hitherto.config import Mem0
from hitherto.mirrors.mem0.backend import ITEM
from hitherto.model import checksum
from hitherto.privacy.policy import Policy
from hitherto.redact import redact
from hitherto.search import content
from hitherto.search.candidates import LOOKS
from hitherto.store import meta
from hitherto.store.db import Store
from hitherto.text import head_and_tail
from hitherto.views import digest

CALL = 2000  # bytes that are sent of a tool call


@dataclass(frozen=True)
class Item:
    name: str  # a ref, or `session:CLIENT:NAME`
    text: str
    kind: str
    project: str

    @property
    def metadata(self) -> dict[str, str]:
        return {ITEM: self.name, "kind": self.kind, "project": self.project}


@dataclass(frozen=True)
class Lag:
    unsent: list[Item]
    unwanted: list[str]  # by name

    def __len__(self) -> int:
        return len(self.unsent) + len(self.unwanted)


def lag(db: Store, settings: Mem0, *, send: bool = True) -> Lag:
    """A project that is kept out sends nothing new, but what ends there still leaves Mem0."""
    is_same = meta.get(db, "mem0_target") == target(settings)
    sql = "SELECT item, iif(mem0_id = '', '', checksum) FROM mirrored WHERE ?"
    sent, hidden = dict(db.execute(sql, (is_same,))), Policy(db).kept_out_projects()
    unsent, in_doubt = list[Item](), list[Item]()
    for project, item in _wanted(db, settings):
        before = sent.get(item.name)
        if before == checksum(item.text):
            del sent[item.name]
        elif send and project not in hidden:
            (in_doubt if sent.pop(item.name, None) == "" else unsent).append(item)
    return Lag(unsent + in_doubt, list(sent))  # so one that is always refused holds up no other


def target(settings: Mem0) -> str:
    """Changes when the settings name another Mem0, of which nothing is known yet."""
    return checksum(repr((settings.backend, settings.url, settings.user_id, settings.library)))


def _wanted(db: Store, settings: Mem0) -> Iterator[tuple[int | None, Item]]:
    names = dict(db.execute("SELECT id, name FROM projects"))
    sql = (
        "SELECT project_id, ref, text, kind FROM shown_memories WHERE state = 'active' ORDER BY id"
    )
    for project, ref, text, kind in db.execute(sql):
        yield project, Item(ref, redact(text), kind, names.get(project, ""))
    sql = "SELECT * FROM sessions WHERE substance > 0 AND digest IS NOT NULL AND machine = ''"
    for row in db.execute(sql):
        project, brief = names[row["project_id"]], digest.without_refs(digest.load(row))
        text = templates.render("summary", **dict(row) | {"project": project, "digest": brief})
        name = f"session:{row['client']}:{row['name']}"
        name += f":{project}" if row["client"] == "plain" else ""  # those names recur
        yield row["project_id"], Item(name, redact(text.strip()), "session", project)
    sql = f"""
        SELECT id >> 32 AS project, * FROM episodes
        WHERE kind = 'call' AND outcome != 'open' AND NOT retired
            AND via NOT IN {(*LOOKS, "remember")}
    """
    for row in db.execute(sql) if settings.tool_calls else ():
        text = head_and_tail(redact(content.of_episode(row)), CALL)
        yield row["project"], Item(row["ref"], text, "call", names[row["project"]])
