import sys
from itertools import groupby
from typing import Any

import click

from hitherto import log
from hitherto.agents.runner import Report
from hitherto.api import improve
from hitherto.cli import common
from hitherto.cli.common import say
from hitherto.text import count


@click.command("improve")
@click.argument("agent", default="all")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--undo", is_flag=True, help="Take back the latest run; again, the one before.")
@click.option("--project", metavar="DIR", help="Only this folder's project; by default all.")
@common.json_option
def command(as_json: bool, **options: Any) -> None:
    """Run the overnight agents now.

    AGENT is consolidate, patterns, causal, twin, briefing or all.

    Example: hitherto improve patterns --dry-run
    """
    with common.working("Running the agents"):
        report = improve.improve(**options)
    if as_json:
        common.print_json({"changes": report, "failures": report.failures, "busy": report.busy})
    else:
        _show(report, options["dry_run"], options["undo"])
    if report.failures:
        causes = " ".join(f"{f.agent} failed: {f.error.rstrip('.')}." for f in report.failures)
        sys.exit(f"Error: {causes} More is in {log.path()}.")


def _show(report: Report, dry_run: bool, undo: bool) -> None:
    for (agent, project), changes in groupby(report, lambda c: (c.agent, c.project)):
        say((agent, "bold"), (f"  {project}" if project else "", "dim"))
        for change in changes:
            ref = f"  {change.ref}" if change.ref else ""
            say((f"  {change.action:<9} ", "green"), " ".join(change.text.split()), (ref, "cyan"))
    if report.busy:
        say(f"Running already, so left alone: {', '.join(report.busy)}.")
    if not report and not (report.busy or report.failures):
        say("There is nothing to undo." if undo else "Everything is up to date.")
    elif dry_run:
        say((f"{count(len(report), 'change')} would be made. Nothing has changed.", "dim"))
    elif any(change.ref for change in report) and not undo:
        say(("`hitherto improve --undo` takes back the changes to memories.", "dim"))
