"""The one answer to "may memory work here?", for capture, injection, reading, export and sync.

Three things keep work out: HITHERTO_OFF, a pause, and `exclude`. Hooks import this too.
"""

import os

from hitherto import clock
from hitherto.errors import HithertoError
from hitherto.privacy import pauses
from hitherto.store import Store, identity, projects, state
from hitherto.system import paths
from hitherto.system.checkout import Checkout, is_same_remote

NOW, LATER, NEVER = "now", "later", "never"


def is_off() -> bool:
    return os.environ.get("HITHERTO_OFF", "").lower() not in ("", "0", "false", "no")


def refuse_if_off() -> None:
    if is_off():
        raise HithertoError("Memory is off here, because HITHERTO_OFF is set. Go on without it.")


def keep_out(session: str) -> None:
    """Keep a session out for good. The mark is a file, so a hook needs no store to make it."""
    paths.make_folder(paths.home("off"))
    os.close(paths.owner_only(paths.session_file("off", session), os.O_CREAT))


def is_kept_out(session: str) -> bool:
    return os.path.exists(paths.session_file("off", session))


class Policy:
    """Decides for folders, projects and sessions.

    By default it uses the store's copy of `exclude`, which is all that a hook can read.
    """

    def __init__(self, db: Store, excluded: list[str] | None = None) -> None:
        self.db = db
        self.excluded = state.get(db, "exclude").splitlines() if excluded is None else excluded

    # Folders

    def allows(self, place: Checkout) -> bool:
        return not (self.is_excluded(place) or self.is_paused(place))

    def is_excluded(self, place: Checkout) -> bool:
        folders = [place.folder, place.main]
        if place.remote and not place.in_git:  # a removed worktree goes with its repository
            folders += self._clones_of(place)
        return any(map(self.excludes_path, folders))

    def excludes_path(self, path: str) -> bool:
        return any(paths.may_be_inside(path, top) for top in self.excluded)

    def _clones_of(self, place: Checkout) -> list[str]:
        """The folders with its remote: our projects', excluded ones, and those just below these."""
        below = [entry.path for top in self.excluded for entry in paths.listed(top)]
        known = [
            projects.get(self.db, p).folder for p in projects.with_remote(self.db, place.remote)
        ]
        near = (*self.excluded, *below)
        return known + [at for at in near if is_same_remote(Checkout(at).remote, place.remote)]

    def is_paused(self, place: Checkout) -> bool:
        return any(until == clock.NEVER for _, until in self.pauses(place))

    def pauses(self, place: Checkout) -> list[tuple[str, str]]:
        """When each of the folder's pauses began and ended."""
        return pauses.spans(place, self._keys(place)) if pauses.exist() else []

    def set_paused(self, place: Checkout, paused: bool) -> None:
        pauses.set_paused(place, self._keys(place), paused)

    def _keys(self, place: Checkout) -> list[str]:
        return projects.get(self.db, identity.identify(self.db, place)).keys

    # Projects. What one stored before it was kept out stays, but is not passed on.

    def allows_project(self, project: int) -> bool:
        folder = projects.get(self.db, project).folder
        return not folder or self.allows(Checkout(folder))

    def kept_out_projects(self) -> set[int]:
        return {project for project, place in self._projects() if not self.allows(place)}

    def excluded_projects(self) -> set[int]:
        found = self._projects() if self.excluded else []
        return {project for project, place in found if self.is_excluded(place)}

    def leave_excluded_clones(self) -> None:
        """Give a project whose main folder is excluded another, if it has a clone that is not."""
        for project in self.excluded_projects():
            clones = projects.clones(self.db, project)
            if allowed := [clone for clone in clones if not self.is_excluded(clone)]:
                projects.set_folder(self.db, project, allowed[0].main)

    def _projects(self) -> list[tuple[int, Checkout]]:
        return [(project.id, Checkout(project.folder)) for project in projects.every(self.db)]

    # Sessions

    def kept_out_sessions(self) -> set[int]:
        from hitherto.store import sessions

        hidden = self.kept_out_projects()
        stored = sessions.find(self.db) if hidden else []
        return {one.id for one in stored if one.project_id in hidden} | self.excluded_sessions()

    def excluded_sessions(self) -> set[int]:
        """The stored ones that worked in a folder that is now excluded, whatever their project."""
        if not self.excluded:
            return set()
        from hitherto.store import episodes, sessions

        tops = {  # another machine's session ran in no clone here, and goes with its project
            one.id: projects.get(self.db, one.project_id).folder if one.machine else one.folder
            for one in sessions.find(self.db, with_log=True)
        }
        excluded = self._excluded_among(set(tops.values()))
        found = {session for session, top in tops.items() if top in excluded}
        for session, path in episodes.touched(self.db):
            if self.excludes_path(path if paths.is_full(path) else f"{tops.get(session)}/{path}"):
                found.add(session)
        return found

    def _excluded_among(self, folders: set[str]) -> set[str]:
        return {folder for folder in folders if folder and self.is_excluded(Checkout(folder))}

    def admission(
        self, visited: list[Checkout], touched: list[Checkout], times: list[str], is_live: bool
    ) -> str:
        """Whether a session's news may be stored, given where it worked, what it named and when.

        History from before a pause that is still running can be imported after it.
        """
        if any(map(self.is_excluded, visited + touched)):
            return NEVER
        spans = [span for place in visited for span in self.pauses(place)]
        is_paused = any(until == clock.NEVER for _, until in spans)
        during = any(since <= time < until for since, until in spans for time in times)
        if during or (is_paused and is_live and times):
            return NEVER
        return LATER if is_paused else NOW

    def check_writer(self, place: Checkout, session: str | None) -> None:
        """Refuse a write from a session that is kept out. The user can always write."""
        if session and (is_kept_out(session) or not self.allows(place)):
            raise HithertoError("The user keeps this session out of memory, so nothing was stored.")

    def note_refusal(self, session: str, places: list[Checkout]) -> None:
        """Note a session that `exclude` kept out, since it may have written memories already."""
        from hitherto.store import tombstones

        if any(map(self.is_excluded, places)):
            tombstones.add(self.db, [f"excluded:{session}"])

    # Memories

    def kept_out_memories(self) -> set[str]:
        from hitherto.store import memories

        hidden = self.kept_out_projects()
        stored = memories.find(self.db, *hidden) if hidden else []
        return {memory.ref for memory in stored} | self.excluded_memories()

    def excluded_memories(self) -> set[str]:
        """The refs of those from an excluded folder or session, whatever their project."""
        if not self.excluded:
            return set()
        from hitherto.store import provenance, tombstones

        folders, sessions = provenance.folders(self.db), self.excluded_sessions()
        excluded = self._excluded_among(set(folders.values()))
        return {ref for ref, folder in folders.items() if folder in excluded} | {
            ref
            for ref, session, name in provenance.sessions(self.db)
            if session in sessions or tombstones.has(self.db, f"excluded:{name}")
        }

    # The names of excluded folders

    def register(self, place: Checkout) -> int:
        """The folder's project, created if need be. Not even an excluded one's name is kept."""
        if not self.is_excluded(place):
            return identity.register(self.db, place)
        if project := projects.find(self.db, place):
            return project
        raise HithertoError(
            "This folder is under `exclude` in config.toml, so nothing about it is stored. "
            "Take it out there, or name another project."
        )

    def may_mean_excluded(self, name: str) -> bool:
        """Whether a bare folder name, all that some tools keep, may be an excluded folder's."""
        names = [paths.folded(os.path.basename(top)) for top in self.excluded]
        return paths.folded(name) in names or any(
            os.path.isdir(f"{top}/{name}") for top in self.excluded
        )

    def may_spell_excluded(self, path: str) -> bool:
        """Whether a client's file may be named after an excluded folder, spelt with dashes."""
        from unicodedata import normalize

        tops = {normalize(form, top) for top in self.excluded for form in ("NFC", "NFD")}
        return any(f"{_dashed(top)}-" in _dashed(path) for top in tops)


def _dashed(path: str) -> str:
    return "".join(c.lower() if c.isascii() and c.isalnum() else "-" for c in path)
