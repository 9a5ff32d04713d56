"""Links between memories."""

import re

from hitherto.api import access
from hitherto.api.access import Folder
from hitherto.errors import HithertoError
from hitherto.memories import drafts
from hitherto.memories.write import write
from hitherto.store import links
from hitherto.writes import Link, Linking


def link(
    source: str, relation: str, target: str, *, remove: bool = False, project: Folder = None
) -> Link:
    relation = relation.strip().lower()
    if not re.fullmatch(r"\w[\w -]{0,39}", relation):
        raise HithertoError(f"{relation[:60]!r} is not a relation. Use a word, like depends_on.")
    with access.changing() as db:
        if target.startswith("file:"):
            target = drafts.label("target", target)
        elif target.startswith("name:"):
            target = drafts.label("target", target.lower())
        else:
            target = access.resolve(db, target, project)
        wanted = Link(
            access.resolve(db, source, project), drafts.label("relation", relation), target
        )
        if wanted.source == wanted.target:
            raise HithertoError("A memory cannot be linked to itself. Name two.")
        if remove and wanted not in links.touching(db, wanted.source):
            raise HithertoError(
                f"There is no such link. `read {wanted.source} --depth 1` shows its own."
            )
        write(db, Linking(wanted, access.caller().author, remove))
    return wanted
