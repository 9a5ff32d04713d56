from typing import Any

import click

from hitherto import clock
from hitherto.api import recalling
from hitherto.cli import common


@click.command("recall", context_settings={"ignore_unknown_options": True})
@click.argument("query", default="")
@common.page_options
@click.option("--kind", help="A kind of memory or of episode, or just `memory` or `episode`.")
@click.option("--tag", help="Only memories with this tag.")
@click.option("--file", metavar="PATH", help="Only what touched or names this file.")
@click.option("--since", metavar="DATE", help="Only from this time on.")
@click.option("--as-of", metavar="DATE", help="What held, and had happened, by then.")
@click.option("--all-projects", is_flag=True, help="Search every project.")
@common.project_option
@common.json_option
def command(as_json: bool, **options: Any) -> None:
    """Search memories and past work. Any text is a valid query.

    Example: hitherto recall "why did we drop redis"
    """
    hits = recalling.recall(**options)
    if as_json:
        common.print_json({"hits": hits, "next_cursor": hits.next_cursor})
        return
    for hit in hits:
        kind = f"{hit.kind} memory" if hit.type == "memory" else hit.kind
        common.entry(hit.ref, [clock.minute(hit.time), kind, hit.state])
        common.say(f"  {hit.text}")
    common.end_page(hits.next_cursor, is_empty=not hits)
