import click

from hitherto import clock
from hitherto.api import reading
from hitherto.cli import common


@click.command("read")
@click.argument("ref")
@common.project_option
@common.json_option
def command(ref: str, project: str | None, as_json: bool) -> None:
    """Show the whole of a record.

    Example: hitherto read e1a2b3c4d5e6f
    """
    record = reading.read(ref)
    if as_json:
        common.print_json(record)
    else:
        common.say((record.ref, "cyan"), (f"  {clock.minute(record.time)}  {record.kind}", "dim"))
        common.say(record.text)
