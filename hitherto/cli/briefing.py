from typing import Any

import click

from hitherto.api import briefing
from hitherto.cli import common
from hitherto.errors import HithertoError

NO_GREETING = "There is no greeting: no work is recorded here, or it is paused or excluded."
NO_REPORT = "No work is recorded in that period, or the project is paused or excluded."


@click.command("briefing")
@click.option("--for", "task", default="", metavar="TASK", help="Add what bears on this task.")
@common.period_options
@common.project_option
@common.json_option
def command(task: str, project: str | None, as_json: bool, **period: Any) -> None:
    """Show the greeting that the next session will get or, with --since, a period's report.

    Example: hitherto briefing --for "cache the station list"
    """
    is_report = any(period.values())
    if is_report and task:
        raise HithertoError("A period's report is for no one task. Leave out --for, or the period.")
    text = briefing.report(project, **period) if is_report else briefing.briefing(project, task)
    if as_json:
        common.print_json({"text": text})
    else:
        common.say(text or (NO_REPORT if is_report else NO_GREETING))
