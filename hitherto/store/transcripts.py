"""How far each transcript has been read.

A path spells the folder that its session worked in, so one that is kept out goes by a hash.
"""

from hitherto import clock
from hitherto.store.db import Store


def size(db: Store, path: str) -> int:
    """At the last read. Any other size is news."""
    return _number(db, "size", path)


def position(db: Store, path: str) -> int:
    return _number(db, "position", path)


def note_read(
    db: Store, path: str, position: int, size: int, is_named: bool, problem: str = ""
) -> None:
    name, other = (path, _hashed(path)) if is_named else (_hashed(path), path)
    db.execute("DELETE FROM transcripts WHERE path = ?", (other,))
    sql = "REPLACE INTO transcripts (path, position, size, seen, problem) VALUES (?, ?, ?, ?, ?)"
    db.execute(sql, (name, position, size, clock.now(), problem))


def watch(db: Store, path: str) -> None:
    """Have its size looked at from now on."""
    sql = """
        INSERT INTO transcripts (path, seen) VALUES (?, ?)
        ON CONFLICT (path) DO UPDATE SET seen = excluded.seen
    """
    if not db.number("SELECT 1 FROM transcripts WHERE path = ?", _hashed(path)):
        db.execute(sql, (path, clock.now()))


def unname(db: Store, path: str) -> None:
    db.execute("UPDATE OR REPLACE transcripts SET path = ? WHERE path = ?", (_hashed(path), path))


def named(db: Store, most: int = -1) -> list[str]:
    """The paths, the last seen first."""
    sql = "SELECT path FROM transcripts WHERE path NOT GLOB '#*' ORDER BY seen DESC LIMIT ?"
    return db.column(sql, most)


def unread(db: Store) -> dict[str, str]:
    """The problems of those that no reader understood, by path."""
    sql = "SELECT path, problem FROM transcripts WHERE problem != '' AND path NOT GLOB '#*'"
    return dict(db.execute(sql).fetchall())


def try_unread_again(db: Store) -> None:
    db.execute("UPDATE transcripts SET size = 0 WHERE problem != ''")


def start_over(db: Store) -> None:
    db.execute("UPDATE transcripts SET position = 0, size = 0")


def _number(db: Store, column: str, path: str) -> int:
    sql = f"SELECT {column} FROM transcripts WHERE path = ?"
    row = db.row(sql, path) or db.row(sql, _hashed(path))
    return int(row[0]) if row else 0


def _hashed(path: str) -> str:
    import zlib  # hashlib is too slow an import for a hook

    data = path.encode(errors="replace")
    return f"#{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
