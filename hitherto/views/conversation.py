"""A session's episodes as they count: for telling of its work, and for learning from it."""

from hitherto.model import Episode
from hitherto.store import Store, episodes, openings

OPENING = 100  # characters; people begin shorter lines alike by themselves
OTHERS = 2  # sessions that must share one


def of_session(db: Store, session_id: int) -> list[Episode]:
    """Without what was forgotten or rewound, and without the openings that a program added."""
    return [_less_opening(db, e) for e in _standing(episodes.of_session(db, session_id))]


def _standing(said: list[Episode]) -> list[Episode]:
    """A subagent's work goes with the turn that it ran in. No rewind takes a commit back."""
    kept, is_undone = [], False
    for episode in said:
        is_undone = episode.undone or (is_undone and episode.actor == "subagent")
        if not is_undone or episode.detail.commits or episode.detail.pull_requests:
            kept.append(episode)
    return kept


def _less_opening(db: Store, prompt: Episode) -> Episode:
    """Lines that open different prompts in several sessions were not typed for this one.

    If the prompt is known to come through another program, one more prompt is proof enough.
    """
    if prompt.kind != "prompt" or prompt.via not in ("", "app") or "\n" not in prompt.text:
        return prompt
    is_wrapped = prompt.via == "app"
    shared: dict[object, int] = {}
    for session, text in openings.alike(db, prompt):
        length = _shared_lines(prompt.text, text)
        if length and (is_wrapped or (length >= OPENING and session != prompt.session_id)):
            shared[text if is_wrapped else session] = length
    longest = sorted(shared.values(), reverse=True)[:OTHERS]
    if len(longest) < (1 if is_wrapped else OTHERS):
        return prompt
    return prompt._replace(text=prompt.text[longest[-1] :].strip())


def _shared_lines(text: str, other: str) -> int:
    """The length of the lines that both begin with, if each then goes on in its own way."""
    length = 0
    for line, theirs in zip(text.split("\n"), other.split("\n"), strict=False):
        if line != theirs:
            return length
        length += len(line) + 1
    return 0
