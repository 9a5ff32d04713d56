"""The spool, where hooks note which transcripts grew.

An entry is named after its transcript and holds the path as a JSON string, and nothing else.
The launcher writes the same entries in shell; see templates/launcher.sh.j2.
"""

import os

from hitherto.store import quickjson
from hitherto.system import paths


def add(transcript: str) -> None:
    entry = os.path.join(paths.make_folder(paths.home("spool")), os.path.basename(transcript))
    if transcript not in read(entry):
        with open(entry, "a", encoding="utf-8", opener=paths.owner_only) as file:
            file.write(quickjson.quote(transcript) + "\n")


def entries() -> list[str]:
    try:
        return [entry.path for entry in os.scandir(paths.home("spool"))]
    except OSError:  # whoever could not write to it has reported that
        return []


def read(entry: str) -> list[str]:
    """The transcripts that an entry names; none if it is unreadable or still being written."""
    try:
        with open(entry, encoding="utf-8") as file:
            found = [quickjson.unquote(line) for line in file]
    except (OSError, ValueError):
        return []
    return [path for path in found if path and path.isprintable()]
