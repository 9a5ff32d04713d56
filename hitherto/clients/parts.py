"""What a client can ask the installer to add to its files.

A part goes into the first of its files, and is removed from all of them. `check` is its name in
`hitherto status`.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Part:
    check: str
    files: list[str]


@dataclass(frozen=True)
class Hooks(Part):
    """In a JSON file, under `hooks`. A client may ask for approval again if their text changes."""

    timeouts: dict[str, int]  # in seconds, by event
    arguments: tuple[str, ...] = ()
    approvals: dict[tuple[str, ...], str] = field(default_factory=dict)  # values in its lists


@dataclass(frozen=True)
class Server(Part):
    """Our MCP server, under that key of a JSON or TOML file."""

    key: str
    settings: dict[str, object]


@dataclass(frozen=True)
class Instructions(Part):
    """Our marked block in a Markdown file."""
