"""Asking Mem0 during a recall. It only proposes rows, which must pass the same tests as any."""

import threading
from contextlib import suppress

from hitherto import log
from hitherto.config import Config
from hitherto.mirrors.mem0 import mirror
from hitherto.mirrors.mem0.backend import UNRELATED, Copy, Unavailable
from hitherto.redact import redact
from hitherto.search import semantic
from hitherto.search.query import Query
from hitherto.store import Store, episodes, memories, sent, sessions
from hitherto.store import db as store
from hitherto.views import digest

SECONDS, SECONDS_TO_LOAD = 2.0, 10.0  # for a service, and for the library
HITS = 20
# Mem0 tests the similarity itself. Once any copy matches by keyword, it divides every score by up
# to this, so a hit by meaning alone comes with a low one.
DILUTION = 2.5


def propose(db: Store, config: Config, query: Query) -> None:
    if not query.words or not _is_worth_asking(config) or mirror.is_resting(db):
        return
    for copy in _in_time(config, redact(query.text[:2000])):
        name = next((one.item for one in sent.mirrored(db, mem0_id=copy.id)), copy.item)
        score = copy.fields.get("score")
        score = min(score, 1) if isinstance(score, int | float) else UNRELATED
        if score >= UNRELATED / DILUTION and (row := _row_of(db, name)):
            query.proposed.setdefault(row, max(score, UNRELATED))


def _row_of(db: Store, item: str) -> int:
    """The row of the index that stands for an item; for a session, that of its first request."""
    if item.startswith("session:"):
        item = digest.load(row).ref if (row := sessions.digested(db, item)) else ""
    memory, episode = memories.by_ref(db, item), episodes.by_ref(db, item)
    return memory.version_id if memory else episode.id if episode else 0


def _is_worth_asking(config: Config) -> bool:
    """Whether Mem0 could add anything. With our embeddings, its library repeats our search."""
    if config.mem0.backend != "library":
        return True
    return "embedder" in config.mem0.library or not semantic.is_on(config)


def _in_time(config: Config, text: str) -> list[Copy]:
    """Search Mem0 within a time limit. That needs a thread, since HTTP time-outs are per read."""
    found: list[Copy] = []

    def ask() -> None:
        with suppress(store.DatabaseError), store.connect() as db:
            try:
                with mirror.opened(db, config) as backend:
                    found.extend(backend.search(text, HITS))
            except Unavailable as error:
                log.error("recall went on without Mem0", error)

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(SECONDS_TO_LOAD if config.mem0.backend == "library" else SECONDS)
    return list(found)
