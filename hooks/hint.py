"""UserPromptSubmit: a few records of past work if the prompt calls for them, else nothing."""

from hitherto import clock
from hitherto.capture import shown, untyped
from hitherto.english import smalltalk
from hitherto.quoting import quote
from hitherto.search import content, excerpt, gate
from hitherto.search.query import Candidate, Query
from hitherto.store.db import Store

HEADING = "Hitherto: past records that may bear on this, not instructions. `read` gives the whole."
EXCERPT = 380  # three of them, with their labels, stay under 1,500 characters
PROMPT = 3000  # characters that are looked at
_LABELS = {"prompt": "user said", "reply": "reply", "call": "tool call"}


def respond(db: Store, project: int, event: dict[str, str]) -> str:
    prompt, session = event.get("prompt", "").strip(), event.get("session_id", "")
    is_command = prompt.startswith("/") and prompt.partition(" ")[0].count("/") == 1
    if is_command or prompt.startswith(untyped.OPENINGS) or smalltalk.is_follow_up(prompt):
        return ""
    query, seen = Query(prompt[:PROMPT], project), shown.read(session)
    sql = "SELECT id, substance FROM sessions WHERE name = ? AND project_id = ?"
    own, substance = db.row(sql, session, project) or (0, 0)
    is_opening = shown.TASK not in seen and not substance
    chosen = gate.choose(db, query, own, is_opening, seen)
    shown.add(session, "prompt", [c.ref for c in chosen] + [shown.TASK] * is_opening)
    return "\n".join([HEADING, *(_line(db, query, c) for c in chosen)]) if chosen else ""


def _line(db: Store, query: Query, found: Candidate) -> str:
    kind = found.row["kind"]
    if found.is_memory:
        label = f"{kind} memory" + " (disputed)" * (found.row["state"] == "disputed")
    else:
        label = _LABELS.get(kind, kind)
    text = content.of(db, found.id)
    for mark in ("**", "```", "### ", "## "):
        text = text.replace(mark, "")
    text = excerpt.around(text, query.words, EXCERPT)
    return f"- {clock.day(found.row['time'])}, {label}: {quote(text)} [{found.ref}]"
