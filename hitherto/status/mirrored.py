"""Whether the vault, the team's notes, sync and Mem0 keep up."""

from hitherto import clock, config
from hitherto.mirrors.mem0 import items
from hitherto.mirrors.vault import owner, reading
from hitherto.redact import redact
from hitherto.status.health import Health
from hitherto.store import db as store
from hitherto.store import notes, state, team
from hitherto.system.paths import printable
from hitherto.text import count
from hitherto.views import pages


def of_vault() -> Health:
    vault = config.load().vault
    owner.check(vault)
    with store.connect() as db:
        problems = [f"{note.path}: {note.problem}" for note in notes.unreadable(db)]
        known = len(notes.stamps(db))
        strays = reading.strays(db, config.load())
    if problems:
        return "warn", f"{count(len(problems), 'file')} changed nothing. {' '.join(problems[:10])}"
    if taken := pages.foreign(vault):
        named = ", ".join(map(printable, taken[:5]))
        return "warn", f"Hitherto's own pages are not written over {named}. Rename what is yours."
    if strays:
        named = ", ".join(map(printable, strays[:5]))
        cure = "Move them directly into global/ or a project's folder, or out of the vault."
        return "warn", f"Hitherto does not read {count(len(strays), 'note')}: {named}. {cure}"
    return "ok", f"{count(known, 'note')} in {printable(vault)}"


def of_team() -> Health:
    with store.connect() as db:
        held = team.every(db)
    if problems := [f"In {printable(top)}, {p}" for top in held for p in held[top].problems]:
        return "warn", f"Not every note is read. {' '.join(problems[:10])}"
    return "ok", f"notes in {count(len(held), 'work tree')}" if held else "nothing is shared"


def of_sync() -> Health:
    if not (remote := config.load().sync_remote):
        return "ok", "off; `hitherto sync REMOTE` begins it"
    with store.connect() as db:
        consent = state.get(db, "consent")
    kept = "; no conclusions or cures leave, unless you run `hitherto sync --conclusions`"
    return _mirror("git", redact(remote) + ("" if consent == "yes" else kept))


def of_mem0() -> Health:
    settings = config.load().mem0
    if not settings.backend:
        return "ok", "off"
    with store.connect() as db:
        return _mirror("mem0", f"{settings.backend}, {len(items.lag(db, settings)):,} behind")


def _mirror(name: str, described: str) -> Health:
    with store.connect() as db:
        time, error = state.get(db, "synced", name), state.get(db, "error", name)
    last = f"{described}; {f'last synced {clock.minute(time)}' if time else 'never synced'}"
    return ("warn", f"{last}. {error} `hitherto sync` tries again.") if error else ("ok", last)
