from pathlib import Path

import click

from hitherto.api import import_
from hitherto.cli import common
from hitherto.cli.common import say
from hitherto.importers.notes import memory_machine
from hitherto.system.paths import printable
from hitherto.text import count


@click.command("import")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--from", "source", metavar="SOURCE", help="The format; a wrong one lists them all.")
@click.option("--project", metavar="DIR", help="Put everything into this folder's project.")
@click.option("--dry-run", is_flag=True, help="Count what would be added, and store nothing.")
@common.yes_option
@common.json_option
def command(
    path: Path | None,
    source: str | None,
    project: str | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Import transcripts, an export, or another tool's memories, notes or rules.

    With no PATH it reads the clients' new transcripts, and offers what else is on this machine.

    Example: hitherto import ~/notes --from markdown
    """
    found = [] if path or source else import_.other_tools()
    if found and not as_json:
        show(found)
    can_ask = not as_json and common.has_terminal()
    is_wanted = yes or dry_run or (found and can_ask and common.agrees("Import these too?"))
    imported = import_.import_history(
        path,
        source=source,
        project=project,
        dry_run=dry_run,
        others=tuple(one.source for one in found if is_wanted),
        progress=common.with_progress,
    )
    if as_json:
        _warn_of_other_tools()
        common.print_json(vars(imported) | ({"found": found} if found else {}))
        return
    report(imported, dry_run)
    if found and not is_wanted:
        say(("To import from the other tools, add --yes, or --from SOURCE for one.", "dim"))


def show(found: list[import_.Discovered]) -> None:
    say(("Other tools have left:", "bold"))
    for one in found:
        more = f" and {count(len(one.files) - 1, 'more file')}" if one.files[1:] else ""
        where = (f"  {printable(one.files[0])}{more}", "dim")
        say(f"  {one.source:<16}", f"{count(one.items, 'item'):>12}", where)


def _warn_of_other_tools() -> None:
    for warning in memory_machine.still_running():
        common.warn(warning)


def report(imported: import_.Imported, dry_run: bool) -> None:
    common.warn_of_skipped(imported.problems)
    _warn_of_other_tools()
    skipped = f"; skipped {imported.skipped:,} known, kept out or unreadable"
    added = f"{'Would add' if dry_run else 'Added'} {count(imported.added, 'record')}"
    say(f"{added}{skipped if imported.skipped else ''}.")
