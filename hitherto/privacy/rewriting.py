"""Taking something out of stored sessions, and leaving the rest of each record."""

from collections.abc import Callable

from hitherto.model import NO_DETAIL, ROLES, Detail, Episode
from hitherto.redact import redact_all
from hitherto.search import index
from hitherto.store import Store, episodes, injections, sessions, state

Rewording = Callable[[str], str]


def changed_episodes(db: Store, session_id: int, edit: Rewording) -> list[Episode]:
    """The episodes of a session that the edit would change, as they would then be."""
    stored = episodes.of_session(db, session_id, with_retired=True)
    return [after for before in stored if (after := edited(before, edit)) != before]


def of_session(db: Store, session_id: int, edit: Rewording) -> None:
    if not (session := sessions.get(db, session_id)):
        return
    changed = changed_episodes(db, session_id, edit)
    for episode in changed:
        episodes.rewrite(db, episode)
    if changed:
        index.refresh(db, session_id)
    before = {name: getattr(session, name) for name in sessions.LABELS}
    if (labels := redact_all(before, edit)) != before or changed:
        sessions.relabel(db, session_id, **labels)
        injections.erase(
            db, [episode.ref for episode in changed or episodes.page(db, session_id, 1)]
        )
        state.put(db, "has_traces", "1")


def edited(episode: Episode, edit: Rewording) -> Episode:
    return episode._replace(
        text=edit(episode.text),
        output=edit(episode.output),
        path=edit(episode.path),
        branch=edit(episode.branch),
        actor=episode.actor if episode.actor in ROLES else edit(episode.actor),
        detail=edited_detail(episode.detail, edit),
    )


def edited_detail(detail: Detail, edit: Rewording) -> Detail:
    return detail if detail is NO_DETAIL else Detail(**redact_all(detail.given, edit))
