"""What waits for a session to read a file.

The launcher starts Python only for a call that names such a file. So a session's file opens with
a line of shell patterns for it. Each further line has a conclusion's id and key, and its file.
A subagent has a file of its own, since it has not heard what its session has.
One more file has a line for each running session: its id, and patterns for what it changed.
"""

import os

from hitherto.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hitherto.store import Store

MOST = 40  # files with a conclusion
_NOTHING = "nothing-waits"  # in place of patterns, so that the first line is never blank

Waiting = dict[str, tuple[int, str]]  # by file, a conclusion's id and key


def read(session: str) -> Waiting:
    rows = (line.split(" ", 2) for line in paths.text_of(_path(session)).splitlines()[1:])
    return {row[2]: (int(row[0]), row[1]) for row in rows if row[2:] and row[0].isdigit()}


def write(
    db: "Store", project: int, session: str, waiting: Waiting, unwanted: set[str], agent: str = ""
) -> None:
    put(session, text(db, project, waiting, unwanted, agent), agent)


def text(db: "Store", project: int, waiting: Waiting, unwanted: set[str], agent: str = "") -> str:
    """A session's file: conclusions, and the rules about files. The unwanted get no pattern."""
    from hitherto import globs  # a prepared greeting does not wait for these
    from hitherto.store import notable

    kept = [(path, *one) for path, one in waiting.items()][-MOST:]
    wanted = [glob for glob, ref in notable.about_files(db, project) if ref not in unwanted]
    spelt = [one for glob in wanted for one in globs.alternatives(glob)]
    files = [path for path, _, key in kept if key not in unwanted]
    # A command may enter a folder first, and then no word of it has the slash.
    entered = [f"cd*{one.replace('/', '*')}" for one in spelt if "/" in one and not _is_file(one)]
    patterns = " ".join(dict.fromkeys(map(_pattern, spelt + entered + files)))
    lines = [patterns or _NOTHING, *(f"{number} {key} {path}" for path, number, key in kept)]
    return _joined(lines if patterns or kept or agent else [])


def put(session: str, text: str, agent: str = "") -> None:
    _update(_path(session, agent), text)


def write_changed(files: dict[str, list[str]]) -> None:
    """Tell the launcher which files each running session has changed."""
    lines = [" ".join([name, *map(_pattern, own)]) for name, own in files.items() if _path(name)]
    _update(paths.home("waiting", "running.sessions.waiting"), _joined(lines))


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _update(path: str, text: str) -> None:
    if path and paths.text_of(path) != text.strip():
        replace(path, os.fsencode(text))


def replace(path: str, data: bytes) -> None:
    try:
        paths.make_folder(os.path.dirname(path))
        with open(draft := f"{path}.{os.getpid()}.waiting", "wb", opener=paths.owner_only) as file:
            file.write(data)
        os.replace(draft, path)
    except OSError:
        pass  # which must not cost the session its greeting or its hint


def _pattern(glob: str) -> str:
    """A shell pattern that fits at least what the glob covers, however JSON spells that."""
    spread = glob.removeprefix("./").lstrip("/").replace("**/", "*")
    text = glob.rpartition("/")[2] if _is_file(glob) else spread
    text = "*".join(part.partition("[")[0] for part in text.split("]"))
    if text.isascii() and text.replace(".", "").replace("-", "").replace("_", "").isalnum():
        return text  # as most are
    safe = "".join(c if c.isascii() and (c.isalnum() or c in "._-/") else "*" for c in text)
    return "*".join(filter(None, safe.split("*"))) or "*"


def _is_file(glob: str) -> bool:
    return "*" not in glob and "?" not in glob and not glob.endswith("/")


def _path(session: str, agent: str = "") -> str:
    """The path of a session's or a subagent's file; empty for an id that the launcher refuses."""
    ids = [session, agent] if agent else [session]
    is_plain = all(i.isascii() and i.replace("-", "").replace("_", "").isalnum() for i in ids)
    name = ".".join([*ids, "waiting"])
    return paths.home("waiting", name) if is_plain and len(name) < 200 else ""
