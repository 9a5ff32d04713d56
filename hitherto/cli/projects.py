import click

from hitherto import clock
from hitherto.api import projects
from hitherto.cli import common
from hitherto.errors import HithertoError
from hitherto.quoting import name
from hitherto.system import paths
from hitherto.text import count


@click.command("projects")
@click.option("--merge", metavar="A", help="Move all of this project, by its name or folder.")
@click.option("--into", metavar="B", help="The project that --merge moves it into.")
@click.option("--split", metavar="FOLDER", help="Make this clone or worktree a project of its own.")
@common.project_option
@common.json_option
def command(
    merge: str | None, into: str | None, split: str | None, project: str | None, as_json: bool
) -> None:
    """List the projects, or merge or split them. Both act at once, after a backup.

    Example: hitherto projects --merge shop-old --into shop
    """
    done = None
    if merge is not None and into is not None and split is None:
        done = projects.merge(merge, into, project)
    elif merge is not None or into is not None:
        raise HithertoError("Give --merge A with --into B, or --split FOLDER alone.")
    elif split is not None:
        done = projects.split(split, project)
    listed = projects.list_projects()
    if as_json:
        common.print_json({"projects": listed, "backup": done and done.backup})
    elif done:
        common.say("Split off:" if split else "Merged into:")
        _show(done.project)
        common.say((f"The store as it was is in {paths.printable(done.backup)}.", "dim"))
    else:
        for one in listed:
            _show(one)
        common.end_page(None, is_empty=not listed)


def _show(one: projects.Summary) -> None:
    last = f"last {clock.day(one.last_active)}" if one.last_active else ""
    counts = [count(one.sessions, "session"), count(one.memories, "memory")]
    common.entry(name(one.name), [*counts, last])
    common.say("  ", paths.printable(one.folder) or "no folder here", (f"  {one.remote}", "dim"))
