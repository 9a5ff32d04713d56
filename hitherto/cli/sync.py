import sys

import click

from hitherto.api import sync
from hitherto.cli import common
from hitherto.cli.common import say


@click.command("sync")
@click.argument("remote", required=False)
@common.json_option
def command(remote: str | None, as_json: bool) -> None:
    """Share memories through a git remote, and bring Mem0 up to date.

    Give REMOTE once on each machine. From then on it also runs every night.

    Example: hitherto sync git@github.com:you/memory.git
    """
    done = sync.sync(remote, common.with_progress)
    if as_json:
        common.print_json({"mirrors": done})
    else:
        report(done)
    if errors := [one.error for one in done if one.error]:
        sys.exit(f"Error: {' '.join(errors)}")


def report(done: list[sync.Synced]) -> None:
    for one in done:
        common.warn_of_skipped(one.problems)
        other = f"received {one.received:,}" if one.name == "git" else f"removed {one.removed:,}"
        say((f"{one.name:<5}", "bold"), f"sent {one.sent:,}, {other}", (f"  {one.target}", "dim"))
    if not done:
        say("No mirror is set up, so nothing left this machine. Give a git remote to begin.")
