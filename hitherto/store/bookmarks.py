"""How far each transcript has been read.

A path spells the folder that its session worked in, so one that is kept out goes by a hash.
"""

from hitherto import clock
from hitherto.store.db import Record, Store


class Bookmark(Record):
    TABLE = "transcripts"

    path: str
    stamp: str  # any other is news
    reader: str
    version: int
    cursor: str
    problem: str


def bookmark(db: Store, path: str) -> Bookmark | None:
    return db.first(Bookmark, "path = ?", path) or db.first(Bookmark, "path = ?", _hashed(path))


def note_read(db: Store, path: str, is_named: bool, **bookmark: str | int) -> None:
    name, other = (path, _hashed(path)) if is_named else (_hashed(path), path)
    db.run("DELETE FROM transcripts WHERE path = ?", other)
    db.insert("transcripts", "REPLACE", path=name, seen=clock.now(), **bookmark)


def watch(db: Store, path: str) -> None:
    """Have its stamp looked at from now on."""
    if not db.first(Bookmark, "path = ?", _hashed(path)):
        db.insert("transcripts", "INSERT OR IGNORE", path=path, seen="")
        db.update("transcripts", "path = ?", path, seen=clock.now())


def unname(db: Store, path: str) -> None:
    db.run("UPDATE OR REPLACE transcripts SET path = ? WHERE path = ?", _hashed(path), path)


def named(db: Store, most: int = -1) -> list[str]:
    """The paths, the last seen first."""
    sql = "SELECT path FROM transcripts WHERE path NOT GLOB '#*' ORDER BY seen DESC LIMIT ?"
    return db.column(sql, most)


def unknown(db: Store) -> list[str]:
    """The paths of those that no reader understood."""
    return [one.path for one in db.select(Bookmark, "problem != '' AND path NOT GLOB '#*'")]


def try_unknown_again(db: Store) -> None:
    db.update("transcripts", "problem != ''", stamp="")


def start_over(db: Store) -> None:
    db.update("transcripts", "1", stamp="", cursor="")


def _hashed(path: str) -> str:
    import zlib  # hashlib is too slow an import for a hook

    data = path.encode(errors="replace")
    return f"#{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
