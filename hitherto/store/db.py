"""Opening the store. `_sqlite3` is `sqlite3` less the imports that a hook has no time for."""

import os
from _sqlite3 import Connection, Cursor
from _sqlite3 import DatabaseError as DatabaseError
from _sqlite3 import Row as Row

from hitherto.system import paths

FORMAT = 2  # the number of the last migration
PATIENCE, HURRY = 30.0, 0.4  # seconds to wait for another writer
IN_LIST = "IN (SELECT value FROM json_each(?))"  # for a list that is given as one value
_TEXT_INDEXES, _MERGED_PAGES = ("search", "conclusion_terms"), 500

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    R = TypeVar("R", bound="Record")


class Record:
    """A row. A subclass annotates the columns that it selects. Lists and tables are JSON."""

    TABLE = ""
    _converted: list[tuple[str, type]]  # the columns that SQLite does not give in their type

    def __init_subclass__(cls) -> None:
        kinds = {name: getattr(one, "__origin__", one) for name, one in cls.__annotations__.items()}
        cls._converted = [(name, one) for name, one in kinds.items() if one in (bool, list, dict)]

    def __init__(self, row: Row) -> None:
        (fields := vars(self)).update(zip(row.keys(), row, strict=True))
        for name, kind in self._converted:
            if kind is bool:
                fields[name] = bool(fields[name])
            elif not fields[name]:
                fields[name] = kind()
            else:
                import json

                fields[name] = json.loads(fields[name])


class Store(Connection):
    """A connection that closes at the end of a ``with`` block and writes only when told."""

    def __exit__(self, *exception: object) -> None:  # type: ignore[override]
        try:
            if self.total_changes:  # the last to close would do this with all readers locked out
                self.execute("PRAGMA wal_checkpoint(PASSIVE)")
        except DatabaseError:
            pass  # it is only done sooner
        self.close()

    def writing(self) -> "Transaction":
        return Transaction(self, "BEGIN IMMEDIATE")  # one that began by reading could not wait

    def hurrying(self) -> "Pragma":
        """Give up soon if the store is locked, for writes that can as well be done later."""
        return Pragma(self, "busy_timeout", int(HURRY * 1000))

    def read_only(self) -> "Pragma":
        return Pragma(self, "query_only", 1)

    def reading(self) -> "Transaction":
        """A transaction that sees one moment's state, whoever writes meanwhile."""
        return Transaction(self, "BEGIN")

    def run(self, sql: str, *values: object) -> Cursor:
        return self.execute(sql, [_stored(value) for value in values])

    def select(self, record: "type[R]", where: str, *values: object) -> "list[R]":
        sql = f"SELECT {', '.join(record.__annotations__)} FROM {record.TABLE} WHERE {where}"
        return [record(row) for row in self.run(sql, *values)]

    def first(self, record: "type[R]", where: str, *values: object) -> "R | None":
        return next(iter(self.select(record, f"{where} LIMIT 1", *values)), None)

    def find(self, record: "type[R]", tests: dict[str, object], order: str) -> "list[R]":
        """Select by the tests whose value is not None. Each has one placeholder."""
        given = {test: value for test, value in tests.items() if value is not None}
        return self.select(record, f"{' AND '.join(given) or 1} ORDER BY {order}", *given.values())

    def insert(self, table: str, verb: str = "INSERT", /, **fields: object) -> Cursor:
        marks = ", ".join("?" for _ in fields)
        return self.run(
            f"{verb} INTO {table} ({', '.join(fields)}) VALUES ({marks})", *fields.values()
        )

    def update(self, table: str, where: str, /, *values: object, **fields: object) -> None:
        settings = ", ".join(f"{name} = ?" for name in fields)
        self.run(f"UPDATE {table} SET {settings} WHERE {where}", *fields.values(), *values)

    def numbers(self, sql: str, *values: object) -> list[int]:
        return [row[0] for row in self.run(sql, *values)]

    def column(self, sql: str, *values: object) -> list[str]:
        return [row[0] for row in self.run(sql, *values)]

    def text(self, sql: str, *values: object) -> str:
        """The first value of a query, or nothing."""
        row = self.run(sql, *values).fetchone()
        return str(row[0] or "") if row else ""

    def number(self, sql: str, *values: object) -> int:
        return int(self.text(sql, *values) or 0)


class Transaction:
    """All or nothing. Inside another transaction it is a savepoint."""

    def __init__(self, db: Store, begin: str) -> None:
        self.db, self.begin = db, begin

    def __enter__(self) -> None:
        self.nested = self.db.in_transaction
        self.db.execute("SAVEPOINT part" if self.nested else self.begin)

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if not self.db.in_transaction:  # a full disk rolls back by itself
            return
        if error:
            self.db.execute("ROLLBACK TO part" if self.nested else "ROLLBACK")
        if self.nested:
            self.db.execute("RELEASE part")
        elif not error:
            self.db.execute("COMMIT")


class Pragma:
    """A setting of the connection, for the length of a ``with`` block."""

    def __init__(self, db: Store, name: str, value: int) -> None:
        self.db, self.name, self.value = db, name, value

    def __enter__(self) -> None:
        self.before = self.db.number(f"PRAGMA {self.name}")
        self.db.execute(f"PRAGMA {self.name} = {self.value}")

    def __exit__(self, *_: object) -> None:
        self.db.execute(f"PRAGMA {self.name} = {self.before}")


def connect() -> Store:
    """Open the store, creating or upgrading it if need be."""
    from hitherto.store import backups, migrations

    paths.make_folder(paths.home())
    if not os.path.exists(paths.database()):
        os.close(paths.owner_only(paths.database(), os.O_CREAT))  # its WAL inherits the mode
    db = _open(paths.database(), PATIENCE)
    try:
        db.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL"
        )
        is_anew = not db.number("PRAGMA user_version") and backups.daily()
        migrations.upgrade(db)
        if is_anew:  # capture goes on, but the backups of the lost store must not be rotated away
            db.insert("meta", "REPLACE", key="lost", value="1")
    except BaseException:
        db.close()
        raise
    return db


def connect_if_current(patience: float) -> Store | None:
    """Open the store only if that needs no slow work, as a hook must."""
    if not os.path.exists(paths.database()):
        return None
    db = _open(paths.database(), patience)
    if db.number("PRAGMA user_version") == FORMAT:
        return db
    db.close()
    return None


def connect_as_it_is(path: str) -> Store:
    """Open a file that may be damaged. Read-only if it has a WAL, which closing would merge."""
    from urllib.parse import quote

    mode = "ro" if os.path.exists(f"{path}-wal") else "rw"
    return _open(f"file:{quote(os.fsencode(path))}?mode={mode}", PATIENCE)


def scratch_copy(db: Store | None) -> Store:
    """A copy that vanishes when it is closed."""
    copy = _open("", PATIENCE)
    try:
        if db:
            db.backup(copy)
        copy.execute("PRAGMA foreign_keys = ON")
    except BaseException:
        copy.close()
        raise
    return copy


def damage(db: Store) -> str:
    """What is wrong with the store and the cure, or nothing."""
    said = flaws(db, "quick_check")
    return said and f"{paths.database()} is damaged: {said}. {rebuilding()}"


def flaws(db: Store, check: str) -> str:
    found = [line for line in db.column(f"PRAGMA {check}(3)") if line != "ok"]
    broken = sorted(set(db.column("PRAGMA foreign_key_check")))
    found += [f"rows of {table} refer to missing ones" for table in broken]
    if db.text("SELECT value FROM meta WHERE key = 'lost'"):
        found.append("it went missing and was begun anew, without what its backup holds")
    return " ".join("; ".join(found).split())


def explain(error: DatabaseError) -> str:
    """The cause of a SQLite error and its cure."""
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        cure = "Another program is writing to it; try again when that is done."
    elif name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        cure = rebuilding()
    else:
        cure = "Check that the disk has room and that you can write to its folder."
    return f"{paths.database()}: {error}. {cure}"


def compact(db: Store) -> None:
    """Rewrite the indexes and the file, where deleted words linger."""
    for index in _TEXT_INDEXES:
        db.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
    db.execute("VACUUM")
    empty_the_wal(db)


def merge_indexes(db: Store) -> None:
    """Merge the pieces of each full-text index, since a word is looked up in every piece.

    It goes in steps, between which others can write and freed pages are used again.
    """
    for index in _TEXT_INDEXES:
        goes_on = _merge_pages(db, index, -_MERGED_PAGES)  # negative, to take in all pieces
        while goes_on:
            goes_on = _merge_pages(db, index, _MERGED_PAGES)


def _merge_pages(db: Store, index: str, pages: int) -> bool:
    """Take one step of a merge, and return whether there was anything to do."""
    before = db.total_changes
    db.run(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)", pages)
    return db.total_changes - before > 1  # the statement itself counts as one


def vacuum(path: str) -> None:
    """Rewrite another program's SQLite file."""
    with _open(path, PATIENCE) as file:
        file.execute("VACUUM")


def empty_the_wal(db: Store) -> bool:
    return not db.number("PRAGMA wal_checkpoint(TRUNCATE)")


def rebuilding() -> str:
    """The cure for a damaged store."""
    return "Run `hitherto repair` to rebuild it from its backup, the vault and your transcripts."


def _stored(value: object) -> object:
    if not isinstance(value, list | tuple | dict):
        return value
    import json  # too slow an import for a hook, which passes no lists

    return json.dumps(value, ensure_ascii=False)


def _open(path: str, patience: float) -> Store:
    db = Store(path, timeout=patience, isolation_level=None, uri=path.startswith("file:"))
    db.row_factory = Row
    return db
