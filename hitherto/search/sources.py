"""The hits that may be quoted as an answer: those that conclude something, and still stand.

They are memories, commit messages, the replies that end a turn, and what the user stated.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hitherto.english import grammar, passages, questions
from hitherto.model import Episode
from hitherto.search import candidates
from hitherto.search.query import Candidate
from hitherto.store import Store, episodes, reverts
from hitherto.store.db import IN_LIST

READ = 20_000  # characters of a record
PARAGRAPH = 600  # characters; a longer one is divided
REQUEST = 300  # characters of a request that tell what its reply is about
TYPED = 900  # characters; a longer prompt is mostly a paste

# Fences, rules, and trailers such as "Reviewed-On: 12".
_NO_TEXT = re.compile(r"(?m)^[ \t]*+(?:```.*+|[-|: ]{3,}+|[A-Z]\w*+(?:-\w++)++: \w++)(?:\n|\Z)")
_PARAGRAPH_END = re.compile(r"\n[ \t]*+\n")
_ITEM = re.compile(r"\n(?=[-*•|] |\d{1,2}[.)] )")


@dataclass(frozen=True)
class Source:
    hit: Candidate  # for a commit, perhaps the call that made it
    ref: str
    kind: str  # "memory", "commit", "reply" or "prompt"
    time: str
    title: str  # what all of it is about: a commit's subject, or the request behind a reply
    paragraphs: list[str]


def among(db: Store, ranked: list[Candidate]) -> Iterator[Source]:
    seen = set()
    for hit in ranked:
        for source in _of_hit(db, hit) if hit.score > 0 and not hit.is_outdated else ():
            if source.paragraphs and source.ref not in seen:
                seen.add(source.ref)
                yield source


def _of_hit(db: Store, hit: Candidate) -> list[Source]:
    if hit.is_memory:
        stated = _paragraphs(candidates.text_of(db, hit.id))
        return [Source(hit, hit.ref, "memory", hit.time, "", stated)]
    if not (episode := episodes.by_ref(db, hit.ref)):
        return []
    if episode.kind in ("commit", "call"):
        return [
            Source(hit, c.ref, "commit", c.time, c.text.partition("\n")[0], _paragraphs(c.text))
            for c in ([episode] if episode.kind == "commit" else _made_by(db, episode))
        ]
    if episode.undone or episode.actor == "subagent" or not _concludes(db, episode):
        return []
    said = [text for text in _paragraphs(episode.text) if not questions.is_guess(text)]
    return [Source(hit, hit.ref, episode.kind, hit.time, _request(db, episode), said)]


def _made_by(db: Store, call: Episode) -> list[Episode]:
    """The messages of a call's commits, which the index finds only as that call."""
    sql = f"""
        SELECT ref FROM commits JOIN episodes e ON e.id = episode_id
        WHERE subject {IN_LIST} AND kind = 'commit' AND project_id = ? AND NOT retired
            AND abs(julianday(time) - julianday(?)) < 1
    """
    subjects = [subject for _, subject in call.detail.commits]
    refs = db.column(sql, subjects, call.project_id, call.time) if subjects else []
    standing = sorted(set(refs) - reverts.among(db, refs))
    return [commit for ref in standing if (commit := episodes.by_ref(db, ref))]


def _concludes(db: Store, turn: Episode) -> bool:
    """A reply does not if the model went on working, or if the user contradicted it."""
    if turn.kind != "reply":
        return turn.kind == "prompt" and len(turn.text) <= TYPED
    sql = """
        SELECT kind, text FROM episodes WHERE session_id = ? AND id > ? AND actor != 'subagent'
            AND kind IN ('call', 'prompt') ORDER BY id LIMIT 1
    """
    kind, text = db.run(sql, turn.session_id, turn.id).fetchone() or ("", "")
    return kind != "call" and not questions.objects(text)


def _request(db: Store, turn: Episode) -> str:
    sql = f"""
        SELECT substr(text, 1, {REQUEST}) FROM episodes WHERE session_id = ? AND id < ?
            AND is_turn AND kind != 'reply' ORDER BY id DESC LIMIT 1
    """
    return db.text(sql, turn.session_id, turn.id) if turn.kind == "reply" else ""


def _paragraphs(text: str) -> list[str]:
    """Each on one line and without its questions. Code and tables stay: they hold the values."""
    plain = _NO_TEXT.sub("", passages.unmarked(text[:READ].replace("\r\n", "\n")))
    found = []
    for paragraph in _PARAGRAPH_END.split(plain):
        for part in _ITEM.split(paragraph) if len(paragraph) > PARAGRAPH else [paragraph]:
            sentences = grammar.sentences(" ".join(part.lstrip("# ").split()))
            stated = [sentence for sentence in sentences if not sentence.endswith(("?", "？"))]
            found += stated if len(part) > PARAGRAPH else [" ".join(stated)]
    return list(filter(None, found))
