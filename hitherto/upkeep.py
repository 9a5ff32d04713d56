"""Once a day, before any agent changes anything: check, back up and tidy the store and the log."""

from hitherto import clock, config, log
from hitherto.errors import HithertoError
from hitherto.mirrors.team import reading
from hitherto.search import index
from hitherto.store import Store, backups, injections, runs
from hitherto.store import db as store
from hitherto.system import locks

NAME = "upkeep"
JOURNAL_DAYS = 90


def run_if_due(db: Store) -> None:
    """Do today's upkeep. A store that fails its check is not backed up, so good backups stay."""
    today = clock.local(clock.now()).date()
    with locks.held(NAME, store.PATIENCE) as locked:
        last = runs.last(db, NAME)
        is_done = last and not last.error and clock.local(last.time).date() == today
        if is_done or not locked:
            return
        run = runs.begin(db, NAME, clock.now())
        try:
            _check(db)
            injections.delete_before(db, config.load().kept_since)
            reading.drop_removed(db)
            backups.make_daily(db)
            store.merge_indexes(db)
        except (HithertoError, OSError, store.DatabaseError) as error:
            runs.end(db, run, str(error))
            raise
        runs.delete_before(db, clock.shift(clock.now(), days=-JOURNAL_DAYS))
        log.rotate()
        runs.end(db, run)


def _check(db: Store) -> None:
    if damage := store.damage(db):
        raise HithertoError(damage)
    if not index.finds_latest_prompt(db):
        raise HithertoError(f"Search misses the latest prompt. {store.rebuilding()}")
