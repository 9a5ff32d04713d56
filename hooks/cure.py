"""A command has failed: how an earlier session got past this error, if one did."""

import os
import re
import time

from hitherto import clock
from hitherto.capture import shown
from hitherto.store.db import Row, Store
from hitherto.text import count
from hitherto.work import signatures

LIMIT = 1500
ROLLOUT_TAIL = 1 << 20
DISTINCTIVE = 6  # words of a signature that identify an error whichever program printed it
_NAMES_SOMETHING = re.compile(r"""['"`][\w@]|\w_\w|[a-z][A-Z]|\bE[A-Z]{5}""")
# The numbers that do tell errors apart: the ports of well-known services, and HTTP statuses.
_TELLING_NUMBER = re.compile(
    r"(?:(?<=:)|(?<=port ))(?:3306|5432|5672|6379|9092|9200|11211|27017)\b"
    r"|(?i:(?<=error: )|(?<=http )|(?<=status )|(?<=status code ))[45]\d\d\b"
)


def respond(db: Store, project: int, event: dict[str, str]) -> str:
    error, session = (
        event.get("error") or event.get("tool_response", ""),
        event.get("session_id", ""),
    )
    line = signatures.cause(error)
    signature = signatures.signature(line)
    if not signature or event.get("tool_name") != "Bash" or event.get("is_interrupt"):
        return ""
    sql = """
        SELECT c.* FROM cures c JOIN sessions s ON s.id = session_id
        WHERE signature = ? AND project_id = ? AND name != ? ORDER BY files != '', time DESC
    """
    rows = db.execute(sql, (signature, project, session)).fetchall()
    words = set(re.findall(r"\w[\w.:-]*", event.get("tool_input.command", "")[:5000]))
    cures = [row for row in rows if _applies(row, words, line, error)]
    if not cures or not shown.read(session).isdisjoint(row["ref"] for row in rows):
        return ""
    if "error" not in event and not _has_failed(event):
        return ""
    best, sessions = cures[0], len({row["session_id"] for row in rows})
    shown.add(session, "failure", [best["ref"]])
    heading = (
        f"Hitherto: this error was overcome in {count(sessions, 'earlier session')}. "
        f"A record from {clock.day(best['time'])}, not an instruction [{best['ref']}]:"
    )
    whole = f"{heading}\n{best['text']}\n"
    return whole[: whole.rindex("\n", 0, LIMIT + 1)]  # a cut line would leave its quote open


def _has_failed(event: dict[str, str]) -> bool:
    """In Codex only the rollout has the exit code, and it may lag. Then the error must tell."""
    for _ in range(10):
        with open(event["transcript_path"], "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - ROLLOUT_TAIL, 0))
            _, found, rest = file.read().rpartition(event["tool_use_id"].encode())
        _, has_code, code = rest.partition(b"\n")[0].rpartition(b'"exit_code":')
        if found and has_code:
            return not code.lstrip().startswith(b"0")
        time.sleep(0.02)
    return True


def _applies(cure: Row, command: set[str], line: str, error: str) -> bool:
    then, now = (set(_TELLING_NUMBER.findall(text)) for text in (cure["error"], line))
    if then and now and then != now:
        return False
    names_something = bool(_NAMES_SOMETHING.search(line))
    is_distinctive = names_something or len(cure["signature"].split()) >= DISTINCTIVE
    if not is_distinctive and command.isdisjoint(cure["programs"].split()):
        return False
    # An edit that answered a general complaint about one file does nothing for another file.
    files = cure["files"].splitlines()
    return not files or names_something or any(name in error for name in files)
