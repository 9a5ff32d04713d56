"""What a search asks for, and what it passes along. Hooks use these, so they are plain classes."""

from hitherto import clock
from hitherto.english import dates, terms
from hitherto.store import projects
from hitherto.store.db import Row
from hitherto.store.projects import FIRST_EPISODE
from hitherto.text import encodable

_ACTIVITY = terms.STOP_WORDS | {
    *("work", "worked", "working", "change", "changed", "changes", "done", "since", "during"),
    *("discuss", "discussed", "talk", "talked", "go", "went", "new", "summary", "recap"),
    *("happen", "happened", "happening", "get", "got", "session", "sessions", "between", "until"),
    *("show", "list", "tell", "remind", "summarize", "summarise", "everything", "anything", "all"),
    *("accomplish", "accomplished", "achieve", "achieved", "ship", "shipped", "finish", "finished"),
    *("doing", "up", "busy", "progress", "going", "things", "stuff", "please", "before", "after"),
}
POOL = 200  # rows of each type that are scored together
AFTERMATH = 3  # days; people tell of an event a little after it


class Query:
    """A search's words, dates and filters. Project 0 is all of them, and an empty filter none."""

    def __init__(
        self,
        text: str,
        project: int,
        *,
        kind: str = "",
        tag: str = "",
        file: str = "",
        since: str = "",
        as_of: str = "",
        without: str = "",  # the ids of projects to leave out, with commas
        without_sessions: str = "",  # and of sessions
        without_memories: str = "",  # their refs
        team: str = "",  # the refs of the team's notes that may be found
        keeps_to_dates: bool = False,  # or the dates in its text only favour what is from then
    ) -> None:
        self.text = encodable(text).strip()
        self.project, self.kind, self.tag, self.file = project, kind, tag, file
        self.since, self.as_of, self.without, self.team = since, as_of, without, team
        self.without_sessions, self.without_memories = without_sessions, without_memories
        self.periods, undated, self.spelled = dates.find(self.text)
        # A bare year may be any number, as in "a limit of 2048", and nothing is from the future.
        has_begun = any(first <= clock.now() for first, _ in self.periods)
        is_bare_year = self.spelled.strip(",.?").isdigit()
        self.keeps_to_dates = keeps_to_dates and has_begun and not is_bare_year
        # "What did we do on 2 March?" has no words, and asks for that day as a whole.
        self.is_only_a_date = bool(self.periods) and set(terms.all_words(undated)) <= _ACTIVITY
        self.words = [] if self.is_only_a_date else terms.query_words(f"{undated} {self.spelled}")
        later = AFTERMATH if self.spelled else 0
        self.aftermaths = [(first, clock.shift(end, days=later)) for first, end in self.periods]
        self.pool_size = POOL
        self.closeness: dict[int, float] = {}  # in meaning, by row; see vectors.py
        self.nearest: list[int] = []
        self.proposed: dict[int, float] = {}  # Mem0's scores, by row
        self.first, self.last = projects.id_range(project)
        self.meets_latin_stems = False  # so that a word in ASCII need not be English; see rarity.py

    def match(self, *words: str) -> str:
        """What FTS5 is asked for the rows that hold any of the words."""
        return " OR ".join(terms.phrase(word, self.meets_latin_stems) for word in words)


class Candidate:
    """An episode, or a version of a memory, with the terms of its score."""

    id: int  # in the index, where the rows of versions come before all episodes
    ref: str
    kind: str
    time: str
    bm25: float
    action, actor, session_id, words = "", "", -1, 0  # of an episode
    state, importance, pinned, uses = "", 0.0, 0, 0  # of a memory

    def __init__(self, row: Row) -> None:
        vars(self).update(zip(row.keys(), row, strict=True))
        self.is_memory = self.id < FIRST_EPISODE
        self.is_outdated = False
        self.terms: dict[str, float] = {}

    @property
    def score(self) -> float:
        return sum(self.terms.values())
