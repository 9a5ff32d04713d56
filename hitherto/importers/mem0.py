"""What the user already has in the Mem0 that config.toml names."""

from collections.abc import Iterator

from hitherto import clock
from hitherto.capture.intake import Intake
from hitherto.errors import HithertoError
from hitherto.importers.admission import Admission
from hitherto.importers.item import Item, Skipped, kind_of
from hitherto.mirrors.mem0 import mirror
from hitherto.mirrors.mem0.backend import Copy, Unavailable
from hitherto.model import Progress, checksum
from hitherto.store import Store, memories, sent, tombstones
from hitherto.store.memories import Memory


def bring_in(intake: Intake, progress: Progress) -> None:
    db, settings = intake.db, intake.settings
    if not settings.mem0.backend:
        raise HithertoError("No Mem0 is set up. Run `hitherto install --with-mem0` first.")
    users = [settings.mem0.user_id]
    if settings.mem0.backend != "library":  # Memory Machine keeps its own under a longer name
        users.append(f"{settings.mem0.user_id}-claude-memory")
    listed = list({copy.id: copy for user in users for copy in _listed(intake, user)}.values())
    mirror.adopt_target(db, settings)
    theirs = [copy for copy in listed if not _is_ours(db, copy)]
    intake.skipped += len(listed) - len(theirs)
    admission = Admission(intake, "mem0")
    admission.take(_items(theirs, with_projects=not intake.project), progress)
    for copy in theirs:
        if memory := memories.by_ref(db, admission.refs.get(copy.id, "")):
            _adopt(db, memory, copy)


def _listed(intake: Intake, user: str) -> list[Copy]:
    settings = intake.settings._replace(mem0=intake.settings.mem0._replace(user_id=user))
    try:
        with mirror.opened(intake.db, settings) as backend:
            listed = list(backend.listing())
    except Unavailable as error:
        raise HithertoError(f"Nothing was imported: {error}.") from None
    if backend.is_cut_off(listed):
        intake.problems.append(f"all beyond the first {len(listed):,}: the server lists no more")
    return listed


def _adopt(db: Store, memory: Memory, copy: Copy) -> None:
    """Note a copy as its memory's mirror, so that the memory is not sent back as a second one."""
    noted = sent.mirrored(db, item=memory.ref)
    is_revised = noted and noted[0].mem0_id == copy.id and memory.author == "mem0"
    if memory.state == "active" and (is_revised or not noted):
        mirror.note(db, memory.ref, memory.text, copy.id)


def _is_ours(db: Store, copy: Copy) -> bool:
    """Whether a copy is to be skipped as our own.

    A memory that another store of ours mirrored does come in, but not its sessions.
    """
    if noted := sent.mirrored(db, mem0_id=copy.id):
        return bool(copy.item) or noted[0].checksum == checksum(copy.text)  # Mem0 revises its own
    is_known = memories.by_ref(db, copy.item) or tombstones.has(db, copy.item)
    return bool(copy.item and (is_known or not copy.item.startswith("m")))


def _items(copies: list[Copy], with_projects: bool) -> Iterator[Item | Skipped]:
    for copy in copies:
        given, metadata = copy.fields, copy.metadata
        try:
            yield Item(
                copy.id,
                copy.text,
                copy.created,
                kind=kind_of(str(metadata.get("kind"))),
                project=str(metadata.get("project") or "") if copy.item and with_projects else "",
                state="superseded" if given.get("replaced_by") else "active",
                until=clock.parse(str(ends)) if (ends := given.get("expiration_date")) else "",
                successor=str(given.get("replaced_by") or ""),
                tags=tuple(map(str, given.get("categories") or ())),
            )
        except HithertoError as error:
            yield Skipped(f"mem0 {copy.id}: {error}")
