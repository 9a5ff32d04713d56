"""Once a day, before any agent changes anything: check the store, back it up, rotate the log."""

from hitherto.agents import journal

from hitherto import clock, log
from hitherto.english import terms
from hitherto.errors import HithertoError
from hitherto.store import backups
from hitherto.store import db as store
from hitherto.store.db import Store
from hitherto.system import locks

NAME = "upkeep"
JOURNAL_DAYS = 90


def run_if_due(db: Store) -> None:
    """A store that fails its check is not backed up, so the good backups stay."""
    today = clock.local(clock.now()).date()
    with locks.held(NAME, store.PATIENCE) as locked:
        last = journal.last_run(db, NAME)
        is_done = last and not last["error"] and clock.local(last["time"]).date() == today
        if is_done or not locked:
            return
        run = journal.begin(db, NAME, clock.now())
        try:
            _check(db)
            backups.make_daily(db)
        except (HithertoError, OSError, store.DatabaseError) as error:
            journal.end(db, run, str(error))
            raise
        _trim_journal(db)
        log.rotate()
        journal.end(db, run)


def _check(db: Store) -> None:
    if damage := store.damage(db):
        raise HithertoError(damage)
    if not finds_latest_task(db):
        raise HithertoError(f"Search misses the latest prompt. {store.rebuilding()}")


def finds_latest_task(db: Store) -> bool:
    """The known query: a prompt's own words must lead to it."""
    sql = """
        SELECT id, text FROM episodes WHERE kind = 'prompt' AND words > 3 AND NOT retired
            AND NOT instr(text, '[') ORDER BY id DESC LIMIT 1
    """
    row = db.row(sql)
    words = " OR ".join(map(terms.phrase, terms.query_words(row["text"])[:8])) if row else ""
    sql = "SELECT 1 FROM search WHERE search MATCH ? AND rowid = ?"
    return not (row and words) or bool(db.number(sql, words, row["id"]))


def _trim_journal(db: Store) -> None:
    sql = """
        DELETE FROM runs WHERE time < ? AND id NOT IN (SELECT max(id) FROM runs GROUP BY agent)
            AND id NOT IN (SELECT run_id FROM changes WHERE undone)
    """
    db.execute(sql, (clock.shift(clock.now(), days=-JOURNAL_DAYS),))
