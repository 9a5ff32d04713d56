"""The team's notes with which a session or a subagent opens.

They differ by work tree, so they are no part of the stored greeting.
"""

from hitherto.store import Store, mutes, team
from hitherto.store.greetings import Greeting
from hitherto.store.injections import Offer
from hitherto.system.checkout import Checkout

CHARACTERS, LINE = 1100, 200
BANNER = "Hitherto: the team's notes are at hand"
UNREAD = "The team's latest notes are not stored yet, so none is told. The disk may be full."


def add_to(greeting: Greeting, db: Store, place: Checkout, project: int) -> None:
    """Add the notes to a greeting, and tell the user of a file that was skipped."""
    holding, seen = team.of(db, place.top), team.stamp(place, project)
    if holding.stamp != seen:
        greeting.is_fresh = False
        greeting.offers += offers(db, place, project)
    elif seen:
        greeting.offers += (shared := _offers(db, project, holding.refs))
        said = [greeting.banner or (BANNER if shared else "")]
        said += [f"Hitherto skipped {problem}" for problem in holding.problems[:2]]
        greeting.banner = "\n".join(filter(None, said))


def offers(db: Store, place: Checkout, project: int) -> list[Offer]:
    """The notes or, while a change to them could not be stored, a line that says so."""
    if team.has_news(db, place, project):
        return [Offer("", UNREAD, "something needs attention")]
    return _offers(db, project, team.of(db, place.top).refs)


def _offers(db: Store, project: int, refs: list[str]) -> list[Offer]:
    if not refs:
        return []
    from hitherto.hooks import wording  # most repositories have no notes, and do not wait for these
    from hitherto.store import notable
    from hitherto.text import count, first_line

    muted, room = mutes.in_all_forms(db), CHARACTERS
    notes = [note for note in notable.of_team(db, project, refs) if note.ref not in muted]
    chosen = []
    for note in notes:
        rule = note.text.partition("\nWhy:")[0]  # not its first line: people wrap sentences
        rule = rule.replace("\n", ": ", 1) if rule.startswith("#") else rule
        note.text = first_line(rule.replace("\n", " "), LINE)
        line = wording.of_memory(note)
        if (room := room - len(line)) < 0:
            break
        chosen.append(Offer(note.ref, line, "the team shares it"))
    if rest := len(notes) - len(chosen):
        chosen.append(Offer("", f"Recall has {count(rest, 'more note')} of the team's."))
    return chosen
