"""The places that a session's tool calls name, to be checked against the exclusions."""

import os
import re

from hitherto.capture import shell
from hitherto.model import Episode, Session
from hitherto.store.checkout import Checkout

LONGEST = 1000
_HOME = re.compile(r"^\$\{?HOME\}?")
_BARE_WORD = re.compile(r"""[^\s"'`<>|;&()=]++""")


def of(session: Session, new: list[Episode], start: str) -> list[Checkout]:
    named = {_resolved(start, name) for name in (*session.named, *(e.path for e in new))}
    for command in {episode.text for episode in new if episode.via == "Bash"}:
        folders = [_resolved(start, folder) for folder in (".", *shell.folders(command)[:9])]
        named.update(_resolved(folder, word) for word in _words(command) for folder in folders)
    return [Checkout(name) for name in named if name.isprintable() and len(name) < LONGEST]


def _words(command: str) -> set[str]:
    """Those with a slash: as the shell reads them, and in redirections, pipes and assignments."""
    bare = _BARE_WORD.findall(shell.without_heredocs(command[: shell.LIMIT]))
    quoted = (word for step in shell.steps(command) for word in step)
    return {word for word in (*bare, *quoted) if "/" in word}


def _resolved(folder: str, name: str) -> str:
    name = _HOME.sub("~", name)
    return os.path.join(folder, os.path.expanduser(name) if name.isprintable() else name)
