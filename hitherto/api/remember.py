"""Writing memories, one or a batch at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from hitherto import clock
from hitherto.api import access, options
from hitherto.api.access import Caller, Folder
from hitherto.api.options import When
from hitherto.errors import HithertoError
from hitherto.memories import citations, drafts
from hitherto.memories.write import write
from hitherto.model import REF
from hitherto.redact import redact_all
from hitherto.store import Store, memories
from hitherto.store.hidden_values import HiddenValues
from hitherto.writes import Draft, Written

BATCH_LIMIT = 500
_TEXTS = (str, list, tuple)
# What an item of a batch may say, and in what form.
OPTIONS: dict[str, Any] = {
    "text": str,
    "kind": str,
    "key": str,
    "tag": _TEXTS,
    "scope": str,
    "importance": int | float,
    "pin": bool,
    "supersedes": _TEXTS,
    "expect_version": int,
    "valid_from": When,
    "ttl": str | int | float | timedelta,
    "author": str,
}


@dataclass(frozen=True)
class RefusedItem:
    error: str


def remember(
    text: str,
    *,
    kind: str | None = None,
    key: str | None = None,
    tag: str | Sequence[str] | None = None,
    scope: Literal["project", "global"] = "project",
    importance: float | None = None,
    pin: bool | None = None,
    supersedes: str | Sequence[str] | None = None,
    expect_version: int | None = None,
    valid_from: When = None,
    ttl: str | float | timedelta | None = None,
    author: str | None = None,
    project: Folder = None,
) -> Written:
    """Store a statement, and supersede what it plainly replaces.

    With a key that is in use, or a memory's ref as the key, it becomes that memory's next version.
    """
    item = {name: value for name, value in locals().items() if name in OPTIONS}
    return remember_one(item, project)


def remember_one(item: Mapping[str, Any], project: Folder, caller: Caller | None = None) -> Written:
    with access.changing() as db:
        return _write(db, item, project, caller or access.caller())


def remember_many(
    items: Sequence[object], project: Folder, caller: Caller | None = None
) -> list[Written | RefusedItem]:
    """Store a batch. A refused item does not stop the others."""
    if len(items) > BATCH_LIMIT:
        raise HithertoError(f"A batch holds at most {BATCH_LIMIT} items. Split this one.")
    results: list[Written | RefusedItem] = []
    with access.changing() as db:
        for item in items:
            try:
                results.append(_write(db, item, project, caller or access.caller()))
            except HithertoError as error:
                results.append(RefusedItem(str(error)))
    return results


def move(ref: str, project: int | None) -> Written:
    """Move a memory to a project or, with None, make it global."""
    with access.changing() as db, db.writing():
        memory = memories.require(db, ref)
        if not memory.is_current:
            raise HithertoError(f"{ref} is {memory.state}, and only what holds can be moved.")
        if (holder := memories.by_key(db, project, memory.key)) and holder.ref != ref:
            raise HithertoError(f"{holder.ref} has the same key there. Edit that one instead.")
        if project:
            access.policy_of(db).check_writer(access.checkout(db, project), None)
        return write(db, Draft(memory.text, project, access.caller().author, ref))


def _write(db: Store, item: object, project: Folder, caller: Caller) -> Written:
    given, session = _checked(item), caller.session
    place, policy = access.checkout(db, project), access.policy_of(db)
    policy.check_writer(place, session)
    if session:  # its secrets are known by now, though the text may not say what they are
        hide = HiddenValues.of(db, None, session).hide
        said = {name: given[name] for name in ("text", "key", "tag") if name in given}
        given |= redact_all(said, lambda text: hide(text, stated=clock.NEVER))
    with db.writing():
        key, ref, scope = given.get("key"), None, None
        if key and REF.fullmatch(key):
            scope = memories.require(db, key).project_id
            key, ref = None, key
            if scope and given.get("scope") == "global":
                raise HithertoError(f"{ref} is a project's. Move its note to make it global.")
        elif given.get("scope") != "global":
            scope = project if isinstance(project, int) else policy.register(place)
        valid_from = _valid_from(given.get("valid_from"))
        draft = Draft(
            text=given["text"],
            project=scope,
            author=given.get("author", caller.author),
            origin=caller.origin,
            ref=ref,
            key=key,
            kind=given.get("kind"),
            tags=_several(given["tag"]) if "tag" in given else None,
            importance=given.get("importance"),
            pinned=given.get("pin"),
            valid_from=valid_from,
            expires=_expiry(given["ttl"], valid_from) if "ttl" in given else None,
            supersedes=tuple(
                access.resolve(db, r, project) for r in _several(given.get("supersedes", ()))
            ),
            expect_version=given.get("expect_version"),
            cites=citations.for_session(db, session) if session else (),
            folder=place.folder if scope else "",
        )
        return write(db, draft)


def _checked(item: object) -> dict[str, Any]:
    if not isinstance(item, Mapping) or item.get("text") is None:
        raise HithertoError('There is no text. Give each item as {"text": "..."}.')
    given = {name: value for name, value in item.items() if value is not None}
    for name, value in given.items():
        if name not in OPTIONS:
            raise HithertoError(f"There is no option {name!r}. Use: {', '.join(OPTIONS)}.")
        if not isinstance(value, OPTIONS[name]):
            raise HithertoError(
                f"{name} cannot be a {type(value).__name__}. See `remember --help`."
            )
    if given.get("scope", "project") not in ("project", "global"):
        raise HithertoError(f"There is no scope {given['scope'][:40]!r}. Use project or global.")
    return given


def _valid_from(when: When) -> str | None:
    """When a statement begins to hold; None for now.

    Today's date means now, or the statement would lose to one from this morning.
    """
    start = options.start_of(when)
    return None if not start or start <= clock.now() < options.end_of(when) else start


def _several(value: str | Iterable[object]) -> tuple[str, ...]:
    """The values in a text or a list, split at commas."""
    values = [value] if isinstance(value, str) else value
    return tuple(part.strip() for one in values for part in str(one).split(",") if part.strip())


def _expiry(ttl: object, valid_from: str | None) -> str:
    """When a time to live ends, counting from now or from when the memory begins to hold."""
    start = max(valid_from or "", clock.now())
    seconds = ttl.total_seconds() if isinstance(ttl, timedelta) else ttl
    return "" if ttl == "never" else drafts.expiry(str(seconds).strip(), start)
