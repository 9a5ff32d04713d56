"""Settling what the agents and the conflict rules leave open: candidates and disputes."""

from dataclasses import dataclass

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.english import terms
from hitherto.errors import HithertoError
from hitherto.memories import timeline
from hitherto.memories.conflicts import COEXISTS
from hitherto.memories.write import write
from hitherto.search import excerpt
from hitherto.store import Store, episodes, links, memories
from hitherto.store.memories import Memory
from hitherto.writes import Draft, Link, Linking, Ruling

EVIDENCE, EXCERPT = 3, 300


@dataclass(frozen=True)
class Evidence:
    ref: str
    time: str
    text: str


@dataclass(frozen=True)
class Side:
    ref: str
    kind: str
    state: str
    text: str
    time: str
    evidence: list[Evidence]
    team: bool  # whether it is a note from the repository


@dataclass(frozen=True)
class Question(Side):
    rivals: list[Side]  # none for a candidate


@dataclass(frozen=True)
class Settled:
    ref: str
    state: str


def questions(project: Folder = None) -> list[Question]:
    with access.opened() as db:
        access.team_notes(db, project)
        return open_questions(db, access.project_id(db, project))


def open_questions(db: Store, project: int, most: int | None = None) -> list[Question]:
    """The disputes, each once from its newest side, and then the candidates."""
    waiting = filter(_is_open, memories.find(db, project, None, states=("disputed", "candidate")))
    ordered = sorted(
        waiting, key=lambda m: (m.state == "disputed", m.valid_from, m.id), reverse=True
    )
    found, told = [], set[str]()
    for row in ordered[:most]:
        if row.ref not in told and (question := question_about(db, row)):
            told.update(rival.ref for rival in question.rivals)
            found.append(question)
    return found


def question_about(db: Store, row: Memory) -> Question | None:
    if not _is_open(row):
        return None
    return Question(**vars(_side(db, row)), rivals=[_side(db, r) for r in _rivals(db, row)])


def accept(name: str, text: str | None = None, project: Folder = None) -> Settled:
    """Make a candidate or a disputed memory hold, perhaps reworded, and end its rivals.

    It takes over a rival's pin.
    """
    with access.changing() as db, db.writing():
        row = _open_memory(db, name, project)
        ref, author = row.ref, access.caller().author
        rivals = _rivals(db, row)
        if row.origin == "team" and text is None:  # only its file can state it
            for rival in rivals:
                write(db, Linking(Link(ref, "supersedes", rival.ref), author))
        else:
            draft = Draft(
                row.text if text is None else text,
                row.project_id,
                author,
                ref,
                pinned=any(rival.pinned for rival in rivals) or None,
                valid_from=timeline.now_for(row) if row.state == "disputed" else None,
                supersedes=tuple(rival.ref for rival in rivals),
            )
            write(db, draft)
        return Settled(ref, memories.require(db, ref).state)


def reject(name: str, project: Folder = None) -> Settled:
    """Retire a candidate or a disputed memory. A rejected candidate is never proposed again."""
    with access.changing() as db:
        ref = _open_memory(db, name, project).ref
        return Settled(ref, write(db, Ruling(ref, "retired", access.caller().author)).state)


def keep_both(name: str, project: Folder = None) -> Settled:
    with access.changing() as db, db.writing():
        row = _open_memory(db, name, project)
        ref, rivals = row.ref, [rival.ref for rival in _rivals(db, row)]
        if not rivals:
            raise HithertoError(f"Nothing disputes {ref}. Accept it or reject it.")
        for rival in rivals:
            write(db, Linking(Link(ref, COEXISTS, rival), access.caller().author))
        return Settled(ref, memories.require(db, ref).state)


def _open_memory(db: Store, name: str, project: Folder) -> Memory:
    ref = access.resolve(db, name, project)
    row = memories.by_ref(db, ref)
    if not (row and _is_open(row)):
        raise HithertoError(
            f"{ref} is neither a candidate nor disputed. `hitherto review` lists those."
        )
    return row


def _is_open(memory: Memory) -> bool:
    return memory.state == "disputed" or memory.state == memory.standing == "candidate"


def _rivals(db: Store, row: Memory) -> list[Memory]:
    others = (memories.require(db, ref) for ref in links.either_way(db, row.ref, "contradicts"))
    return [other for other in others if other.is_current and row.state == "disputed"]


def _side(db: Store, row: Memory) -> Side:
    cited = episodes.cited_by(db, row.ref)[-EVIDENCE:]
    words = terms.query_words(row.text[:500])
    evidence = [Evidence(e.ref, e.time, excerpt.around(e.text, words, EXCERPT)) for e in cited]
    return Side(
        row.ref, row.kind, row.state, row.text, row.valid_from, evidence, row.origin == "team"
    )
