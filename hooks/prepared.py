"""A folder's next greeting, ready to be printed without opening the store.

It is saved with the stamps of all that it rests on: the store, the settings, the pauses, the
repository and the transcripts. If any of them differs, the hook takes its usual way. So what
changes memory need not know of this copy. A purge and a change of settings delete it.
"""

import marshal
import os
import time
from _json import encode_basestring, make_scanner, scanstring  # `json` would load `re`

from hitherto.hooks import ledger, waiting
from hitherto.system import paths
from hitherto.system.checkout import Checkout

EVENT = "SessionStart"
SOURCES = ("startup", "new", "clear")  # the starts at which a session has no past
SETTLED = 0.02  # seconds; a file that changed more lately could change again and keep its time
_ENDING = ".greeting.waiting"


class Prepared:
    """What the hook does for a new session, whichever that is."""

    output: bytes
    said: ledger.Said
    seen: list[str]
    waits: str  # the session's file in waiting/
    project: int
    # And as long as what it holds:
    until: float
    place: dict[str, object]  # the folder's checkout
    repository: tuple[str, str]  # the project's folder, and its git stamp
    key: tuple[str, ...]
    stamps: dict[str, tuple[int, int, int] | None]


def replay(data: bytes, client: str) -> bool:
    """Greet a payload's session, if its greeting is ready and still true."""
    try:
        payload, ready = _parsed(data.decode()), Prepared()
        session = payload["session_id"]
        transcript = paths.slashed(payload.setdefault("transcript_path", ""))  # not all name one
        with open(_path(key := key_of(client, payload["cwd"], transcript)), "rb") as file:
            vars(ready).update(marshal.loads(file.read()))
        if not (_is_a_plain_start(payload) and ready.key == key and _holds(ready, payload["cwd"])):
            return False
        spooled = _spooled()
        if any(_stamp(path) != ready.stamps.get(path) for path in {transcript, *spooled}):
            return False
        if transcript and transcript not in spooled:
            entry = paths.home("spool", os.path.basename(transcript))
            ledger.append(entry, encode_basestring(transcript) + "\n")
    except Exception:
        return False  # the usual way has the words for whatever is wrong
    told = ledger.Ledger(session)
    told.note("running", 1)
    told.note("seen", *ready.seen)
    waiting.put(session, ready.waits)
    now = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment := time.time()))
    now += f".{int(moment % 1 * 1000):03}Z"
    ledger.note_sent(ready.project, session, "greeting", payload["source"], now, ready.said)
    os.write(1, ready.output)
    return True


def save(ready: Prepared, files: list[str], began: float) -> None:
    """Keep it, unless one of its files has changed since just before it was looked up."""
    logs = [paths.home("logs", name) for name in ("failure", "crashes")]
    own = [paths.database(), paths.config(), paths.home("off", "pauses.json"), *logs]
    own += [entry.path for entry in paths.listed(logs[1])]
    try:
        # The WAL comes first, since it is emptied only after the store has all of it.
        ready.stamps = {f"{os.path.realpath(paths.database())}-wal": None}
        ready.stamps |= {path: _stamp(path) for path in [*own, *files, *_spooled()]}
        if all(_is_settled(stamp[0], began) for stamp in ready.stamps.values() if stamp):
            waiting.replace(_path(ready.key), marshal.dumps(vars(ready)))
            if not _are_unchanged(ready):  # a purge may have come too early to delete it
                os.unlink(_path(ready.key))
    except OSError:
        pass


def drop_all() -> None:
    for entry in paths.listed(paths.home("waiting")):
        try:
            if _ENDING in entry.name:
                os.unlink(entry.path)
        except FileNotFoundError:
            continue


def key_of(client: str, folder: str, transcript: str) -> tuple[str, ...]:
    return __file__, f"{time.timezone} {time.altzone}", os.path.dirname(transcript), folder, client


def is_usable() -> bool:
    return not (os.environ.get("HITHERTO_OFF") or os.environ.get("HITHERTO_NOW"))


def _is_a_plain_start(payload: dict[str, str]) -> bool:
    """Whether a new session of the client starts. A guest names its own in another field."""
    session, is_guest = payload["session_id"], "conversation_id" in payload
    is_known = any(os.path.exists(paths.session_file(at, session)) for at in ("shown", "off"))
    is_start = payload["hook_event_name"] == EVENT and payload["source"] in SOURCES
    is_named = bool(session) and (session + payload["transcript_path"]).isprintable()
    return is_start and is_named and not (is_known or is_guest) and is_usable()


def _holds(ready: Prepared, folder: str) -> bool:
    home, stamp = ready.repository
    is_in_place = vars(Checkout(folder)) == ready.place and paths.git_stamp(home) == stamp
    return time.time() < ready.until and is_in_place and _are_unchanged(ready)


def _are_unchanged(ready: Prepared) -> bool:
    return all(_stamp(path) == stamp for path, stamp in ready.stamps.items())


def _stamp(path: str) -> tuple[int, int, int] | None:
    """A file's time, size and inode. None if it is gone, or is the empty WAL of a reader."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):  # which Windows does not tell apart
        holder = os.path.dirname(path)  # a session in a client's database changes with that
        return (_stamp(f"{holder}-wal") or _stamp(holder)) if os.path.isfile(holder) else None
    is_blank = not status.st_size and path.endswith("-wal")
    return None if is_blank else (status.st_mtime_ns, status.st_size, status.st_ino)


def _is_settled(changed: int, began: float) -> bool:
    """Whether a further change would show in the time. Some disks keep only even seconds."""
    return changed / 1e9 < began - (SETTLED if changed % 10**9 else 2)


def _spooled() -> list[str]:
    lines = (paths.text_of(entry.path).splitlines() for entry in paths.listed(paths.home("spool")))
    return [scanstring(line, 1)[0] for some in lines for line in some if line.endswith('"')]


def _parsed(text: str) -> dict[str, str]:
    class Options:
        strict, object_hook, object_pairs_hook = True, None, None
        parse_float = parse_int = parse_constant = str

    return dict(make_scanner(Options)(text, 0)[0])  # type: ignore[arg-type]


def _path(key: tuple[str, ...]) -> str:
    """The greeting's file, named by the key's end. Two keys that share one only take turns."""
    return paths.home("waiting", os.fsencode(" ".join(key))[-60:].hex() + _ENDING)
