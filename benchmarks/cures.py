"""The cures, pitfalls and blockers of whole histories, with their evidence, for a model to label.

Sessions are split in two halves by a hash of their id, and findings by a hash of their error. A
text is listed once however often it was found, and in the unseen half only if the other lacks it.

Usage: .venv/bin/python benchmarks/cures.py tuned|unseen FOLDER_OF_TRANSCRIPTS...
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from common import scratch_home

from hitherto.agents import history
from hitherto.agents.patterns import failures, misses
from hitherto.api import access
from hitherto.api.import_ import import_history
from hitherto.model import Episode, checksum
from hitherto.store import projects
from hitherto.text import head_and_tail
from hitherto.work import calls, cures

QUESTION = """Each item is a statement that a tool made from a coding agent's sessions, followed \
by the records that it rests on (long texts are cut in the middle). Label it true or false.

- A cure is true if the quoted line is a real error of that command, and the steps or the changed \
command that it tells are what got past that error. It is false if the line is no error or comes \
from a test that passed, if a step had nothing to do with the error, if the real fix is missing, \
or if nothing shows that the error was gone.
- A pitfall is true if that failure recurred and its remedy really got past it.
- A blocker is true if that failure recurred and the records show no way past it.

Answer with one line for each item: its number, `true` or `false`, and a short reason.
"""
OUTPUTS: dict[str, str] = {}  # by ref; the store keeps only those of failures


def load(folders: list[str], home: Path) -> Iterator[list[history.Past]]:
    finish = calls.finish

    def noting(call: Episode, result: calls.Result, secrets: dict) -> Episode:
        OUTPUTS[call.ref] = head_and_tail(result.text, 1800)
        return finish(call, result, secrets)

    for number, folder in enumerate(folders):
        (home / str(number)).mkdir()
        with patch.object(calls, "finish", noting):
            import_history(Path(folder), project=home / str(number))
    with access.opened() as db:
        yield from (list(history.read(db, project.id)) for project in projects.every(db))


def shown(episode: Episode) -> str:
    if episode.kind != "call":
        return f"{episode.actor}: {head_and_tail(episode.text, 350)}"
    text = head_and_tail(episode.text, 600)
    head = f"{episode.actor} {episode.via} {episode.path} ({episode.outcome}): {text}"
    most = 1800 if episode.outcome == "failed" else 350 if episode.action == "run" else 0
    return f"{head}\n-> {head_and_tail(OUTPUTS.get(episode.ref, ''), most)}" if most else head


def cures_of(pasts: list[history.Past]) -> Iterator[tuple[str, str, list[Episode]]]:
    """What decides its half, its text and its evidence. Guesses are told only as pitfalls are."""
    for past in pasts:
        for cure in cures.find(past.calls):
            start, end = map(past.episodes.index, (cure.failure, cure.success))
            text = cures.stored_form(cure, past.session.folder)["text"]
            if not cure.is_guess:
                yield past.session.name, f"Cure: {text}", past.episodes[start : end + 2]


def findings_of(pasts: list[history.Past]) -> Iterator[tuple[str, str, list[Episode]]]:
    """As they stood after every fifth session, and after the last."""
    places = {e.ref: (past.episodes, n) for past in pasts for n, e in enumerate(past.episodes)}
    for count in [*range(5, len(pasts), 5), len(pasts)]:
        known = pasts[:count]
        os.environ["HITHERTO_NOW"] = known[-1].session.ended
        for found in (*failures.find(known.__iter__), *misses.find(iter(known))):
            cited = [places[ref] for ref in list(dict.fromkeys(found.evidence[::-1]))[3::-1]]
            evidence = {e.ref: e for said, at in cited for e in said[at : at + 8]}
            yield found.identity, found.text, list(evidence.values())


def main() -> None:
    half, *folders = sys.argv[1:]
    halves: dict[str, dict] = {"tuned": {}, "unseen": {}}
    with scratch_home() as home:
        for pasts in load(folders, home):
            for identity, text, evidence in (*cures_of(pasts), *findings_of(pasts)):
                side = "unseen" if int(checksum(identity)[:2], 16) % 2 else "tuned"
                halves[side].setdefault(re.sub(r", \d+ sessions.*?:", "", text), (text, evidence))
    items = [v for key, v in halves[half].items() if half == "tuned" or key not in halves["tuned"]]
    print(QUESTION)
    for number, (text, evidence) in enumerate(items, 1):
        print(f"## {number}\n\n{text}\n\nRecords:\n", *map(shown, evidence), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
