"""A prompt: what bears on its task, or what it asks about the past. Else nothing."""

from hitherto import clock
from hitherto.english import intents
from hitherto.hooks import wording
from hitherto.hooks.deliver import Offering, mention_of
from hitherto.hooks.moments import Listener
from hitherto.quoting import name, quote
from hitherto.search.bearing import Match, Task
from hitherto.store import notable, recent, sessions
from hitherto.store.conclusions import Conclusion
from hitherto.store.injections import Offer
from hitherto.store.sessions import Session

EXCERPT = 380
NEW_TASK = 3  # telling words, with which a prompt ends the wait of what bore on the last one
QUESTION = 3000  # characters that are looked at

_SPEAKERS = {"user": "the user", "assistant": "the agent", "subagent": "a subagent"}


def offer(listener: Listener) -> Offering:
    event, told = listener.event, listener.told
    own = next(iter(sessions.find(listener.db, listener.project, name=event.session)), None)
    is_opening = not told.has_task and not (own and own.substance)
    trigger = "the opening prompt" if is_opening else "a later prompt"
    prompt = event.client.typed(event.prompt)
    is_command = prompt.startswith("/") and prompt.partition(" ")[0].count("/") == 1
    prompt = prompt.partition(" ")[2] if is_command else prompt
    if intents.is_follow_up(prompt):
        return Offering("prompt", trigger, [])
    if is_opening and event.session:
        told.note("task", clock.now())
    intent = intents.intent(prompt, is_opening)
    offers = [] if intent == "at hand" else _for_task(listener, prompt, own)
    if intent in ("looks back", "asks"):
        answers = _for_question(listener, prompt, intent, own)
        offers += [one for one in answers if all(one.ref != other.ref for other in offers)]
    return Offering("prompt", trigger, offers)


def _for_task(listener: Listener, prompt: str, own: Session | None) -> list[Offer]:
    task = Task(listener.db, listener.project, prompt)
    wanted = [match for match in task.matches if _is_news(match, listener, own)]
    if len(task.weights) >= NEW_TASK:
        listener.waiting.clear()
    for path, conclusion in task.told_on_reading(wanted).items():
        listener.waiting[path] = conclusion.id, conclusion.key
    return list(map(_offer_of, task.told_now(wanted)))


def _offer_of(match: Match) -> Offer:
    if isinstance(record := match.record, Conclusion):
        return Offer(record.ref, record.text, _reason(match.held), key=record.key)
    return Offer(record.ref, wording.of_memory(record), _reason(match.held))


def _is_news(match: Match, listener: Listener, own: Session | None) -> bool:
    """Whether the model lacks it. It knows what its own session settled, until a compaction."""
    if not isinstance(record := match.record, Conclusion):
        return record.ref not in listener.muted
    is_own = own and (
        record.session_id == own.id
        or (record.is_of_commit and recent.was_at_work(listener.db, own.id, record.time))
    )
    is_known = is_own and record.time > listener.told.compacted
    return not is_known and listener.muted.isdisjoint(record.refs.split())


def _for_question(listener: Listener, prompt: str, intent: str, own: Session | None) -> list[Offer]:
    from hitherto.search import candidates, excerpt, hints  # a task does not wait for these
    from hitherto.search.query import Query

    db, offers = listener.db, []
    query = Query(prompt[:QUESTION], listener.project, team=" ".join(listener.shared))
    chosen = hints.choose(db, query, intent, own.id if own else 0, listener.unwanted)
    for found, held in sorted(chosen, key=lambda pair: pair[0].time, reverse=True):
        if found.kind == "summary" and mention_of(found.ref) in listener.told.seen:
            continue  # it is another machine's session, just as the greeting told it
        if found.is_memory:
            line = wording.of_memory(notable.get(db, found.ref), longest=2 * EXCERPT)
        else:
            text = quote(excerpt.around(candidates.text_of(db, found.id), query.words, EXCERPT))
            source = _source(found.kind, found.actor)
            line = f"- {clock.day(found.time)}, {source}: {text} [{found.ref}]"
        offers.append(Offer(found.ref, line, _reason(held)))
    return offers


def _source(kind: str, actor: str) -> str:
    """Such as "the user" or "a commit by Ana"."""
    is_role = kind != "commit" and actor in _SPEAKERS
    speaker = _SPEAKERS[actor] if is_role else name(actor)
    return speaker if kind in ("prompt", "reply") else f"a {kind} by {speaker}"


def _reason(held: list[str]) -> str:
    return f"shares rare words: {', '.join(held)}" if held else "ranks beside a close match"
