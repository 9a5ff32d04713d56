import click

from hitherto import clock
from hitherto.api import reading
from hitherto.cli import common


@click.command("recall", context_settings={"ignore_unknown_options": True})
@click.argument("query")
@click.option("--limit", default=reading.PAGE, help="Hits on a page, at most 100.")
@click.option("--cursor", help="Go on from an earlier page.")
@click.option("--all-projects", is_flag=True, help="Search every project.")
@common.project_option
@common.json_option
def command(
    query: str,
    limit: int,
    cursor: str | None,
    all_projects: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Search past work. Any text is a valid query.

    Example: hitherto recall "why did we drop redis"
    """
    page = reading.recall(
        query, project=project, limit=limit, cursor=cursor, all_projects=all_projects
    )
    if as_json:
        common.print_json(page)
        return
    for hit in page.hits:
        common.say((hit.ref, "cyan"), (f"  {clock.minute(hit.time)}  {hit.kind}", "dim"))
        common.say(f"  {hit.text}")
    if page.next_cursor:
        common.say((f"More with --cursor {page.next_cursor}", "dim"))
    elif not page.hits:
        common.say("Nothing found.")
