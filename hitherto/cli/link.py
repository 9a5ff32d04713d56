from typing import Any

import click

from hitherto.api import link
from hitherto.cli import common


@click.command("link")
@click.argument("source")
@click.argument("relation")
@click.argument("target")
@click.option("--remove", is_flag=True, help="Remove the link, and undo what it did.")
@common.project_option
@common.json_option
def command(as_json: bool, **options: Any) -> None:
    """Link a memory to a ref, a key, file:PATH or name:NAME.

    RELATION is your own label, or one that has an effect: supersedes, contradicts, coexists, cites,
    about.

    Example: hitherto link billing-owner depends_on team-map
    """
    made = link.link(**options)
    if as_json:
        common.print_json(vars(made) | {"removed": options["remove"]})
    else:
        common.say("Unlinked: " if options["remove"] else "Linked: ", " ".join(vars(made).values()))
