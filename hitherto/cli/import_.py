from pathlib import Path

import click

from hitherto.api import importing
from hitherto.cli import common
from hitherto.text import count


@click.command("import")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--from", "source", metavar="SOURCE", help="Read only this format: claude or plain.")
@click.option("--project", metavar="DIR", help="Put everything into this folder's project.")
@click.option("--dry-run", is_flag=True, help="Count what would be added, and store nothing.")
@common.json_option
def command(
    path: Path | None, source: str | None, project: str | None, dry_run: bool, as_json: bool
) -> None:
    """Import a file or folder of transcripts; by default, Claude Code's own.

    Example: hitherto import ~/old-laptop/transcripts --project ~/code/tidepool
    """
    imported = importing.import_history(
        path, source=source, project=project, dry_run=dry_run, progress=common.with_progress
    )
    if as_json:
        common.print_json(imported)
    else:
        report(imported, dry_run)


def report(imported: importing.Imported, dry_run: bool) -> None:
    common.warn_of_skipped(imported.problems)
    skipped = f"; skipped {imported.skipped:,} known, kept out or unreadable" * bool(
        imported.skipped
    )
    common.say(f"{'Would add' if dry_run else 'Added'} {count(imported.added, 'record')}{skipped}.")
