import click

from hitherto.api import briefing
from hitherto.cli import common


@click.command("briefing")
@click.option("--for", "task", default="", metavar="TASK", help="Add what bears on this task.")
@common.project_option
@common.json_option
def command(task: str, project: str | None, as_json: bool) -> None:
    """Show the greeting that the next session will get.

    Example: hitherto briefing --for "cache the station list"
    """
    text = briefing.briefing(project, task)
    if as_json:
        common.print_json({"text": text})
    else:
        common.say(
            text or "There is no greeting: no work is recorded here, or it is paused or excluded."
        )
