from typing import Any

import click

from hitherto import clock
from hitherto.api import recall
from hitherto.cli import common
from hitherto.quoting import inert, name, quote
from hitherto.store.team import MARK
from hitherto.text import one_line


@click.command("recall", context_settings={"ignore_unknown_options": True})
@click.argument("query", default="")
@common.page_options
@click.option("--kind", help="A kind of memory or of episode, or just `memory` or `episode`.")
@click.option("--tag", help="Only memories with this tag.")
@click.option("--file", metavar="PATH", help="Only what touched or names this file.")
@click.option("--since", metavar="DATE", help="Only from this time on.")
@click.option("--as-of", metavar="DATE", help="What held, and had happened, by then.")
@click.option("--all-projects", is_flag=True, help="Search every project.")
@click.option("--explain", is_flag=True, help="Show each term of the score.")
@click.option("--answer", is_flag=True, help="Quote the answer, or say that there is none.")
@click.option("--context", default=0, metavar="N", help="Show N turns on each side of a hit.")
@common.project_option
@common.json_option
def command(as_json: bool, **options: Any) -> None:
    """Search memories and past work. Any text is a valid query.

    Example: hitherto recall "why did we drop redis"
    """
    hits = recall.recall(**options)
    if as_json:
        answer = {"answer": hits.answer} if options["answer"] else {}
        listed = {"sessions": hits.sessions} if hits.sessions else {}
        common.print_json({"hits": hits, "next_cursor": hits.next_cursor, **answer, **listed})
    elif not options["answer"]:
        for session in hits.sessions:
            common.show_session(session, options["all_projects"])
        for hit in hits:
            if hit.type == "memory" or not hits.sessions:  # else its session stands for it
                _show(hit, options["all_projects"], _session(hits, hit.session or ""))
        common.end_page(hits.next_cursor, not hits, can_widen=not options["all_projects"])
    elif hits.answer:
        common.say(
            inert(hits.answer.text), (f" [{hits.answer.ref}, {clock.day(hits.answer.time)}]", "dim")
        )
    else:
        common.say("Memory holds no answer to that.")


def _session(hits: recall.Hits, session: str) -> str:
    if session not in hits.titles:
        return ""
    return f"session {name(hits.short_ids[session])} {quote(one_line(hits.titles[session], 50))}"


def _show(hit: recall.Hit, with_project: bool, session: str) -> None:
    kind = f"{hit.kind} memory" if hit.type == "memory" else hit.kind
    facts = [clock.minute(hit.time), hit.project if with_project else "", kind, hit.state]
    common.entry(hit.ref, [*facts, f"from {MARK}" if hit.team else "", session])
    turns = [
        (turn.offset, (inert(f"  {turn.actor}: {turn.text}"), "dim")) for turn in hit.context or ()
    ]
    for _, line in sorted([*turns, (0, (f"  {inert(hit.text)}", ""))]):
        common.say(line)
    if hit.explain:
        terms = " ".join(f"{value:+.2f} {term}" for term, value in hit.explain.items())
        common.say((f"  score {hit.score:.2f} = {terms}", "dim"))
