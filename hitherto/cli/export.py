import sys
from pathlib import Path

import click

from hitherto.api import export
from hitherto.cli import common
from hitherto.text import count


@click.command("export")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--project", metavar="DIR", help="Only this folder's project; by default all.")
@click.option("--force", is_flag=True, help="Replace PATH if it exists.")
@common.json_option
def command(path: Path | None, project: str | None, force: bool, as_json: bool) -> None:
    """Write all memory as JSON Lines, which `import` restores.

    With no PATH it goes to a pipe, if there is one, and else among the backups.

    Example: hitherto export ~/memory.jsonl
    """
    path = None if str(path) == "-" else path
    if not (path or as_json or sys.stdout.isatty()):
        _warn_of_excluded(export.to_stream(sys.stdout.buffer, project))
        return
    with common.working("Exporting"):
        done = export.to_file(path, project, force)
    _warn_of_excluded(done)
    if as_json:
        common.print_json(done)
    else:
        held = f"{count(done.memories, 'memory')} and {count(done.episodes, 'episode')}"
        common.say(f"Exported {held} to {done.path}.")


def _warn_of_excluded(done: export.Exported) -> None:
    if done.excluded_projects:
        left = count(done.excluded_projects, "excluded project")
        common.warn(f"It leaves out {left}. --project DIR exports one.")
