import click

from hitherto.api import stats
from hitherto.cli import common
from hitherto.text import count


@click.command("stats")
@common.json_option
def command(as_json: bool) -> None:
    """Count what the whole store holds, what sessions were told, and what they then used.

    Example: hitherto stats --json
    """
    found = stats.stats()
    if as_json:
        common.print_json(found)
        return
    for name in ("projects", "sessions", "episodes", "memories"):
        common.say((f"{name:<9}", "bold"), f"{getattr(found, name):>9,}")
    common.say("\nInjected:" if found.injected else "\nNothing has been injected yet.")
    for one in found.injected:
        size = f"{count(one.items, 'item')} to {count(one.sessions, 'session')}"
        used = f"{one.read:,} read" + (f", {one.run:,} run" if one.moment == "failure" else "")
        cost = count(one.characters, "character")
        common.say((f"{one.moment:<9}", "bold"), f"{size}, {cost}; then {used}")
