"""Finding the prompts that open alike."""

from hitherto.model import Episode
from hitherto.store.db import Store

KEY = 40  # characters, as in the index
MOST = 30


def alike(db: Store, prompt: Episode) -> list[tuple[int, str]]:
    """The sessions and texts of the latest other prompts that begin as this one does."""
    sql = f"""
        SELECT session_id, text FROM episodes
        WHERE kind = 'prompt' AND substr(text, 1, {KEY}) = ? AND text != ? ORDER BY id DESC LIMIT ?
    """
    return [(row[0], row[1]) for row in db.run(sql, prompt.text[:KEY], prompt.text, MOST)]
