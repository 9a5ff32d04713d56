from typing import Any

import click

from hitherto import templates
from hitherto.api import forget
from hitherto.cli import common


@click.command("forget")
@click.argument("ref", required=False)
@click.option("--session", metavar="ID", help="Forget a whole session.")
@click.option("--tag", help="Forget all of the project's memories with this tag.")
@click.option("--text", metavar="STRING", help="Erase this string everywhere; needs --purge.")
@click.option("--apply", is_flag=True, help="Retire it. Without this, only show what would go.")
@click.option("--purge", is_flag=True, help="Erase it for good, with all that holds its text.")
@click.option("--undo", is_flag=True, help="Bring back what was retired.")
@common.project_option
@common.json_option
def command(as_json: bool, **options: Any) -> None:
    """Forget a memory, an episode or a session, or erase one string.

    Example: hitherto forget m1a2b3c4d5e6f --apply
    """
    forgotten = forget.forget(**options)
    if as_json:
        common.print_json(forgotten)
        return
    common.say(templates.render("forgotten", **vars(forgotten)).rstrip())
    if not forgotten.applied:
        needed = "--apply --purge" if forgotten.action == "erase" else "--apply"
        common.say((f"Nothing has changed. Add {needed} to do it.", "dim"))
    elif forgotten.action == "retire":
        common.say(("--undo in place of --apply brings it back.", "dim"))
