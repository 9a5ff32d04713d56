from dataclasses import asdict

import click

from hitherto.api import briefing
from hitherto.cli import common


@click.command("stats")
@common.json_option
def command(as_json: bool) -> None:
    """Count what the whole store holds.

    Example: hitherto stats --json
    """
    stats = briefing.stats()
    if as_json:
        common.print_json(stats)
        return
    for name, number in asdict(stats).items():
        common.say((f"{name:<9}", "bold"), f"{number:>9,}")
