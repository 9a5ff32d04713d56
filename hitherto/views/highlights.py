"""Which memories are worth a line in the greeting."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Row

from hitherto import clock
from hitherto.english.compare import Verdict, judge
from hitherto.store import memories
from hitherto.store.db import Store
from hitherto.system import paths
from hitherto.text import first_line, one_line

CHARACTERS = 1300
LINE = 200
_HEADING = re.compile(r"(?m)^#++ (.*+)")
_BULLET = re.compile(r"\n\s*+[-*] ")
IMPORTED = 2  # lines in each group, so that months of another tool's notes do not flood it
# A decision that went wrong is told by its warning, and not as if nothing had happened.
_HAS_WARNING = f"""ref IN (
    SELECT source FROM memories JOIN links ON target = ref AND relation = 'led_to'
    WHERE project_id = :project AND state = 'active' AND {memories.has_tag("warning")}
)"""
# Auto memory that came by sync is in another machine's profile, so this client does not load it.
_IS_FROM = {
    "auto-memory": "EXISTS (SELECT 1 FROM events WHERE ref = m.ref AND author = 'auto-memory')",
    "agents-md": memories.has_tag("source:agents-md"),
}

# For each group of kinds: how a line begins, and how many it gets unless they are pinned.
GROUPS = (
    (("decision",), "Decided", 6),
    (("feedback", "user"), "Preference", 6),
    (("project", "procedure", "reference"), "Noted", 3),
)
# The agents' findings that change how an assistant should work, and how many of each are shown.
FINDINGS = {"blocker": 2, "pitfall": 4, "warning": 2, "habit": 2}
FINDING_CHARACTERS, FINDING = 1000, 360
WARNING_DAYS = 90


@dataclass(frozen=True)
class Found:
    text: str
    ref: str


@dataclass(frozen=True)
class Line:
    label: str
    since: str
    text: str
    ref: str
    is_disputed: bool


@dataclass(frozen=True)
class Loaded:
    """What the client reads by itself."""

    lines: list[str]  # of its instructions
    sources: list[str]  # of imported memories


def loaded_anyway(folder: str, client: str) -> Loaded:
    own, shared = Path(folder, "CLAUDE.md"), Path(folder, "AGENTS.md")
    if client == "codex":
        files, sources = [Path(paths.codex("AGENTS.md")), shared], ["agents-md"]
    elif os.path.isfile(own):  # unlike Path.is_file, false for a folder that cannot be read
        files, sources = [Path(paths.claude("CLAUDE.md")), own], ["auto-memory"]
    else:
        files, sources = [Path(paths.claude("CLAUDE.md")), shared], ["auto-memory", "agents-md"]
    texts = [f.read_text("utf-8-sig", errors="replace") for f in files if os.path.isfile(f)]
    return Loaded([_plain(line) for text in texts for line in text.splitlines()], sources)


def findings(db: Store, project: int, loaded: Loaded) -> list[Found]:
    chosen, room = [], FINDING_CHARACTERS
    instructions = "\n".join(loaded.lines)
    for tag, most in FINDINGS.items():
        sql = f"""
            SELECT text, ref FROM shown_memories WHERE project_id = ? AND state = 'active'
                AND {memories.IS_FINDING} AND {memories.has_tag(tag)} AND (valid_from > ? OR pinned)
            ORDER BY pinned DESC, importance DESC, valid_from DESC, id DESC LIMIT ?
        """
        since = clock.shift(clock.now(), days=-WARNING_DAYS) if tag == "warning" else ""
        for text, ref in db.execute(sql, (project, since, most)):
            commands = text.lower().split("`")[1::2]
            is_known = tag == "habit" and commands and all(c in instructions for c in commands)
            if not is_known and (room := room - len(one_line(text, FINDING))) >= 0:
                chosen.append(Found(one_line(text, FINDING), ref))
    return chosen


def lines(db: Store, project: int, loaded: Loaded) -> tuple[list[Line], int]:
    """The lines, and how many more current memories there are. The groups take turns."""
    groups = [_best(db, project, kinds, loaded.sources) for kinds, _, _ in GROUPS]
    own = [row["text"] for rows in groups for row in rows if row["project_id"]]
    ranked = []
    for group, (rows, (_, label, most)) in enumerate(zip(groups, GROUPS, strict=True)):
        fresh = [
            r for r in rows if _plain(r["text"]) not in loaded.lines and not _is_overruled(r, own)
        ]
        ranked += [
            (not row["pinned"], place, group, _line(label, row))
            for place, row in enumerate(fresh)
            if row["pinned"] or place < most
        ]
    chosen, room = [], CHARACTERS
    for *_, group, line in sorted(ranked, key=lambda entry: entry[:3]):
        if (room := room - len(line.text) - 45) >= 0:
            chosen.append((group, line))
    sql = f"SELECT count(*) FROM memories WHERE {memories.IN_SIGHT} AND {memories.IS_CURRENT}"
    total = db.execute(
        f"{sql} AND kind != 'artifact' AND kind != 'insight'", {"project": project}
    ).fetchone()[0]
    return [line for _, line in sorted(chosen, key=lambda pair: pair[0])], total - len(chosen)


def _best(db: Store, project: int, kinds: tuple[str, ...], loaded: list[str]) -> list[Row]:
    """What was remembered here, and then a few imports. A document is only ever recalled."""
    sql = f"""
        SELECT ref, project_id, state, pinned, valid_from, substr(text, 1, 1000) AS text
        FROM shown_memories m WHERE {memories.IN_SIGHT} AND {memories.IS_CURRENT}
            AND kind IN (SELECT value FROM json_each(:kinds)) AND (pinned OR NOT {_HAS_WARNING})
            AND {{}}
        ORDER BY pinned DESC, importance DESC, valid_from DESC, id DESC LIMIT {{}}
    """
    is_imported = "(instr(tags, '\"source:') AND NOT pinned)"
    is_new = " AND ".join(f"NOT {_IS_FROM[name]}" for name in loaded)
    values = {"project": project, "kinds": json.dumps(kinds)}
    own = db.execute(sql.format(f"NOT {is_imported}", 20), values).fetchall()
    imported = sql.format(f"{is_imported} AND kind != 'reference' AND {is_new}", IMPORTED)
    return own + db.execute(imported, values).fetchall()


def _is_overruled(memory: Row, own: list[str]) -> bool:
    """Whether it is a global rule that this project has its own answer to."""
    is_global = not memory["project_id"]
    return is_global and any(judge(memory["text"], text) >= Verdict.UPDATES for text in own)


def _line(label: str, row: Row) -> Line:
    return Line(
        label, row["valid_from"], _gist(row["text"]), row["ref"], row["state"] == "disputed"
    )


def _gist(text: str) -> str:
    """The rule without its reasons. A heading or a lead-in says too little by itself."""
    if text.startswith("#"):
        text = _BULLET.sub("; ", _HEADING.sub(r"\1:", text)).replace(":; ", ": ").replace("\n", " ")
    rule = text.partition("\n\n")[0]
    rule = rule.replace("**", "").partition("\nWhy:")[0].partition("\nHow to apply:")[0]
    return first_line(" ".join((text if rule.endswith(":") else rule).split()), LINE)


def _plain(line: str) -> str:
    return " ".join(line.casefold().split()).strip("-*. ")
