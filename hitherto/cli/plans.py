"""Showing a plan, asking, and applying it: what `install` and `uninstall` share."""

from hitherto.cli import common
from hitherto.cli.common import say
from hitherto.installer.plan import Plan


def carry_out(
    plan: Plan, question: str, then: list[str], *, yes: bool, dry_run: bool, as_json: bool
) -> dict[str, object]:
    """``then`` names work that the caller does afterwards. Returns the report for --json."""
    steps = [step.description for step in plan.steps]
    if not as_json:
        _show(steps and steps + then, plan.warnings, dry_run)
    if steps and not dry_run:
        if not yes:
            common.confirm(question)
        plan.apply(common.with_progress)
    return {"steps": steps, "warnings": plan.warnings, "dry_run": dry_run}


def _show(steps: list[str], warnings: list[str], dry_run: bool) -> None:
    if steps:
        say(("Hitherto would:" if dry_run else "Hitherto will:", "bold"))
    elif dry_run:
        say("There is nothing to change.")
    for step in steps:
        say(("  - ", "dim"), step)
    for warning in warnings:
        common.warn(warning)
