"""Retiring a memory, an episode or a session, and taking that back."""

from dataclasses import dataclass, field

from hitherto.errors import HithertoError
from hitherto.memories import citations
from hitherto.memories.write import write
from hitherto.model import CURRENT
from hitherto.search import index
from hitherto.store import Store, episodes, links, memories, projects, sessions
from hitherto.writes import Ruling


@dataclass(frozen=True)
class Selection:
    """What goes, by ref; sessions by name."""

    memories: list[str] = field(default_factory=list)
    episodes: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    project: int | None = None  # that a purge of it stays inside; None for what is global

    @property
    def nodes(self) -> list[str]:
        return [*self.memories, *self.episodes, *(f"session:{name}" for name in self.sessions)]


def of_ref(db: Store, ref: str) -> Selection:
    if memory := memories.by_ref(db, ref):
        return Selection(memories=[ref], project=memory.project_id)
    episode = episodes.by_ref(db, ref)
    return Selection(episodes=[ref], project=episode.project_id if episode else 0)


def of_session(db: Store, name: str, here: int, only_here: bool) -> Selection:
    """Select the project's session of that name or, failing that, the only other project's."""
    found = sessions.find(db, name=name)
    citing = memories.linking_to(db, [f"session:{name}"], "cites")
    owners: list[int | None] = [*{s.project_id for s in found}] or [*{m.project_id for m in citing}]
    if not owners:
        raise HithertoError(f"No session has the id {name[:80]!r}. `read` shows an episode's.")
    if here not in owners and (only_here or len(owners) > 1):
        named = " and ".join(filter(None, (projects.get(db, owner).name for owner in owners)))
        raise HithertoError(f"The session {name[:80]!r} is in {named}. Name one with --project.")
    project = here if here in owners else owners[0]
    refs = [e.ref for s in found if s.project_id == project for e in episodes.page(db, s.id)]
    return Selection(episodes=refs, sessions=[name], project=project)


def of_tag(db: Store, tag: str, project: int, states: tuple[str, ...]) -> Selection:
    refs = [
        memory.ref for memory in memories.find(db, project, tags=[tag], states=states, team=None)
    ]
    if not refs:
        raise HithertoError(
            f"No such memory of this project has the tag {tag!r}. See `list --tag`."
        )
    return Selection(memories=refs, project=project)


def unsupported(db: Store, going: Selection) -> list[str]:
    """The memories that would lose their last support, directly or in turn."""
    gone, frontier = set(going.nodes), going.nodes
    found = []
    while frontier:
        citing = _citing(db, frontier) - gone
        frontier = [
            ref
            for ref in sorted(citing)
            if memories.require(db, ref).state in (*CURRENT, "candidate")
            and not _is_supported(db, ref, gone)
        ]
        gone.update(frontier)
        found += frontier
    return found


def retire(db: Store, going: Selection, author: str) -> None:
    with db.writing():
        for ref in unsupported(db, going):
            write(db, Ruling(ref, "stale", author))
        for ref in going.memories:
            write(db, Ruling(ref, "retired", author))
        set_retired(db, going.episodes, True)


def restore(db: Store, returning: Selection, author: str) -> list[str]:
    """Take back a retirement. Returns the stale memories that have support again."""
    revived = []
    with db.writing():
        set_retired(db, returning.episodes, False)
        for ref in returning.memories:
            if memories.require(db, ref).state == "superseded":
                raise HithertoError(f"{ref} is superseded, not forgotten. Remember it again.")
            was_never_supported = memories.require(db, ref).confidence < 0.5
            write(db, Ruling(ref, "candidate" if was_never_supported else "", author))
        frontier = returning.nodes
        while frontier:
            citing = sorted(_citing(db, frontier))
            stale = [ref for ref in citing if memories.require(db, ref).standing == "stale"]
            frontier = [ref for ref in stale if _is_supported(db, ref, set())]
            for ref in frontier:  # what was only overheard has to be promoted anew
                is_unsure = memories.require(db, ref).origin == "overheard"
                write(db, Ruling(ref, "candidate" if is_unsure else "", author))
            revived += frontier
    return revived


def _citing(db: Store, nodes: list[str]) -> set[str]:
    return {ref for node in nodes for ref in links.sources(db, "cites", node)}


def _is_supported(db: Store, ref: str, gone: set[str]) -> bool:
    """Whether a memory's evidence stands: all of it for a derived memory, else any of it."""
    standing = (cited.ref not in gone and _stands(db, cited.ref) for cited in citations.of(db, ref))
    return all(standing) if memories.require(db, ref).is_derived else any(standing)


def _stands(db: Store, node: str) -> bool:
    """Whether a cited memory, session or episode still counts as evidence."""
    if memory := memories.by_ref(db, node):
        return not memory.standing
    if node.startswith("session:"):
        found = sessions.find(db, name=node.removeprefix("session:"))
        said = [episode for session in found for episode in episodes.page(db, session.id)]
    else:
        said = list(filter(None, [episodes.by_ref(db, node)]))
    return not (said and all(episode.retired for episode in said))


def set_retired(db: Store, refs: list[str], retired: bool) -> None:
    index.refresh(db, *episodes.set_retired(db, refs, retired))
