"""Sharing memories with the team, as files in the repository. Nothing here commits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.mirrors.team import note, reading, writing
from hitherto.mirrors.team.writing import Changes
from hitherto.store import Store, links, memories, mutes, projects, reverts, team, versions
from hitherto.store.memories import Memory
from hitherto.store.versions import fingerprint
from hitherto.system import git, paths
from hitherto.system.checkout import Checkout
from hitherto.text import one_line
from hitherto.views import handbook
from hitherto.views.handbook import Entry

SUGGESTED = 10


@dataclass(frozen=True)
class Note:
    ref: str
    type: str
    text: str
    path: str = ""  # from the top of the work tree
    state: str = ""  # "yours", "outdated" if your memory has since changed or ended, or "team"


@dataclass(frozen=True)
class Listing:
    shared: list[Note]
    suggested: list[Note]
    problems: list[str]


@dataclass
class Done:
    shared: list[Note] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _Tree:
    """A work tree's notes as they are to be, and the changes that will make them so."""

    def __init__(self, db: Store, project: Folder) -> None:
        self.db, self.place = db, _repository(db, project)
        self.project = access.policy_of(db).register(self.place)
        access.team_notes(db, project)
        found = note.read_all(self.place)
        self.notes, self.problems = found.notes, found.problems
        self.names = set(team.names(team.folder(self.place)))  # of the skipped files too
        self.authors = reading.authors(db, self.project, self.notes)
        self.refs = {name: reading.ref_of(db, self.project, e) for name, e in self.notes.items()}
        self.refs |= {name: own.ref for name, own in self.authors.items()}
        self.changes = Changes()

    def entry(self, memory: Memory) -> Entry:
        return note.of_memory(self.db, self.place, memory)

    def has_had(self, memory: Memory, entry: Entry) -> bool:
        """Whether a file's words are known here, rather than written on another machine since."""
        shown = partial(note.public, self.db, self.place, memory)
        had = {fingerprint(shown(text)) for text in versions.texts(self.db, memory)}
        return memory.origin == "finding" or fingerprint(shown(entry.text)) in had

    def files_of(self, ref: str) -> list[str]:
        """The names of a memory's files or, failing any, of those edited away from it."""
        made = (one for one in self.names if note.is_made_from(ref, one, self.notes.get(one)))
        return [name for name in self.notes if self.refs[name] == ref] or sorted(made)

    def listed(self, name: str) -> Note:
        entry, state = self.notes[name], "team"
        if own := self.authors.get(name):
            is_behind = self.entry(own).seal != entry.seal and self.has_had(own, entry)
            state = "outdated" if is_behind or not own.is_current else "yours"
        return Note(self.refs[name], entry.type, entry.text, note.shown(name), state)

    def put(self, name: str, memory: Memory) -> None:
        data = self.changes[f"{team.FOLDER}/{name}"] = note.render(self.entry(memory))
        try:
            self.notes[name], self.refs[name] = note.parse(data), memory.ref
        except HithertoError as error:
            raise HithertoError(f"{memory.ref} cannot be shared. {error}") from None
        self.names.add(name)

    def remove(self, name: str) -> None:
        self.changes[f"{team.FOLDER}/{name}"] = None
        self.names.discard(name)
        self.notes.pop(name, None)
        self.authors.pop(name, None)


def list_shared(project: Folder = None) -> Listing:
    with access.opened() as db:
        tree = _Tree(db, project)
        return Listing(list(map(tree.listed, tree.notes)), _suggested(tree), tree.problems)


def share(
    names: Sequence[str],
    *,
    undo: bool = False,
    skill: bool = False,
    with_handbook: bool = False,
    project: Folder = None,
) -> Done:
    """Write memories into the work tree, or with ``undo`` take them out: all, or none."""
    if access.caller().session:
        raise HithertoError(
            "Only the user can change what is shared, and this is an agent's session. "
            "Suggest the command, for them to run in a terminal of their own."
        )
    if undo and skill:
        raise HithertoError("--undo takes out a note's skill too. Leave out --skill.")
    if (undo or skill) and not names:
        raise HithertoError("Name at least one ref. `hitherto share` lists them.")
    with access.changing() as db:
        tree, shared = _Tree(db, project), []
        find = access.find_ref if undo else access.resolve  # a file outlives its memory's purge
        for ref in dict.fromkeys(find(db, name, project) or name for name in names):
            if undo:
                _withdraw(tree, ref)
            else:
                shared.append(_share(tree, _shareable(tree, ref), skill))
        if with_handbook and not (tree.notes or undo):
            raise HithertoError("Nothing is shared yet. `hitherto share` suggests what to share.")
        changed = writing.apply(tree.place, tree.changes | _pages(tree, with_handbook))
        return _report(_Tree(db, project), shared, changed)


def _repository(db: Store, project: Folder) -> Checkout:
    place = access.checkout(db, project)
    if not team.folder(place):
        cause = "holds Hitherto's own data" if place.in_git else "is not in a git repository"
        raise HithertoError(f"{place.top} {cause}. Go to the team's repository, or use --project.")
    return place


def _share(tree: _Tree, memory: Memory, skill: bool) -> str:
    """Plan a memory's file and its skills. Returns the name of the file that says it."""
    ref, former = memory.ref, tree.files_of(memory.ref)
    if memory.origin == "team" and not former:
        raise HithertoError(f"{ref} is the team's, and this work tree lacks it. Bring it by git.")
    name = former[0] if memory.origin == "team" else _write(tree, memory, former)
    if skill and tree.notes[name].type != "procedure":
        raise HithertoError(f"{ref} is no procedure. Remember its steps with --kind procedure.")
    replaced = _replaced(tree.db, ref)
    for file in [file for file, own in tree.authors.items() if own.ref in replaced]:
        tree.remove(file)
    is_wanted = skill or any(writing.has_skill(tree.place, file) for file in former)
    tree.changes |= writing.of_skills(tree.place, name, tree.notes[name], is_wanted)
    return name


def _write(tree: _Tree, memory: Memory, former: list[str]) -> str:
    """Give a memory of one's own its file, unless one says it already. Returns the file's name."""
    entry = tree.entry(memory)
    name, said = note.file_name(entry), fingerprint(entry.text)
    if former and former[0] in tree.authors:
        old = tree.notes[former[0]]
        if old.seal == entry.seal:
            return former[0]
        if not tree.has_had(memory, old):
            raise HithertoError(
                f"{note.shown(former[0])} has a wording of yours that this machine lacks. Run "
                "`hitherto sync` where you wrote it, and then here. To replace it all the same, "
                f"first take it out with `hitherto share --undo {memory.ref}`."
            )
        if former[0] != note.file_name(old) or name in tree.names:  # a name that somebody gave
            name = former[0]
        for file in former:
            tree.remove(file)
    elif twins := [file for file, one in tree.notes.items() if fingerprint(one.text) == said]:
        return twins[0]
    elif former:
        raise HithertoError(
            f"{note.shown(former[0])} has been edited since you shared it. Edit it there, or first "
            f"take it out with `hitherto share --undo {memory.ref}`."
        )
    elif len(tree.names) >= team.MOST:
        raise HithertoError(f"{team.FOLDER} holds at most {team.MOST} files. Remove or join some.")
    tree.put(name, memory)
    return name


def _shareable(tree: _Tree, ref: str) -> Memory:
    memory = memories.by_ref(tree.db, ref)
    if not memory or (memory.origin == "finding" and "pitfall" not in memory.tags):
        raise HithertoError(
            f"{ref} tells of your own sessions, which are never shared. "
            "Remember what the team should know of it, and share that."
        )
    if memory.project_id not in (None, tree.project):
        raise HithertoError(f"{ref} is a memory of {memory.project}. Share it in that repository.")
    if not memory.is_current:
        raise HithertoError(f"{ref} is {memory.state}, and only what holds can be shared.")
    return memory


def _replaced(db: Store, ref: str) -> set[str]:
    """The refs that a memory has superseded, also by way of others."""
    found = [ref]
    for later in found:  # which grows
        found += [one for one in links.targets(db, later, "supersedes") if one not in found]
    return {one for one in found if (was := memories.by_ref(db, one)) and not was.is_current}


def _withdraw(tree: _Tree, ref: str) -> None:
    if not (names := tree.files_of(ref)):
        raise HithertoError(f"{ref[:80]!r} is not shared here. `hitherto share` lists what is.")
    for name in names:
        tree.remove(name)


def _pages(tree: _Tree, with_handbook: bool) -> Changes:
    """The handbook as it is to be, and the removal of each skill whose note is gone."""
    title = projects.title_of(tree.place.remote or tree.place.main)  # the same in every clone
    page = writing.of_handbook(tree.place, title, tree.notes, with_handbook)
    return page | writing.of_orphans(tree.place, tree.names)


def _report(tree: _Tree, shared: list[str], changed: Changes) -> Done:
    done, top = Done([tree.listed(name) for name in shared if name in tree.notes]), tree.place.top
    for path, data in changed.items():
        if data:
            done.written.append(path)
        else:
            done.removed.append(path)
    if done.written and tree.place.submodule:
        done.warnings.append(f"This went to {paths.printable(top)}, which holds the submodule.")
    if done.written and not git.run(top, "check-ignore", "--", *done.written).code:
        done.warnings.append("Git ignores what was written. Mend .gitignore, or use `git add -f`.")
    done.warnings += [f"skipped {problem}" for problem in tree.problems[:10]]
    return done


def _suggested(tree: _Tree) -> list[Note]:
    """The project's lasting decisions, rules, pitfalls and procedures, the weightiest first."""
    db, held = tree.db, memories.find(tree.db, tree.project, states=["active"], order="best")
    unwanted = mutes.in_all_forms(db) | reverts.among(db, [memory.ref for memory in held])
    sources = {entry.seal[: note.ID] for entry in tree.notes.values()}
    said = {fingerprint(entry.text) for entry in tree.notes.values()}
    worthy = (
        Note(memory.ref, entry.type, one_line(tree.entry(memory).text, 200))
        for memory in held
        if memory.ref not in unwanted and not memory.expires and memory.origin != "import"
        if (entry := handbook.entry_of(memory)).type not in ("fact", "reference")
        or (memory.pinned and memory.kind != "user")
        if note.id_of(memory.ref) not in sources and fingerprint(memory.text) not in said
    )
    return list(islice(worthy, SUGGESTED))
