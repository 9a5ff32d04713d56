"""One page of decisions, rules, pitfalls and procedures, by area."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from hitherto import clock, regex, templates
from hitherto.english import subjects
from hitherto.store.memories import Memory

# Each type of entry, in the order of the page, with the kind of memory that it is.
TYPES = {
    "decision": "decision",
    "rule": "feedback",
    "pitfall": "project",
    "procedure": "procedure",
    "fact": "project",
    "reference": "reference",
}
GENERAL = "General"
TOPICS = 8
_ALIASES = {"feedback": "rule", "preference": "rule", "artifact": "reference"}
_CONTAINERS = ("", ".", "..", "~", "src", "lib", "app", "apps", "packages", "pkg", "internal")
_CODE = regex.lazy(r"(?m)(^```[^`\n]*+\n(?:(?! *+```).*+\n)*+```$|(?<![`\\])`[^`\n]++`(?!`))")


@dataclass(frozen=True)
class Entry:
    type: str
    text: str
    date: str = ""
    tags: tuple[str, ...] = ()
    expires: str = ""
    is_disputed: bool = False
    seal: str = ""  # of a shared note; see mirrors/team/note.py

    @property
    def kind(self) -> str:
        return TYPES[self.type]

    @property
    def area(self) -> str:
        """Its first tag, or else the first telling folder of a file that it names."""
        files = subjects.paths(self.text)
        folders = (f for file in files if file[0] not in "/~" for f in file.split("/")[:-1])
        telling = (folder for folder in folders if folder not in _CONTAINERS and "*" not in folder)
        name = next(iter(self.tags), "") or next(telling, GENERAL)
        return name[:1].upper() + name[1:]


def type_of(name: str) -> str:
    """The type for a kind of memory, or for what a file calls itself."""
    return name if name in TYPES else _ALIASES.get(name, "fact")


def topics(tags: Iterable[str]) -> tuple[str, ...]:
    """The tags that a person gave, without those by which Hitherto sorts memories."""
    own = {tag.strip("# ").lower() for tag in tags if ":" not in tag}
    own -= {"", "pitfall", "conditional"}
    return tuple(sorted(own))[:TOPICS]


def belongs(memory: Memory) -> bool:
    """Whether a memory tells how to work here. A document or a warning does not."""
    kinds = ("decision", "feedback", "procedure", "project")
    return memory.kind in kinds or "pitfall" in memory.tags


def entry_of(memory: Memory) -> Entry:
    kind = "pitfall" if "pitfall" in memory.tags else type_of(memory.kind)
    tags = topics(memory.tags) if memory.origin in ("user", "model", "import") else ()
    is_disputed = memory.state == "disputed"
    return Entry(kind, memory.text, memory.valid_from, tags, memory.expires or "", is_disputed)


def render(title: str, entries: Iterable[Entry], is_shared: bool) -> bytes:
    areas: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda one: (list(TYPES).index(one.type), one.date, one.text)):
        if (entry.expires or clock.NEVER) > clock.now():
            areas.setdefault(entry.area, []).append(entry)
    ordered = sorted(areas.items(), key=lambda area: (area[0] != GENERAL, area[0]))
    values = {"title": title, "areas": ordered, "is_shared": is_shared, "item": _as_item}
    return templates.render("handbook.md", **values).encode()


def _as_item(text: str) -> str:
    """A text inside a list item, where it makes no heading, link, image or HTML. Code stays."""
    parts = _CODE.split("\n" + re.sub(r"\A#+ ", "", text))
    parts[::2] = (
        re.sub(r"(?m)(?<=\n)( *+)(#|=++$|-{2,}+$)", r"\1\\\2", templates.as_markdown_text(prose))
        for prose in parts[::2]
    )
    lines = "".join(parts).split("\n")[1:]
    lines = ["", *lines] if lines[0].startswith("```") else lines
    return "\n".join([lines[0], *(line and f"  {line}" for line in lines[1:])])
