"""Single values, in the table `meta`. Some keys have a value for each of several things."""

from hitherto.store.db import Store
from hitherto.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # The copy of the settings that hooks read, and the stamp of the file that it is from.
    _Settings = Literal["config", "exclude", "no_greeting", "no_hints", "vault"]
    # Work that is due or was cut short. `has_traces` is of something erased, in the file's free
    # space, the backups or the logs. `revealed` is for each session whose memories have yet to lose
    # its newest secrets.
    _Due = Literal[
        "stale", "importing", "repairing", "upgrading", "safekeeping_due", "has_traces", "revealed"
    ]
    # From when on each folder of transcripts is read, and the other sources; what they last held.
    _Sources = Literal["captured", "follow", "sources_since", "stamp", "notes", "team"]
    # `doubted` is for each cited episode that a new reading changed or dropped. `pruned` is the
    # time before which episodes have expired, whatever the settings say now. `dropped` is for each
    # episode that a new reading dropped, which an earlier export must not bring back.
    _Rereading = Literal["rereading", "doubted", "pruned", "dropped"]
    _Agents = Literal[
        "scheduled_since", "agents_due", "ran", "seen", "tallies", "model_usage", "heard"
    ]
    _Semantic = Literal["model", "model_name", "semantic_problem", "semantic_tried"]
    _Mirrors = Literal["vault_cursor", "synced", "error", "mem0_target", "mem0_resting"]
    # `consent` is whether extracts may leave. For the last two, see mirrors/sync/pacing.py.
    _Sync = Literal["machine", "consent", "in_step", "git_resting"]
    # For each project: what git said of its work, and the repository's stamp at that time.
    _Git = Literal["fates", "git_stamp"]
    _Formats = Literal["lost", "last_memory_of_format_1", "claimed"]
    # The user's merges and splits; for each project, which pages of its memories are up to date.
    _Projects = Literal["placings", "indexed"]
    Key = (
        _Settings
        | _Due
        | _Sources
        | _Rereading
        | _Agents
        | _Semantic
        | _Mirrors
        | _Sync
        | _Git
        | _Formats
        | _Projects
    )


def get(db: Store, key: "Key", of: str = "") -> str:
    return db.text("SELECT value FROM meta WHERE key = ?", _name(key, of))


def put(db: Store, key: "Key", value: str, of: str = "") -> None:
    if get(db, key, of) != value:
        db.insert("meta", "REPLACE", key=_name(key, of), value=value)


def setdefault(db: Store, key: "Key", value: str, of: str = "") -> None:
    put(db, key, get(db, key, of) or value, of)


def every(db: Store, key: "Key") -> dict[str, str]:
    """The key's values, by what each is of."""
    sql = "SELECT substr(key, ?), value FROM meta WHERE key GLOB ?"
    return dict(db.run(sql, len(key) + 2, f"{key}:*").fetchall())


def drop_every(db: Store, key: "Key") -> None:
    db.run("DELETE FROM meta WHERE key GLOB ?", f"{key}:*")


def has_current_settings(db: Store) -> bool:
    return get(db, "config") == paths.config_stamp()


def _name(key: str, of: str) -> str:
    return f"{key}:{of}" if of else key
