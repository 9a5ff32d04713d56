"""A plan is decided in full before any of it is done, and is done whole or undone."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hitherto import log
from hitherto.errors import HithertoError
from hitherto.model import Progress, silently


@dataclass(frozen=True)
class Step:
    description: str
    apply: Callable[[], object]
    undo: Callable[[], object] = lambda: None


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, *steps: Step | None) -> None:
        self.steps += filter(None, steps)

    def apply(self, progress: Progress = silently) -> None:
        done: list[Step] = []
        for step in progress(self.steps, "Applying"):
            try:
                step.apply()
            except BaseException as error:
                left = _undo(done)
                if not isinstance(error, OSError | HithertoError):
                    raise
                outcome = f"Could not undo: {'; '.join(left)}." if left else "All was undone."
                raise HithertoError(f'"{step.description}" failed: {error} {outcome}') from error
            done.append(step)


def _undo(done: list[Step]) -> list[str]:
    left = []
    for step in reversed(done):
        try:
            step.undo()
        except (OSError, HithertoError) as error:
            log.error(f"undoing {step.description!r} failed", error)
            left.append(step.description)
    return left
