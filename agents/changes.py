"""What an agent can propose. Only the runner applies these."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Render:
    """Render a project's views again."""

    action: ClassVar[str] = "render"
    project: int
    text: str


Change = Render
