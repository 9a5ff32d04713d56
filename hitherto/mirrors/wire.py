"""The lines of exports and sync files. Once released, a field keeps its name and its meaning."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from hitherto import clock
from hitherto.errors import HithertoError
from hitherto.memories.replicas import replica as replicas
from hitherto.memories.replicas.replica import Replica
from hitherto.model import REF, Action, Detail, EpisodeKind, Outcome
from hitherto.redact import redact, redact_all
from hitherto.store import Store, origins
from hitherto.store.origins import Identity
from hitherto.views.digest import Digest
from hitherto.views.extracts import Extract

FORMAT = 2
# A sync file has only gained fields that format 1 ignores, so machines of both share a remote.
SYNC_FORMAT = 1

Time = Annotated[str, AfterValidator(clock.parse)]
Text = Annotated[str, AfterValidator(redact)]
Label = Annotated[str, Field(max_length=1000), AfterValidator(redact)]
Shape = Annotated[str, Field(pattern=r"^\S( [1-9]\d{0,4})+$")]  # see store/hidden_values.py
Count = Annotated[int, Field(ge=0, lt=1 << 31)]


@dataclass(frozen=True)
class Header:
    format: int
    type: Literal["hitherto"] = "hitherto"


@dataclass(frozen=True)
class End:
    """The last line of an export."""

    lines: int  # before this one
    type: Literal["end"] = "end"


@dataclass(frozen=True)
class MemoryLine:
    project: Identity | None
    memory: Annotated[Replica, AfterValidator(replicas.cleaned)]
    history: tuple[Label, ...] = ()  # in sync files only; see sync/memories.py
    adjustment: Annotated[float, Field(ge=-1, le=1)] = 0  # these five in exports only
    uses: Count = 0
    front_matter: dict[str, Any] = field(default_factory=dict)
    place: Label = ""  # where an imported one was exported; see replicas/copies.py
    fed: Label = ""  # and what its file fed there instead, if anything
    type: Literal["memory"] = "memory"


@dataclass(frozen=True)
class SessionLine:
    """In an export, its episodes follow it."""

    project: Identity
    name: Label
    client: Label
    folder: Text
    machine: Label
    scripted: bool
    title: Text
    custom_title: Text
    pull_request: Text
    interrupted: Label
    summary: Text | None
    type: Literal["session"] = "session"


@dataclass(frozen=True)
class EpisodeLine:
    ref: Annotated[str, Field(pattern="^e[0-9a-f]{12}$")]
    record_id: str
    time: Time
    kind: EpisodeKind
    actor: str
    text: str
    via: Label = ""
    path: Text = ""
    outcome: Outcome = ""
    output: str = ""
    branch: str = ""
    retired: bool = False
    action: Action | None = None  # these two since format 2
    detail: Detail | None = None
    type: Literal["episode"] = "episode"


@dataclass(frozen=True)
class EventLine:
    project: Identity | None
    time: Time
    event: Label
    author: Label
    ref: Label
    text: Text
    type: Literal["event"] = "event"


@dataclass(frozen=True)
class TombstoneLine:
    hash: Label
    words: Count | None
    bucket: Count | None
    time: Time | None
    scope: Label = ""
    shape: Shape | None = None
    mark: Label | None = None
    type: Literal["tombstone"] = "tombstone"


@dataclass(frozen=True)
class MuteLine:
    ref: Annotated[str, Field(pattern="^[me][0-9a-f]{12}$")]
    type: Literal["mute"] = "mute"


@dataclass(frozen=True)
class SummaryLine:
    """A session in a sync file. With no digest, it has been forgotten."""

    project: Identity
    name: Label
    client: Label
    machine: Annotated[str, Field(pattern=r"^[\w-]{1,60}$")]
    branch: Label
    ended: Time
    substance: Count
    digest: Digest | None
    type: Literal["summary"] = "summary"


@dataclass(frozen=True)
class PurgeLine:
    ref: Annotated[str, Field(pattern="^m[0-9a-f]{12}$")]
    time: Time | None = None  # of the purge; what is stated after it is new
    type: Literal["purge"] = "purge"


@dataclass(frozen=True)
class SessionPurgeLine:
    """It is kept with the erasures, which format 1 does not read."""

    client: Label
    name: Label
    type: Literal["session_purge"] = "session_purge"


@dataclass(frozen=True)
class ErasureLine:
    """A string that `forget --text` erased, by its tombstone."""

    project: Identity | None
    hash: Label
    shape: Shape
    time: Time
    type: Literal["erasure"] = "erasure"


@dataclass(frozen=True)
class MutingLine:
    """A mute in a sync file. It holds while its count is odd."""

    name: Annotated[str, Field(pattern="^(?:[me][0-9a-f]{12}|session:.+)$", max_length=2100)]
    count: Count
    type: Literal["muting"] = "muting"


def _checked(extract: Extract) -> Extract:
    if not (REF.fullmatch(extract.ref) and extract.ref.startswith("e")):
        raise HithertoError("An extract has no ref.")
    work = extract.work and replace(extract.work, ended=clock.parse(extract.work.ended))
    return replace(extract, time=clock.parse(extract.time), work=work)


@dataclass(frozen=True)
class ExtractsLine:
    """All of one session's, in a file of their own."""

    extracts: list[Annotated[Extract, AfterValidator(_checked)]]
    purged: list[Annotated[str, Field(pattern="^e[0-9a-f]{12}$")]] = field(default_factory=list)
    type: Literal["extracts"] = "extracts"


Line = (
    Header
    | End
    | MemoryLine
    | SessionLine
    | EpisodeLine
    | EventLine
    | TombstoneLine
    | MuteLine
    | SummaryLine
    | PurgeLine
    | SessionPurgeLine
    | ErasureLine
    | MutingLine
    | ExtractsLine
)


class NewerFormat(HithertoError):
    pass


class Locator:
    """Turns origins into this store's projects, each only once."""

    def __init__(self, db: Store, only: int | None = None) -> None:
        self.db, self.only = db, only
        self.located: dict[Identity, int] = {}

    def of(self, origin: Identity) -> int:
        if origin not in self.located:
            self.located[origin] = self.only or origins.locate(self.db, origin)
        return self.located[origin]

    def scope(self, origin: Identity | None) -> int | None:
        return self.of(origin) if origin else None

    def replica(self, line: MemoryLine) -> Replica:
        return replace(line.memory, project=self.scope(line.project))


def dump(line: Line) -> bytes:
    return _adapter().dump_json(line, exclude={"memory": {"project"}}) + b"\n"


def load(data: bytes) -> Line:
    try:
        line = _adapter().validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        if data.decode(errors="ignore").encode() != data:
            raise HithertoError("It is not UTF-8 text.") from None
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise HithertoError(f"{field and field + ': '}{redact(first['msg'])[:200]}.") from None
    if isinstance(line, Header) and line.format > FORMAT:
        raise NewerFormat(
            f"has format {line.format}, from a newer Hitherto; this one reads up to {FORMAT}. "
            "Upgrade it and try again."
        )
    return line


def reworded(line: ExtractsLine, edit: Callable[[str], str]) -> ExtractsLine:
    """The line with its words edited. Its refs, times and kinds stay as they are."""
    fields = asdict(line)
    for extract in fields["extracts"]:
        for part, names in ((extract, "asked settled cures"), (extract["work"], "commits files")):
            for name in names.split() if part else ():
                part[name] = redact_all(part[name], edit)
    return cast(ExtractsLine, _adapter().validate_python(fields))


@cache
def _adapter() -> TypeAdapter[Line]:
    return TypeAdapter(Annotated[Line, Field(discriminator="type")])
