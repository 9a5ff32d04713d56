import click

from hitherto.api import pause
from hitherto.cli import common


@click.command("pause")
@common.project_option
@common.json_option
def command(project: str | None, as_json: bool) -> None:
    """Keep this project's sessions out of memory, for good, until you resume.

    Example: hitherto pause --project ~/code/tidepool
    """
    name = pause.set_paused(project, True)
    if as_json:
        common.print_json({"project": name, "paused": True})
    else:
        common.say(
            f"Paused {name}. Sessions there stay out of memory; `hitherto resume` ends that."
        )
