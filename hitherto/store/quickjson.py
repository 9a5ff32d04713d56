"""The little JSON that hooks need, by SQLite. Importing `json` takes a whole start-up."""

from _sqlite3 import Connection, OperationalError

from hitherto.text import encodable


def flatten(document: bytes, *nested: str) -> dict[str, str]:
    """An object's texts, and those of the named values in it, as in `tool_input.command`."""
    sql = """
        SELECT substr(fullkey, 3), iif(type = 'true', 'true', value) FROM json_each(:json, '{}')
        WHERE type IN ('text', 'true')
    """
    places = ["$", *(f"$.{name}" for name in nested)]
    values = {"json": document.decode(errors="replace").removeprefix("\ufeff")}
    rows = _query(" UNION ALL ".join(map(sql.format, places)), values)
    return {key.replace('"', ""): text for key, text in rows}


def quote(text: str) -> str:
    return _query("SELECT '', json_quote(:text)", {"text": text})[0][1]


def unquote(literal: str) -> str:
    """The text of a JSON string; nothing for any other value."""
    sql = "SELECT '', iif(json_type(:json) = 'text', json_extract(:json, '$'), '')"
    return _query(sql, {"json": literal})[0][1]


def is_valid(text: str) -> bool:
    safe = encodable(text)
    return _query("SELECT '', json_valid(:text) || ''", {"text": safe})[0][1] == "1"


def _query(sql: str, values: dict[str, str]) -> list[tuple[str, str]]:
    db = Connection(":memory:")
    db.text_factory = lambda data: data.decode(errors="replace")  # JSON can hold half a pair
    try:
        return db.execute(sql, values).fetchall()
    except OperationalError as error:
        raise ValueError(str(error)) from None
    finally:
        db.close()
