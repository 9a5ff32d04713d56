"""The options and the look that all commands share."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import cache
from typing import TYPE_CHECKING

import click

from hitherto.api.options import PAGE, PAGE_LIMIT
from hitherto.errors import HithertoError
from hitherto.installer.plan import Plan
from hitherto.model import T

if TYPE_CHECKING:
    from rich.console import Console

SHOWN_PROBLEMS = 10

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
project_option = click.option(
    "--project", metavar="DIR", help="The project's folder; by default the current one."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Ask nothing.")


def page_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--cursor", help="Go on from an earlier page.")(command)
    return click.option("--limit", default=PAGE, help=f"At most {PAGE_LIMIT}.")(command)


def period_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--all-projects", is_flag=True, help="Of every project.")(command)
    for name, text in (("--until", "Up to and with this day"), ("--since", "From this day on")):
        described = f"{text}: a date, or a span such as 7d."
        command = click.option(name, metavar="DATE", help=described)(command)
    return command


def serving_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--no-browser", is_flag=True, help="Only print the address.")(command)
    ports = click.IntRange(0, 65535)
    return click.option("--port", type=ports, default=0, help="By default a free one.")(command)


Styled = str | tuple[str, str]  # text, or text and its style


def say(*parts: Styled, stderr: bool = False) -> None:
    """Print a line. Nothing in it is read as markup."""
    from rich.text import Text

    _console(stderr).print(Text.assemble(*parts))


def entry(ref: str, facts: list[str]) -> None:
    """The heading of one item in a list. The usual state goes without saying."""
    say((ref, "cyan"), ("  " + ", ".join(f for f in facts if f not in ("", "active")), "dim"))


def show_session(session: object, with_project: bool) -> None:
    from hitherto import templates

    text = templates.macros("sessions").entry(session, with_project, with_resume=True)
    heading, _, rest = text.partition("\n")
    say((heading, "cyan"), "\n", rest.rstrip())


def end_page(cursor: str | None, is_empty: bool) -> None:
    if cursor:
        say((f"More with --cursor {cursor}", "dim"))
    elif is_empty:
        say("Nothing found.")


def warn(message: str) -> None:
    say(("Warning: ", "yellow"), message, stderr=True)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, default=asdict, indent=2))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def agrees(question: str) -> bool:
    import questionary

    return bool(questionary.confirm(question, default=False).ask(kbi_msg=""))


def confirm(question: str) -> None:
    if not has_terminal():
        raise HithertoError("There is no terminal to ask in, so nothing was changed. Add --yes.")
    if not agrees(question):
        raise HithertoError("Cancelled; nothing was changed.")


def with_progress(steps: Sequence[T], doing: str) -> Iterable[T]:
    if not _can_animate() or len(steps) < 2:
        return steps
    from rich.progress import track

    return track(steps, doing, console=_console(stderr=True), transient=True)


def working(doing: str) -> AbstractContextManager[object]:
    """Show a spinner during long work whose steps cannot be counted."""
    return _console(stderr=True).status(doing) if _can_animate() else nullcontext()


def warn_of_skipped(problems: list[str]) -> None:
    for problem in problems[:SHOWN_PROBLEMS]:
        warn(f"skipped {problem}")
    if len(problems) > SHOWN_PROBLEMS:
        warn(f"and {len(problems) - SHOWN_PROBLEMS} more; --json lists them all")


def _can_animate() -> bool:
    return sys.stderr.isatty() and not os.environ.get("NO_COLOR")


@cache
def _console(stderr: bool) -> "Console":
    from rich.console import Console  # a script that asks for --json never pays for this

    is_styled = (sys.stderr if stderr else sys.stdout).isatty() and not os.environ.get("NO_COLOR")
    return Console(stderr=stderr, soft_wrap=True, force_terminal=is_styled)


def carry_out(
    plan: Plan, question: str, then: list[str], *, yes: bool, dry_run: bool, as_json: bool
) -> dict[str, object]:
    """Show a plan, ask and apply it. Returns the report for --json.

    ``then`` describes work that the caller does afterwards.
    """
    steps = [step.description for step in plan.steps]
    if not as_json:
        _show(steps and steps + then, plan.warnings, dry_run)
    if steps and not dry_run:
        if not yes:
            confirm(question)
        plan.apply(with_progress)
    return {"steps": steps, "warnings": plan.warnings, "dry_run": dry_run}


def _show(steps: list[str], warnings: list[str], dry_run: bool) -> None:
    if steps:
        say(("Hitherto would:" if dry_run else "Hitherto will:", "bold"))
    elif dry_run:
        say("There is nothing to change.")
    for step in steps:
        say(("  - ", "dim"), step)
    for warning in warnings:
        warn(warning)
