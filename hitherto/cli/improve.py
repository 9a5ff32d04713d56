import click

from hitherto.api import overview
from hitherto.cli import common


@click.command("improve")
@click.argument("agent", default="all")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--project", metavar="DIR", help="Only this folder's project; by default all.")
@common.json_option
def command(agent: str, dry_run: bool, project: str | None, as_json: bool) -> None:
    """Run an overnight agent now: briefing, or all.

    Example: hitherto improve briefing --dry-run
    """
    changes = overview.improve(agent, dry_run=dry_run, project=project)
    if as_json:
        common.print_json({"changes": changes})
        return
    for change in changes:
        common.say((f"{change.agent}: ", "bold"), change.text)
    if not changes:
        common.say("Everything is up to date.")
