"""Applying to what is stored what a new version does better. Each part can be run again."""

from hitherto import redact
from hitherto.agents import history
from hitherto.agents.consolidate import proposals
from hitherto.config import Config
from hitherto.english import rules, sameness, terms
from hitherto.memories import erasing, reach
from hitherto.memories.write import write
from hitherto.mirrors.vault import owner, publishing, writing
from hitherto.model import Episode
from hitherto.privacy import rewriting
from hitherto.search import index
from hitherto.store import (
    Store,
    backups,
    episodes,
    hidden_values,
    identity,
    links,
    memories,
    notes,
    projects,
    regrouping,
    sessions,
    state,
)
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.memories import Memory
from hitherto.system.checkout import Checkout
from hitherto.writes import Link, Linking, Ruling

AUTHOR = "upgrade"


def run(db: Store, settings: Config) -> None:
    """Do what a migration has asked for, and what follows from transcripts that were read again."""
    if state.get(db, "upgrading"):
        _bring_projects_and_notes(db, settings)
        _redact_again(db)
        index.refresh_all(db)
        state.put(db, "upgrading", "")
    if state.every(db, "doubted"):
        with db.writing():
            _withdraw_evidence(db, list(state.every(db, "doubted")))
            state.drop_every(db, "doubted")


def _bring_projects_and_notes(db: Store, settings: Config) -> None:
    """Regroup the projects and rewrite the notes. Redaction needs their names, so it is later."""
    with db.writing():
        for project in projects.every(db):
            regrouping.by_remote(db, project.id)
            if (checkout := Checkout(project.folder)).submodule:
                identity.register(db, checkout)  # it joins its superproject
        sessions.drop_digests(db)
        state.put(db, "safekeeping_due", "1")
    publishing.publish(db, settings, with_edits=True)
    if owner.claim(settings.vault):
        writing.follow_events(db, settings, list(notes.paths(db)))


def _redact_again(db: Store) -> None:
    for session in sessions.find(db, with_log=True):
        with db.writing():
            _redact_session(db, session.id, session.name)
    with db.writing():
        erasing.apply_to_memories(db, redact.redact, None, AUTHOR)
    redact_exports(db)


def redact_exports(db: Store) -> None:
    from hitherto.mirrors import export  # pydantic is slow to import

    for file in backups.exports():
        export.edit(file, HiddenValues.of_sessions(db, None).clean)


def _redact_session(db: Store, row: int, name: str) -> None:
    found: redact.Found = {}
    for episode in episodes.of_session(db, row, with_retired=True):
        redact.redact(f"{episode.described}\n{episode.output}", found)
    hidden_values.add_secrets(db, name, {v: mark for v, mark in found.items() if not v.isalpha()})
    hidden = HiddenValues.of_session(db, name)
    rewriting.of_session(db, row, hidden.clean)
    if hidden:
        state.put(db, "revealed", "1", of=name)


def _withdraw_evidence(db: Store, doubted: list[str]) -> None:
    """Stop citing the doubted episodes that are gone, or no longer bear a memory out."""
    for memory in memories.linking_to(db, doubted, "cites"):
        cited = set(links.targets(db, memory.ref, "cites")).intersection(doubted)
        lost = [ref for ref in cited if not _bears_out(db, episodes.by_ref(db, ref), memory)]
        for ref in lost:
            write(db, Linking(Link(memory.ref, "cites", ref), AUTHOR, remove=True))
        is_ours = memory.is_derived and not memory.is_protected
        if lost and is_ours and memory.standing in ("", "candidate"):
            left = episodes.cited_by(db, memory.ref) if memory.origin == "overheard" else []
            if not left:  # the agents make it anew if it still holds
                write(db, Ruling(memory.ref, "stale", AUTHOR))
            elif memory.is_current and not _is_enough(left, memory.text):
                write(db, Ruling(memory.ref, "candidate", AUTHOR))


def _is_enough(said: list[Episode], text: str) -> bool:
    """Whether these prompts still suffice for an overheard rule to hold."""
    is_plain = any(r.is_plain and sameness.agree(text, r.text) for e in said for r in rules.of(e))
    return is_plain or rules.occasions(said, text) >= proposals.SESSIONS


def _bears_out(db: Store, episode: Episode | None, memory: Memory) -> bool:
    if not (episode and memory.is_derived):
        return bool(episode)
    if episode.kind == "notice" or memory.project_id not in (None, episode.project_id):
        return False
    if memory.origin != "overheard":
        return True
    session = sessions.get(db, episode.session_id)
    if not session or session.scripted or not history.may_state_rules(episode):
        return False
    wanted = set(terms.query_words(memory.text))  # the optional model may have reworded it
    is_said = len(wanted & set(terms.all_words(episode.text))) >= reach.SOURCE_SHARE * len(wanted)
    return is_said or any(sameness.agree(memory.text, rule.text) for rule in rules.of(episode))
