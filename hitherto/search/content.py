"""The whole text behind a row of the index."""

from hitherto.search.query import FIRST_EPISODE
from hitherto.store.db import Row, Store


def of(db: Store, rowid: int) -> str:
    if rowid < FIRST_EPISODE:
        return db.text("SELECT text FROM versions WHERE id = ?", rowid)
    episode = db.row("SELECT * FROM episodes WHERE id = ?", rowid)
    return of_episode(episode) if episode else ""


def of_episode(episode: Row) -> str:
    if episode["kind"] != "call":
        return str(episode["text"])
    outcome = "" if episode["outcome"] in ("ok", "unknown") else f" ({episode['outcome']})"
    heading = f"{episode['via']} {episode['path']}".strip() + outcome + ":"
    return "\n".join(filter(None, [heading, episode["text"], episode["output"]]))
