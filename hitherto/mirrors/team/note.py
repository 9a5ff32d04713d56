"""A shared note: what its file says, and the little of a memory that goes into one."""

import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from hitherto import clock, frontmatter, regex
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.mirrors.vault import note as vault_note
from hitherto.model import checksum
from hitherto.quoting import name as quoted
from hitherto.redact import redact
from hitherto.store import Store, projects, team
from hitherto.store.hidden_values import HiddenValues
from hitherto.store.memories import Memory
from hitherto.system import paths
from hitherto.system.checkout import Checkout
from hitherto.text import count, one_line
from hitherto.views import handbook, pages
from hitherto.views.handbook import Entry

SIZE_LIMIT, TOTAL_LIMIT = 8 * 1024, 1024 * 1024  # bytes of a file, and of all
HEADER_LIMIT, ITEMS = 1000, 50  # of front matter; YAML is very slow over lists within lists
ID = 8  # characters of a checksum that stand for a ref
HANDBOOK = "HANDBOOK.md"
_NO_NOTES = (HANDBOOK.lower(), "readme.md")
_TALLY = regex.lazy(r"\APitfall, \d+ sessions, last [^:]++:")
# Characters that a model reads, or that reorder a line, and that no reviewer sees.
_UNSEEN = regex.lazy("[\u202a-\u202e\u2066-\u2069\U000e0000-\U000e01ef]")
_CITATION = regex.lazy(r" ?[\[(][me][0-9a-f]{12}[\])]| ?\be[0-9a-f]{12}\b")


@dataclass
class Folder:
    notes: dict[str, Entry] = field(default_factory=dict)  # by file name
    problems: list[str] = field(default_factory=list)


def read_all(place: Checkout) -> Folder:
    """A work tree's notes. Of the other files, each is named with its cause and its cure."""
    path, found = team.folder(place), Folder()
    if os.path.islink(path):
        found.problems.append(f"{team.FOLDER}: It is a link, which is never followed.")
    names = team.names(path)
    read = _within_limits(path, names)
    if over := len(names) - len(read):
        limit = f"At most {team.MOST} files and 1 MB are read. Remove or shorten some."
        found.problems.append(f"{count(over, 'file')} in {team.FOLDER}: {limit}")
    for name in (name for name in read if name.lower() not in _NO_NOTES):
        try:
            if entry := _read(Path(path, name)):
                found.notes[name] = entry
        except (HithertoError, OSError) as error:
            cause = one_line(redact(str(getattr(error, "strerror", error))), 200)
            found.problems.append(f"{quoted(one_line(shown(name), 100))}: {cause}")
    return found


def _within_limits(path: str, names: list[str]) -> list[str]:
    room = TOTAL_LIMIT
    for number, name in enumerate(names[: team.MOST]):
        with suppress(OSError):
            room -= min(Path(path, name).lstat().st_size, SIZE_LIMIT)
        if room < 0:
            return names[:number]
    return names[: team.MOST]


def shown(name: str) -> str:
    """A file's path from the top of the work tree, fit to be printed."""
    return redact(f"{team.FOLDER}/{name}")


def _read(path: Path) -> Entry | None:
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode):
        raise HithertoError(f"It is a folder. Move its notes directly into {team.FOLDER}.")
    if path.suffix.lower() not in (".md", ".markdown"):
        return None
    if not stat.S_ISREG(status.st_mode):
        raise HithertoError("It is a link or a device, which is never followed. Make it a file.")
    with path.open("rb") as file:
        data = file.read(SIZE_LIMIT + 1)
    return None if pages.is_page(data) else parse(data)


def parse(data: bytes) -> Entry:
    """Only its text, its seal, `type`, `date`, `tags` and `expires` count."""
    if len(data) > SIZE_LIMIT:
        raise HithertoError("It is past the limit of 8 KB. Shorten it, or split it.")
    if vault_note.count_merge_markers(data.removeprefix("\ufeff".encode())):
        raise HithertoError("It has conflict markers. Resolve the merge, or indent them if meant.")
    front_matter, body = frontmatter.split(data)
    items = sum(map(front_matter.count, ("[", "{", "- ", "? ")))
    if len(front_matter) > HEADER_LIMIT or items > ITEMS:
        limit = f"{HEADER_LIMIT:,} characters or {ITEMS} items"
        raise HithertoError(f"Its front matter is past the limit of {limit}. Shorten it.")
    values = frontmatter.flattened(frontmatter.parse(front_matter))
    kind, date, expires = (vault_note.scalar(values, key) for key in ("type", "date", "expires"))
    tags = values.get("tags") or []
    tags = tags.split(",") if isinstance(tags, str) else tags
    if not (isinstance(tags, list) and all(isinstance(tag, str) for tag in tags)):
        raise HithertoError("`tags` takes a list of words. Correct it.")
    return Entry(
        handbook.type_of(kind.lower()),
        drafts.text(_UNSEEN.sub("", body)),
        date and clock.parse(date),
        handbook.topics(drafts.label("tag", tag) for tag in tags if tag.strip()),
        expires and clock.parse(expires),
        seal=vault_note.scalar(values, "seal").lower(),
    )


def render(entry: Entry) -> bytes:
    header = {
        "type": entry.type,
        "date": clock.local(entry.date).date(),
        "tags": list(entry.tags),
        "expires": entry.expires,
        "seal": entry.seal,
    }
    return vault_note.render({key: value for key, value in header.items() if value}, entry.text)


def of_memory(db: Store, place: Checkout, memory: Memory) -> Entry:
    """A memory as the team would get it, sealed."""
    entry = handbook.entry_of(memory)
    text, *tags = (public(db, place, memory, one) for one in (entry.text, *entry.tags))
    entry = replace(entry, text=text, tags=handbook.topics(tags))
    return replace(entry, seal=seal(checksum(memory.ref), entry))


def seal(source: str, entry: Entry) -> str:
    """The id of a memory, then a checksum that any edit breaks, though no formatter does.

    ``source`` is the checksum of the memory's ref, which is all that a purge leaves of it.
    """
    said = (source, entry.type, entry.expires, *entry.tags, *entry.text.split())
    return source[:ID] + checksum(" ".join(said))[:ID]


def id_of(ref: str) -> str:
    return checksum(ref)[:ID]


def file_name(entry: Entry) -> str:
    return f"{vault_note.slug(entry.text)}-{entry.seal[:ID]}.md"


def is_made_from(ref: str, name: str, entry: Entry | None) -> bool:
    """Whether a file began as that memory's. It may be renamed, edited or unreadable by now."""
    return id_of(ref) in (entry and entry.seal[:ID], Path(name).stem[-ID:])


def public(db: Store, place: Checkout, memory: Memory, text: str) -> str:
    """A text of a memory's, redacted anew, and without citations and this machine's folders."""
    text = HiddenValues.of(db, memory.project_id).hide(redact(text))
    text = _CITATION.sub("", _TALLY.sub("Pitfall:", _UNSEEN.sub("", text)))
    tops = {place.top, place.main}
    if memory.project_id:  # a global memory's folder may be another repository
        tops |= {memory.folder, projects.get(db, memory.project_id).folder}
    spellings = {one: "." for top in tops - {"", "/"} for one in (top, paths.printable(top))}
    spellings |= dict.fromkeys({paths.user_home(), os.path.expanduser("~")} - {"/"}, "~")
    for folder in sorted(spellings.keys() - {"~"}, key=len, reverse=True):
        whole = rf"(?<![\w.~-]){paths.pattern(folder)}(?![\w-]|\.\w)"
        text = re.sub(rf"{whole}[/\\](?=[\w.])", "", text) if spellings[folder] == "." else text
        text = re.sub(whole, spellings[folder], text)
    return text.strip()
