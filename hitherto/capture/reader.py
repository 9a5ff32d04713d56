"""What every format's reader provides."""

from abc import ABC, abstractmethod

from hitherto.capture import touches
from hitherto.capture.lines import Record
from hitherto.model import Episode, Session
from hitherto.work import calls


class Reader(ABC):
    """Turns one file's records into episodes. Redaction and deduplication happen downstream."""

    def __init__(self) -> None:
        self.excluded: list[str] = []  # folders to watch for in what calls print
        self.sessions: dict[str, Session] = {}
        self.episodes: dict[str, Episode] = {}  # by ref, in order, until the caller takes them

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool: ...

    @abstractmethod
    def feed(self, record: Record) -> None: ...

    def finished(self, session: Session, call: Episode, result: calls.Result) -> Episode:
        command = call.text if call.via == "Bash" else ""
        session.named.update(touches.printed(session, command, result.text, self.excluded))
        return calls.finish(call, result, session.secrets)

    @property
    def settled(self) -> bool:
        """Whether a new reader could take over here without needing an earlier record."""
        return True
