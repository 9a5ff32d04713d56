import click

from hitherto.api import pause
from hitherto.cli import common


@click.command("resume")
@common.project_option
@common.json_option
def command(project: str | None, as_json: bool) -> None:
    """End a pause. Sessions that ran during it stay out; new ones are captured.

    Example: hitherto resume --project ~/code/tidepool
    """
    name = pause.set_paused(project, False)
    if as_json:
        common.print_json({"project": name, "paused": False})
    else:
        common.say(f"Resumed {name}. New sessions there are captured again.")
