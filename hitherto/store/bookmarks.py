"""How far each transcript has been read.

A path spells the folder that its session worked in, so one that is kept out goes by a hash.
"""

from hitherto import clock
from hitherto.store.db import Record, Store

_BATCH = 500  # paths in one query; every command asks about each transcript
_OUTDATED = """
    SELECT t.path FROM json_each(?) r CROSS JOIN transcripts t ON reader = r.key
    WHERE version < r.value AND t.path NOT GLOB '#*' AND (stamp != '' OR cursor != '' OR seen = '')
"""


class Bookmark(Record):
    TABLE = "transcripts"

    path: str
    stamp: str  # any other is news
    reader: str
    version: int
    cursor: str
    seen: str  # empty if it is not watched
    problem: str
    known: int
    unknown: str  # JSON, which a hook has no time to parse

    def is_at(self, stamp: str) -> bool:
        """Whether the file is as it was when last read. Format 1 noted only its size."""
        return self.stamp in (stamp, stamp.partition(" ")[0])


def bookmark(db: Store, path: str) -> Bookmark | None:
    return db.first(Bookmark, "path = ?", path) or db.first(Bookmark, "path = ?", _hashed(path))


def with_news(db: Store, stamps: dict[str, str]) -> list[str]:
    """Those of the transcripts that are not as they were when last read, given their stamps now."""
    paths, stored = list(stamps), dict[str, str]()
    for some in (paths[at : at + _BATCH] for at in range(0, len(paths), _BATCH)):
        sql = f"SELECT path, stamp FROM transcripts WHERE path IN ({','.join('?' * len(some))})"
        stored.update(db.execute(sql, some))
    unsure = (path for path in paths if stored.get(path) != stamps[path])
    return [p for p in unsure if not ((last := bookmark(db, p)) and last.is_at(stamps[p]))]


def note_read(db: Store, path: str, is_named: bool, **bookmark: object) -> None:
    name, other = (path, _hashed(path)) if is_named else (_hashed(path), path)
    db.run("DELETE FROM transcripts WHERE path = ?", other)
    db.insert("transcripts", "REPLACE", path=name, **{"seen": clock.now(), **bookmark})


def note_imported(db: Store, path: str, reader: str, version: int) -> None:
    if not ((last := bookmark(db, path)) and last.seen):
        note_read(db, path, True, reader=reader, version=version, seen="")


def watch(db: Store, path: str) -> None:
    """Have a transcript's stamp looked at from now on."""
    if not db.first(Bookmark, "path = ?", _hashed(path)):
        db.insert("transcripts", "INSERT OR IGNORE", path=path, seen="")
        db.update("transcripts", "path = ?", path, seen=clock.now())


def unname(db: Store, path: str) -> None:
    """Replace a transcript's path by its hash."""
    db.run("UPDATE OR REPLACE transcripts SET path = ? WHERE path = ?", _hashed(path), path)


def named(db: Store, most: int = -1) -> list[str]:
    """The paths of the watched transcripts, the last seen first."""
    where = "path NOT GLOB '#*' AND seen != ''"
    return db.column(f"SELECT path FROM transcripts WHERE {where} ORDER BY seen DESC LIMIT ?", most)


def imported(db: Store) -> list[str]:
    """The paths of the transcripts that were read once, and are not watched."""
    return db.column("SELECT path FROM transcripts WHERE path NOT GLOB '#*' AND seen = ''")


def outdated(db: Store, versions: dict[str, int], time: str) -> list[str]:
    """The transcripts that an older reader has read, except those postponed past a time."""
    return db.column(f"{_OUTDATED} AND postponed <= ?", versions, time)


def is_outdated(db: Store, path: str, versions: dict[str, int]) -> bool:
    return bool(db.text(f"{_OUTDATED} AND t.path = ?", versions, path))


def postpone(db: Store, path: str, time: str) -> None:
    db.update("transcripts", "path = ?", path, postponed=time)


def latest(db: Store, reader: str, most: int) -> list[Bookmark]:
    """A reader's watched transcripts that changed last, as their stamps say."""
    changed = "CAST(substr(stamp, instr(stamp, ' ') + 1) AS INTEGER)"
    return db.select(
        Bookmark, f"reader = ? AND seen != '' ORDER BY {changed} DESC LIMIT ?", reader, most
    )


def unknown(db: Store) -> list[str]:
    """The paths of the transcripts that no reader understood."""
    return [one.path for one in db.select(Bookmark, "problem != '' AND path NOT GLOB '#*'")]


def try_unknown_again(db: Store) -> None:
    db.update("transcripts", "problem != ''", stamp="")


def start_over(db: Store) -> None:
    db.update("transcripts", "1", stamp="", cursor="")


def _hashed(path: str) -> str:
    import zlib  # hashlib is too slow an import for a hook

    data = path.encode(errors="replace")
    return f"#{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
