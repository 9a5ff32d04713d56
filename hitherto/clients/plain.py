"""Plain JSON Lines of `{id, session, time, actor, text}`, for conversations from anywhere."""

from collections.abc import Iterator

from hitherto import clock
from hitherto.clients import lines
from hitherto.clients.lines import Json
from hitherto.clients.reader import LinesReader
from hitherto.errors import HithertoError
from hitherto.model import Episode, SessionNews, episode_ref
from hitherto.text import encodable

FIELDS = ("id", "session", "time", "actor", "text")
_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant"}


class PlainReader(LinesReader):
    @staticmethod
    def recognises(record: Json) -> bool:
        return len(_lowered(record).keys() & FIELDS) >= 4

    def read(self, path: str, cursor: str, is_growing: bool) -> Iterator[str]:
        with open(path, "rb") as file:  # people save these, whereas a client may stop in mid-letter
            lines.refuse_unless_utf8(file)
        return super().read(path, cursor, is_growing)

    def feed(self, record: Json) -> None:
        row = _lowered(record)
        for field in FIELDS:
            if not isinstance(row.get(field), str | int | float) or not str(row[field]).strip():
                raise HithertoError(f"has no {field!r}. Each line needs {', '.join(FIELDS)}.")
        name, session, _, actor, text = (str(row[field]).strip() for field in FIELDS)
        name, session = encodable(name), encodable(session)
        time, text = _time(row["time"]), text.replace("\r\n", "\n")
        actor = _ROLES.get(actor.lower(), actor)
        # Ids such as "1" recur from file to file, so they cannot identify a record alone.
        ref = episode_ref("plain", name, session, text)
        self.sessions.setdefault(session, SessionNews(session, "plain"))
        self.episodes[ref] = Episode(
            ref, name, session, time, "prompt" if actor == "user" else "reply", actor, text
        )


def _lowered(record: Json) -> Json:
    return {key.strip().lower(): value for key, value in record.items()}


def _time(value: str | float) -> str:
    return clock.parse(value) if isinstance(value, str) else clock.from_unix(value)
