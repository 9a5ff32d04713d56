from typing import Any

import click

from hitherto import clock
from hitherto.api import access, sessions
from hitherto.cli import common
from hitherto.reports.entries import Entry
from hitherto.system import shell
from hitherto.text import one_line


@click.command("sessions")
@click.argument("query", default="")
@common.period_options
@click.option("--branch", metavar="NAME", help="Only those that worked on this branch.")
@click.option("--file", metavar="PATH", help="Only those that changed this file or folder.")
@click.option("--open", "only_open", is_flag=True, help="Only those that left something undone.")
@common.page_options
@common.project_option
@common.json_option
def command(as_json: bool, **options: Any) -> None:
    """List or search sessions, with the command that resumes each. In a terminal, pick one.

    Example: hitherto sessions "rate limit" --since 7d
    """
    listing = sessions.list_sessions(**options)
    if as_json:
        common.print_json(listing)
        return
    for entry in listing.sessions:
        common.show_session(entry, options["all_projects"])
    common.end_page(
        listing.next_cursor, not listing.sessions, can_widen=not options["all_projects"]
    )
    resumable = [entry for entry in listing.sessions if entry.resume]
    if resumable and common.has_terminal() and not access.caller().session:
        _pick(resumable)


def _pick(entries: list[Entry]) -> None:
    import questionary

    choices = [
        questionary.Choice(f"{e.short_id}  {clock.day(e.ended)}  {one_line(e.title, 54)}", e.resume)
        for e in entries
    ]
    question = questionary.select(
        "Resume a session?",
        [*choices, questionary.Choice("No", "")],
        instruction="(arrows and Enter; Ctrl-C leaves)",
        erase_when_done=True,
    )
    if chosen := question.ask(kbi_msg=""):
        shell.become(chosen)
