import click

from hitherto import templates
from hitherto.api import why
from hitherto.cli import common


@click.command("why")
@click.argument("place", metavar="FILE[:LINE]")
@common.project_option
@common.json_option
def command(place: str, project: str | None, as_json: bool) -> None:
    """Show the commits, requests and decisions behind a line, or those that still stand in a file.

    Example: hitherto why src/cart.py:42
    """
    found = why.why(place, project)
    if as_json:
        common.print_json(found)
    else:
        common.say(templates.render("why", **vars(found)).rstrip())
