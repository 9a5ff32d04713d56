"""The counts that the twin keeps of how the user works."""

import json
from dataclasses import dataclass, field

from hitherto.store import Store, state


@dataclass(frozen=True)
class Tallies:
    """In how many sessions each language, tool and hour was seen."""

    sessions: int = 0
    languages: dict[str, int] = field(default_factory=dict)
    tools: dict[str, int] = field(default_factory=dict)
    hours: list[int] = field(default_factory=lambda: [0] * 24)  # local


def load(db: Store) -> Tallies:
    return Tallies(**json.loads(state.get(db, "tallies") or "{}"))
