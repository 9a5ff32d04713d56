"""The places that a session names or is shown, to be checked against the exclusions."""

import glob
import os
import re
from itertools import islice
from typing import Any

from hitherto.model import Episode, SessionNews
from hitherto.system import paths
from hitherto.system.checkout import Checkout
from hitherto.work import diagnostics, shell

LONGEST = 1000  # characters of a path
MATCHES = 50  # of a wildcard
_HOME = re.compile(r"^(?:\$\{?HOME\}?|(?i:\$env:USERPROFILE|%USERPROFILE%))")
_BARE_WORD = re.compile(r"""[^\s"'`<>|;&()=]++""")
_ATTACHMENT = re.compile(r"""(?<![\w.])@(?:"([^"\n]{1,999}+)"|(\S{1,999}+))""")


def paths_among(arguments: dict[str, Any]) -> list[str]:
    """The arguments of a tool call that look like paths, whatever their names."""
    values = (one for v in arguments.values() for one in (v if isinstance(v, list) else [v]))
    texts = [one for one in values if isinstance(one, str)]
    return [
        one for one in texts if one.startswith(("/", "~", "../", "..\\")) or paths.is_windows(one)
    ]


def of(session: SessionNews, new: list[Episode], start: str, excluded: list[str]) -> list[Checkout]:
    """The places that the episodes attach, touch or name in a command, seen from ``start``."""
    prompts = " ".join(episode.text for episode in new if episode.kind == "prompt")
    mentioned = [quoted or bare.rstrip(".,:;?!)]") for quoted, bare in _ATTACHMENT.findall(prompts)]
    named = {
        _resolved(start, name) for name in (*session.named, *mentioned, *(e.path for e in new))
    }
    for command in {episode.text for episode in new if episode.action == "run"}:
        folders = _working_folders(start, command)
        named.update(_resolved(folder, word) for word in _words(command) for folder in folders)
    named = {name for name in named if name.isprintable() and len(name) < LONGEST}
    # Looking at a share calls its server, and any word that begins with two backslashes is one.
    servers = {None, *map(paths.server_of, excluded)}
    named = {name for name in named if paths.server_of(name) in servers}
    matched = (islice(glob.iglob(name), MATCHES) for name in named if "*" in name or "?" in name)
    return list(map(Checkout, named.union(*matched)))


def printed(session: SessionNews, command: str, output: str, excluded: list[str]) -> list[str]:
    """The excluded folders whose files an output names, as that of `grep -r word ~` may."""
    if any(map(paths.is_windows, excluded)):
        output = re.sub(r"\\+", "/", output)
    folded = paths.folded(output) if excluded else ""
    suspects = [top for top in excluded if paths.folded(os.path.basename(top)) in folded]
    if not suspects:
        return []
    folders = [at for start in session.folders for at in _working_folders(start, command)]
    folders += [_resolved(folders[0], name) for name in session.named] if folders else []
    plain = paths.folded(diagnostics.plain(output))
    return [top for top in suspects if _spellings(top, folders).search(plain)]


def _spellings(top: str, folders: list[str]) -> re.Pattern[str]:
    """Matches a folded path below a folder: in full, from home, or from a working folder."""
    top = paths.folded(top)
    starts = [paths.user_home(), *(paths.real(at) for at in folders if at.isprintable())]
    from_home, *ways = (paths.between(paths.folded(start), top) for start in starts)
    names = {top, f"~/{from_home}", paths.folded(paths.absolute("~", from_home)), *ways}
    choice = "|".join(paths.pattern(name) for name in names if name.strip("./"))
    return re.compile(rf"""(?<![\w./-])(?:\./)?(?:{choice})/[^\s"'`,)]""")


def _working_folders(start: str, command: str) -> list[str]:
    return [_resolved(start, folder) for folder in (".", *shell.folders(command)[:9])]


def _words(command: str) -> set[str]:
    """A command's words that may be paths, also in redirections, pipes and assignments."""
    bare = _BARE_WORD.findall(shell.without_heredocs(command[: shell.LIMIT]))
    quoted = (word for step in shell.steps(command) for word in step)
    return {word for word in (*bare, *quoted) if "/" in word or "\\" in word}


def _resolved(folder: str, name: str) -> str:
    name = _HOME.sub("~", name)
    return paths.join(folder, os.path.expanduser(name) if name.isprintable() else name)
