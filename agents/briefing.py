"""The briefing agent: has every project's greeting and session pages ready for the morning."""

from hitherto.agents.changes import Change, Render
from hitherto.store import greetings
from hitherto.store.db import Store
from hitherto.views import greeting


def propose(db: Store) -> list[Change]:
    return [
        Render(project, f"Prepare the greeting for {name}")
        for project, name in db.execute("SELECT id, name FROM projects").fetchall()
        if _is_out_of_date(db, project)
    ]


def _is_out_of_date(db: Store, project: int) -> bool:
    stored = greetings.get(db, project, "")
    if stored is None:
        return bool(greeting.recent(db, project, 1))
    return not stored["is_fresh"] or stored["text"] != greeting.render(db, project, "").text
