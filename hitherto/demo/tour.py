"""The demo's scenes. All that they show comes from the same functions as in daily use."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hitherto import clients, clock, templates
from hitherto.api import access, stats
from hitherto.api.forget import forget
from hitherto.api.improve import improve
from hitherto.api.recall import recall
from hitherto.clients.claude.script import Transcript
from hitherto.demo import story
from hitherto.hooks import moments
from hitherto.hooks.moments import greeting
from hitherto.system import files, paths
from hitherto.text import count, one_line


@dataclass(frozen=True)
class Scene:
    title: str
    text: str


@contextmanager
def scratch_project() -> Iterator[Path]:
    """Point all that Hitherto reads and writes into a temporary folder."""
    before = dict(os.environ)
    with files.scratch_folder("hitherto-demo-") as scratch:
        root = Path(scratch).resolve()
        access.leave_session()
        for name in ("HITHERTO_OFF", "HITHERTO_NOW"):
            os.environ.pop(name, None)
        places = [
            name for one in clients.every() for name in (one.home_variable, one.data_variable)
        ]
        for name in filter(None, ["HITHERTO_HOME", *places]):
            os.environ[name] = str(root / name.lower())
        try:
            files.write(Path(paths.config()), b"semantic = false")
            # Without a repository of its own, the project would be one around it.
            files.write(root / "tidepool/.git/HEAD", b"ref: refs/heads/surge")
            yield root / "tidepool"
        finally:
            gc.collect()  # closes the store, which hooks leave open; Windows deletes no open file
            os.environ.clear()
            os.environ.update(before)


def play(folder: Path) -> Iterator[Scene]:
    story.tell(folder)
    held = stats.stats()
    yield Scene(
        "Four weeks of work on tidepool are captured",
        f"{count(held.sessions, 'session')} became {count(held.episodes, 'episode')}, and the "
        f"model remembered {count(held.memories, 'thing')}.",
    )
    learnt = [c for c in improve() if c.action == "promote" or c.text.startswith(("Pit", "Warn"))]
    yield Scene(
        "Overnight, five agents learn from it", "\n".join(f"{c.agent}: {c.text}" for c in learnt)
    )
    today = story.Story(folder).session(0, 9)
    del os.environ["HITHERTO_NOW"]
    yield Scene("The next session opens with this", greeting.respond(today.start())[0])
    hint = moments.hint(today.prompt(story.TASK))
    yield Scene("A task brings what you ruled, before any edit", f"> {story.TASK}\n{hint}")
    hint = moments.hint(today.reading(story.SCHEMA))
    yield Scene("Reading a file brings the rules about it", f"Read {story.SCHEMA}\n{hint}")
    yield Scene("A command fails, and the model is told what cured it before", _failure(today))
    yield Scene("A reversed decision stays reversed", _reversal(folder))
    yield Scene("What you forget is no longer recalled", _forgetting(folder))


def _failure(today: Transcript) -> str:
    hint = moments.hint(today.failure(story.TESTS, story.NO_DATABASE))
    return f"$ {story.TESTS}\n{story.NO_DATABASE}\n{hint}"


def _reversal(folder: Path) -> str:
    lines = []
    for as_of in (None, clock.local(clock.shift(clock.now(), days=-14)).date()):
        lines.append(f'Recall of "forecast cache", as of {"two weeks ago" if as_of else "today"}:')
        hits = recall("forecast cache", kind="decision", as_of=as_of, limit=1, project=folder)
        lines += [f"{clock.day(hit.time)}: {one_line(hit.text, 100)} [{hit.ref}]" for hit in hits]
    return "\n".join(lines)


def _forgetting(folder: Path) -> str:
    ref = recall("private number", project=folder)[0].ref
    said = templates.render("forgotten", **vars(forget(ref, apply=True, project=folder)))
    left = recall("private number", project=folder)
    return (
        f"$ hitherto forget {ref} --apply\n{said.strip()}\n"
        f'Recall of "private number" now has {count(len(left), "hit")}.'
    )
