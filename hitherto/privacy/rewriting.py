"""Taking something out of stored sessions, and leaving the rest of each record."""

import json
from collections.abc import Callable

from hitherto.model import ROLES, Episode
from hitherto.redact import redact_all
from hitherto.search import index
from hitherto.store import episodes, meta
from hitherto.store.db import Store

Edit = Callable[[str], str]
_LABELS = ("title", "custom_title", "pull_request", "branch", "summary")


def changed_episodes(db: Store, session_id: int, edit: Edit) -> list[Episode]:
    """Those of a session that the edit would change, as they would then be."""
    stored = episodes.of_session(db, session_id, with_retired=True)
    return [edited for one in stored if (edited := _edited(one, edit)) != one]


def of_session(db: Store, session_id: int, edit: Edit) -> None:
    changed = changed_episodes(db, session_id, edit)
    for episode in changed:
        episodes.rewrite(db, episode)
    if changed:
        index.refresh(db, session_id)  # each turn's row also holds its neighbours' words
    if _edit_labels(db, session_id, edit) or changed:
        episodes.mark_changed(db, session_id, keep_summary=True)
        meta.put(db, meta.HAS_TRACES, "1")


def in_json(document: str, edit: Edit) -> str:
    """Edit the texts in a JSON document. It stays as it is if none changes."""
    before = json.loads(document)
    after = redact_all(before, edit)
    return document if after == before else json.dumps(after, ensure_ascii=False)


def _edited(episode: Episode, edit: Edit) -> Episode:
    return episode._replace(
        text=edit(episode.text),
        output=_edited_output(episode, edit),
        path=edit(episode.path),
        branch=edit(episode.branch),
        actor=episode.actor if episode.actor in ROLES else edit(episode.actor),
    )


def _edited_output(episode: Episode, edit: Edit) -> str:
    """That of another machine's session is a digest in JSON, unless a cut has spoilt it."""
    try:
        return in_json(episode.output, edit) if episode.via == "sync" else edit(episode.output)
    except ValueError:
        return edit(episode.output)


def _edit_labels(db: Store, session_id: int, edit: Edit) -> bool:
    before = list(
        db.row(f"SELECT {', '.join(_LABELS)} FROM sessions WHERE id = ?", session_id) or ()
    )
    after = [label and edit(label) for label in before]
    if after != before:
        settings = ", ".join(f"{name} = ?" for name in _LABELS)
        db.execute(f"UPDATE sessions SET {settings} WHERE id = ?", (*after, session_id))
    return after != before
