from typing import Any

import click

from hitherto.api import access, read
from hitherto.cli import common
from hitherto.quoting import without_host_tags


@click.command("read")
@click.argument("name", metavar="REF")
@click.option("--history", is_flag=True, help="Show every version.")
@click.option("--depth", default=0, metavar="N", help="Follow links both ways, up to 5 deep.")
@common.project_option
@common.json_option
def command(as_json: bool, **options: Any) -> None:
    """Show the whole of a memory or an episode by its ref or key, or of a session by its id.

    Example: hitherto read deploy-target --history --depth 1
    """
    found = read.read_any(**options)
    if as_json:
        common.print_json(found.flat())
    else:
        text = found.text
        common.say(without_host_tags(text) if access.caller().session else text)
