"""The options and the look that all commands share."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from hitherto.api.options import PAGE, PAGE_LIMIT
from hitherto.errors import HithertoError
from hitherto.model import T

if TYPE_CHECKING:
    from rich.console import Console

    from hitherto.installer.plan import Plan

SHOWN_PROBLEMS = 10
_UNPRINTED = dict.fromkeys(b"\a\b\v\f\r")  # which would ring, or write over the line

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
    line = "".join(map(_styled if _is_styled(stderr) else _bare, parts))
    print(line, file=sys.stderr if stderr else sys.stdout, flush=True)


def _bare(part: Styled) -> str:
    return (part if isinstance(part, str) else part[0]).translate(_UNPRINTED).expandtabs()


def _styled(part: Styled) -> str:
    """A style is a colour, `bold`, `dim`, or several of these."""
    if isinstance(part, str) or not (words := part[1].split()):
        return _bare(part)
    weights: dict[str, Any] = {word: True for word in words if word in ("bold", "dim")}
    return click.style(_bare(part), next((w for w in words if w not in weights), None), **weights)


def _is_styled(stderr: bool) -> bool:
    return (sys.stderr if stderr else sys.stdout).isatty() and not os.environ.get("NO_COLOR")


def entry(ref: str, facts: list[str]) -> None:
    """The heading of one item in a list. The usual state goes without saying."""
    say((ref, "cyan"), ("  " + ", ".join(f for f in facts if f not in ("", "active")), "dim"))


def show_session(session: object, with_project: bool) -> None:
    from hitherto import templates

    text = templates.macros("sessions").entry(session, with_project, with_resume=True)
    heading, _, rest = text.partition("\n")
    say((heading, "cyan"), "\n", rest.rstrip())


def end_page(cursor: str | None, is_empty: bool, can_widen: bool = False) -> None:
    if cursor:
        say((f"More with --cursor {cursor}", "dim"))
    elif is_empty and can_widen:
        say("Nothing found in this folder's project. --all-projects looks in the others too.")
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
    if not _is_styled(stderr=True) or len(steps) < 2:
        return steps
    from rich.progress import track

    return track(steps, doing, console=_console(), transient=True)


def working(doing: str) -> AbstractContextManager[object]:
    """Show a spinner during long work whose steps cannot be counted."""
    return _console().status(doing) if _is_styled(stderr=True) else nullcontext()


def warn_of_skipped(problems: list[str]) -> None:
    for problem in problems[:SHOWN_PROBLEMS]:
        warn(f"skipped {problem}")
    if len(problems) > SHOWN_PROBLEMS:
        warn(f"and {len(problems) - SHOWN_PROBLEMS} more; --json lists them all")


@cache
def _console() -> "Console":
    from rich.console import Console  # slow to import, and only animations need it

    return Console(stderr=True, soft_wrap=True, force_terminal=True)


def carry_out(
    plan: "Plan", question: str, then: list[str], *, yes: bool, dry_run: bool, as_json: bool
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
