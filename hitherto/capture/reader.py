"""What every format's reader provides."""

from abc import ABC, abstractmethod

from hitherto.capture.lines import Record
from hitherto.model import Episode, Session


class Reader(ABC):
    """Turns one file's records into episodes. Redaction and deduplication happen downstream."""

    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}
        self.episodes: dict[str, Episode] = {}  # by ref, in order, until the caller takes them

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool: ...

    @abstractmethod
    def feed(self, record: Record) -> None: ...

    @property
    def settled(self) -> bool:
        """Whether a new reader could take over here without needing an earlier record."""
        return True
