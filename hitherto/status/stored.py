"""Whether the store is whole, and new work reaches it."""

import json
import os
from collections import Counter

from hitherto import clients, clock, config, log, worker
from hitherto.capture import backlog
from hitherto.installer import receipt as receipts
from hitherto.redact import redact
from hitherto.search import semantic
from hitherto.status.health import Health
from hitherto.store import backups, bookmarks, episodes, state
from hitherto.store import db as store
from hitherto.system import paths
from hitherto.system.paths import printable
from hitherto.text import count

RECENT = 10  # transcripts of each client, in which what is unknown is counted
UNKNOWN_SHARE, UNKNOWN_AT_LEAST = 0.1, 10


def of_store() -> Health:
    with store.connect() as db:
        damage = store.damage(db)
        stored = 0 if damage else episodes.count(db)
    if damage:
        return "fail", damage
    kept = "".join(
        f"; {printable(path)} may hold what was erased since" for path in backups.others()[:3]
    )
    return "ok", f"{count(stored, 'episode')} in {printable(paths.database())}{kept}"


def of_backlog() -> Health:
    with store.connect() as db:
        worker.drain(db)
        waiting, captured = backlog.everywhere(db), state.get(db, "captured")
        is_cut_short = state.get(db, "importing")
        unknown = [printable(path) for path in bookmarks.unknown(db) if os.path.exists(path)]
        again = sum(
            map(os.path.exists, bookmarks.outdated(db, backlog.reader_versions(), clock.NEVER))
        )
    last = f"last capture {clock.minute(captured)}" if captured else "nothing captured yet"
    if failure := log.failure():
        kept = f"{count(len(waiting), 'transcript')} will be read once that is mended"
        return "fail", f"{failure} ({last}; {kept}). More is in {printable(log.path())}."
    if is_cut_short:
        return "warn", "The import of your transcripts did not finish. Run `hitherto import`."
    if unknown:
        what = f"{count(len(unknown), 'transcript')} of an unknown kind: {', '.join(unknown[:5])}"
        return "warn", f"Hitherto cannot read {what}. Upgrade it, or move them away; {last}."
    if waiting:
        return "ok", f"{count(len(waiting), 'transcript')} being read; {last}"
    if again:
        return "ok", f"{count(again, 'older transcript')} to be read again; {last}"
    return "ok", f"empty; {last}"


def of_formats() -> Health:
    """Warn of a client that has changed its format: it looks captured, but work goes missing."""
    with store.connect() as db:
        recent = {one.title: bookmarks.latest(db, one.name, RECENT) for one in clients.every()}
    for client, read in recent.items():
        unknown = sum((Counter(json.loads(one.unknown)) for one in read), Counter[str]())
        share = unknown.total() / (unknown.total() + sum(one.known for one in read) or 1)
        if share >= UNKNOWN_SHARE and unknown.total() >= UNKNOWN_AT_LEAST:
            names = ", ".join(f"{name!r} ({times})" for name, times in unknown.most_common(5))
            return "warn", (
                f"{share:.0%} of the records and tool calls in {client}'s latest transcripts are "
                f"new to Hitherto, so some work may be missing: {redact(names)}. Upgrade it, or "
                "report these names. A version that knows them reads the transcripts again."
            )
    return "ok", "recent transcripts are understood"


def of_semantic() -> Health:
    settings = config.load()
    if not settings.semantic:
        return "ok", "off in config.toml"
    if not semantic.is_installed() and not receipts.load().extra:
        return "ok", "off; `hitherto install --with-semantic` adds it"
    with store.connect() as db:
        problem, embedded = semantic.problem(db), semantic.count(db)
    if problem := semantic.missing_file(settings) or problem:
        cure = "Check the connection, or `embedding_model` in config.toml"
        return "warn", f"Recall is by words only: {problem}. {cure}; then run `hitherto install`."
    return "ok", f"on; {count(embedded, 'record')} embedded"
