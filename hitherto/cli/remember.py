import io
import json
import sys
from itertools import islice
from typing import IO, Any

import click

from hitherto.api import remember
from hitherto.api.remember import RefusedItem
from hitherto.cli import common
from hitherto.errors import HithertoError
from hitherto.memories.drafts import TEXT_LIMIT
from hitherto.model import KINDS
from hitherto.writes import Written


@click.command("remember")
@click.argument("text", required=False)
@click.option("--kind", help=f"One of {', '.join(KINDS)}. The default is project.")
@click.option(
    "--key", help="A name for it. A key in use, or a ref, makes that memory's next version."
)
@click.option("--tag", multiple=True, help="A tag; may be repeated.")
@click.option("--global", "scope", flag_value="global", help="For all projects.")
@click.option("--importance", type=float, help="From 0 to 1; the default is 0.5.")
@click.option("--pin/--unpin", default=None, help="Always show it in the greeting.")
@click.option("--supersedes", metavar="REF", multiple=True, help="A memory that it replaces.")
@click.option(
    "--expect-version", type=int, metavar="N", help="Fail unless the key is at N; 0 is new."
)
@click.option("--valid-from", metavar="DATE", help="Since when it holds; the default is now.")
@click.option("--ttl", help="Expire it after a time such as 30m, 12h or 7d, or `never`.")
@click.option("--author", help="Who says so.")
@click.option("--batch", type=click.File(encoding="utf-8-sig"), help="JSON Lines of items, or -.")
@common.project_option
@common.json_option
def command(batch: IO[str] | None, project: str | None, as_json: bool, **given: Any) -> None:
    """Store a statement, and supersede what it plainly replaces. TEXT may be - for stdin.

    Example: hitherto remember "We use pnpm, not npm" --kind decision
    """
    item = {name: value for name, value in given.items() if value not in (None, ())}
    if bool(batch) == ("text" in item):
        raise HithertoError("Give either the text to remember or --batch.")
    if batch:
        _batch(batch, item, project, as_json)
        return
    if item["text"] == "-":
        item["text"] = _standard_input()
    written = remember.remember_one(item, project)
    if as_json:
        common.print_json(written)
    else:
        _tell(written)


def _standard_input() -> str:
    try:
        return io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig").read(TEXT_LIMIT + 1)
    except UnicodeDecodeError:
        raise HithertoError("The standard input is not UTF-8 text. Save it as UTF-8.") from None


def _batch(file: IO[str], defaults: dict[str, Any], project: str | None, as_json: bool) -> None:
    lines = islice(filter(str.strip, file), remember.BATCH_LIMIT + 1)
    try:
        items = [json.loads(line) for line in lines]
    except ValueError as error:
        raise HithertoError(
            f"{file.name} is not JSON Lines in UTF-8 ({error}). Correct it."
        ) from None
    items = [defaults | item if isinstance(item, dict) else item for item in items]
    results = remember.remember_many(items, project)
    if as_json:
        common.print_json({"results": results})
    else:
        for number, result in enumerate(results, 1):
            if isinstance(result, RefusedItem):
                common.warn(f"item {number} was refused: {result.error}")
            else:
                _tell(result)
    sys.exit(any(isinstance(result, RefusedItem) for result in results))


def _tell(written: Written) -> None:
    common.say(
        "Remembered ", (written.ref, "cyan"), f", version {written.version}, {written.state}."
    )
    for label, refs in (
        ("It supersedes", written.superseded),
        ("It is in dispute with", written.disputed),
        ("It is similar to", [ref for ref in written.similar if ref not in written.disputed]),
    ):
        if refs:
            common.say(f"  {label} {', '.join(refs)}.")
    if written.similar:
        common.say((f"  If it replaces one: hitherto link {written.ref} supersedes REF", "dim"))
