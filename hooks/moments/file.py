"""A file is read, or a prompt names it: the reasons that bear on the task, and its rules."""

import os

from hitherto import globs
from hitherto.hooks import waiting, wording
from hitherto.hooks.deliver import Offering
from hitherto.hooks.moments import Listener
from hitherto.quoting import name
from hitherto.store import conclusions, notable
from hitherto.store.injections import Offer
from hitherto.system import paths
from hitherto.text import one_line

FILES = 20
WORDS = 300  # of a prompt, among which files are looked for


def offer(listener: Listener) -> Offering:
    found: dict[str, tuple[str, Offer]] = {}
    if files := _files(listener):
        unwanted = listener.unwanted
        for path, one in _reasons(listener, files) + _rules(listener, files):
            if one.ref not in unwanted:
                found.setdefault(one.ref, (path, one))
    named = dict.fromkeys(path for path, _ in found.values())
    subject = ", ".join(name(one_line(path, 100)) for path in list(named)[:3])
    return Offering("file", f"the file {subject}", [one for _, one in found.values()], subject)


def await_reads(listener: Listener) -> None:
    """Tell the launcher which files still have something to say."""
    session = listener.event.session
    listener.told.read()
    waiting.write(listener.db, listener.project, session, _waiting(listener), listener.unwanted)


def _waiting(listener: Listener) -> waiting.Waiting:
    return waiting.read(listener.event.session) | listener.waiting


def _files(listener: Listener) -> list[str]:
    """Relative to the top of the work tree. Those outside it are left out."""
    event, place = listener.event, listener.place
    if event.command:
        from hitherto.work import files

        named = files.printed(event.command, place.folder)
    elif event.prompt:
        words = event.client.typed(event.prompt).split(None, WORDS)[:WORDS]
        bare = (word.strip("@`'\"()[],;:?!").rstrip(".") for word in words)
        named = [w for w in bare if "." in w and os.path.isfile(os.path.join(place.folder, w))]
    else:
        named = [event.file] if event.file.isprintable() else []
    full = (paths.real(os.path.join(place.folder, path)) for path in named[:FILES] if path)
    inside = [path for path in full if paths.is_inside(path, place.top)]
    return [path[len(place.top) + 1 :] for path in inside]


def _reasons(listener: Listener, files: list[str]) -> list[tuple[str, Offer]]:
    found = []
    for then, (number, ref) in _waiting(listener).items():
        for path in (path for path in files if _is_same(then, path, listener.place.top)):
            for one in conclusions.get(listener.db, [number]):
                if one.ref == ref and listener.muted.isdisjoint(one.refs.split()):
                    reason = "changed this file, and shares rare words with the task"
                    found.append((one.time, path, Offer(ref, one.text, reason)))
    found.sort(key=lambda entry: entry[0], reverse=True)
    return [(path, one) for _, path, one in found]


def _is_same(then: str, now: str, top: str) -> bool:
    """A file that is gone may have moved."""
    has_same_name = os.path.basename(then) == os.path.basename(now)
    return then == now or (has_same_name and not os.path.exists(os.path.join(top, then)))


def _rules(listener: Listener, files: list[str]) -> list[tuple[str, Offer]]:
    return [
        (path, Offer(ref, wording.of_memory(notable.get(listener.db, ref)), f"is about {glob}"))
        for glob, ref in notable.about_files(listener.db, listener.project)
        for path in files
        if globs.covers(glob, path)
    ]
