import sys

import click

from hitherto import status
from hitherto.cli import common

COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command("status")
@common.json_option
def command(as_json: bool) -> None:
    """Check the installation. Exits 0 if healthy, 1 if broken, 3 on warnings.

    Example: hitherto status --json
    """
    checks = status.check_all()
    if as_json:
        common.print_json({"checks": checks})
    else:
        for check in checks:
            state = (f"{check.state:<5}", COLOURS[check.state])
            common.say(state, (f"{check.name:<13}", "bold"), check.detail)
    states = {check.state for check in checks}
    sys.exit(1 if "fail" in states else 3 if "warn" in states else 0)
