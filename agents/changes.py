"""What an agent is given, and what it proposes. Only the runner applies a change."""

from collections.abc import Callable, Container
from dataclasses import dataclass

from hitherto.config import Config
from hitherto.store import Store
from hitherto.system import paths
from hitherto.writes import Write


@dataclass(frozen=True)
class Snapshot:
    db: Store  # refuses to write
    config: Config
    projects: list[int]  # those to work on
    is_whole: bool  # whether what belongs to no project is to be worked on too
    is_dry: bool
    changed: Container[int | None]  # the scopes with anything new since the agent last looked

    @property
    def is_outdated(self) -> bool:
        """Whether config.toml has changed since, and may no longer allow what was planned."""
        return self.config.stamp != paths.config_stamp()

    @property
    def changed_projects(self) -> list[int]:
        return [project for project in self.projects if project in self.changed]

    @property
    def scopes(self) -> list[int | None]:
        return [*self.projects, None] if self.is_whole else [*self.projects]


@dataclass(frozen=True)
class Change:
    """A proposal: either a chore, or writes of which the first names the memory concerned."""

    action: str
    text: str
    project: int | None
    writes: tuple[Write, ...] = ()
    chore: Callable[[Store], object] | None = None  # work on anything but memories
