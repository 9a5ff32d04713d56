"""config.toml, the one file of settings. Every key is optional."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from hitherto import clock
from hitherto.errors import HithertoError
from hitherto.model import AGENTS
from hitherto.system import files, paths

# What the folder named by `embedding_model` holds.
MODEL_WEIGHTS, MODEL_TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"


def _is_full_path(value: object) -> bool:
    return _is_folder(value) and os.path.isabs(os.path.expanduser(str(value)))


def _is_folder(value: object) -> bool:
    """Whether it is a full path on this machine, or in a history from Windows."""
    is_full = isinstance(value, str) and (paths.is_full(value) or value.startswith("~"))
    return is_full and "*" not in str(value)


def _is_package(value: object) -> bool:
    return isinstance(value, str) and value[:1].isalnum() and value.isprintable()


class Expected(NamedTuple):
    """What a setting's value must be, beyond its type."""

    words: str
    test: Callable[[Any], bool] = lambda value: True


Switch = Annotated[bool, Expected("true or false")]
Phrase = Annotated[str, Expected("text in quotes")]
Number = Annotated[
    int,
    Expected("a whole number from 0 to 36500, without quotes", lambda value: 0 <= value <= 36_500),
]
FullPath = Annotated[str, Expected('a full path, like "~/notes/memory"', _is_full_path)]
_URL = Expected(
    'an address, like "http://localhost:11434/v1"', lambda v: v.startswith(("http://", "https://"))
)
_FOLDERS = Expected(
    'a list of full paths without wildcards, like ["~/clients"]', lambda v: all(map(_is_folder, v))
)
_PACKAGES = Expected(
    'a list of packages as pip names them, like ["psycopg[binary,pool]"]',
    lambda v: all(map(_is_package, v)),
)


def _one_of(*names: str) -> Expected:
    return Expected(f"one of {', '.join(names)}", ("", *names).__contains__)


class Model(NamedTuple):
    """The optional language model. With no provider, none is ever called."""

    provider: Annotated[str, _one_of("claude", "anthropic", "openai")] = ""
    name: Phrase = ""
    url: Annotated[str, _URL] = ""
    key_file: FullPath = ""
    command: Phrase = "claude"
    profile: FullPath = ""  # the command's own folder, which cron would not pass on
    max_calls: Number = 10


class Mem0(NamedTuple):
    """The optional mirror. With no backend, nothing is mirrored."""

    backend: Annotated[str, _one_of("hosted", "server", "library")] = ""
    url: Annotated[str, _URL] = ""
    user_id: Annotated[str, Expected("a name", lambda value: bool(value.strip()))] = "hitherto"
    tool_calls: Switch = False
    library: Annotated[dict[str, Any], Expected("a table: [mem0.library]")] = {}
    packages: Annotated[list[str], _PACKAGES] = []  # for that library

    @property
    def key_file(self) -> Path:
        return Path(paths.home("mem0.key"))


class Agents(NamedTuple):
    consolidate: Switch = True
    patterns: Switch = True
    causal: Switch = True
    twin: Switch = True
    briefing: Switch = True


class Config(NamedTuple):
    greeting: Switch = True
    hints: Switch = True
    semantic: Switch = True  # if its extra is installed
    embedding_model: FullPath = ""  # by default the model comes from Hugging Face
    exclude: Annotated[list[str], _FOLDERS] = []
    memory_dir: FullPath = ""
    retention_days: Number = 0  # 0 keeps episodes for ever
    agents: Agents = Agents()
    model: Model = Model()
    mem0: Mem0 = Mem0()
    sync_remote: Phrase = ""
    stamp: str = ""  # of the file that these were read from

    @property
    def excluded_folders(self) -> list[str]:
        return [paths.real(os.path.expanduser(folder)) for folder in self.exclude]

    @property
    def vault(self) -> Path:
        return Path(self.memory_dir or paths.home("memory")).expanduser()

    @property
    def kept_since(self) -> str:
        return clock.shift(clock.now(), days=-self.retention_days) if self.retention_days else ""

    @property
    def enabled_agents(self) -> list[str]:
        return [name for name in AGENTS if getattr(self.agents, name)]


def load() -> Config:
    """Read the settings. A mistake is an error: an ignored `exclude` would store too much."""
    stamp = paths.config_stamp()  # first, so that an edit made meanwhile is seen as a later one
    if not (data := files.read(Path(paths.config()))):
        return Config(stamp=stamp)
    import tomllib

    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise _mistake(f"is not valid TOML in UTF-8 ({error})") from None
    found: Config = _checked(table, Config, "")._replace(stamp=stamp)
    if found.model.provider == "openai" and not (found.model.url and found.model.name):
        raise _mistake("needs 'url' and 'name' under [model] for the provider openai")
    if found.mem0.backend == "server" and not found.mem0.url:
        raise _mistake("needs 'url' under [mem0] for the backend server")
    return found


def edited(wanted: dict[str, Any]) -> str:
    """The file's text with these settings, or without those that are None. Comments stay."""
    import tomlkit

    document = tomlkit.parse((files.read(Path(paths.config())) or b"").decode("utf-8-sig"))
    _merge(document, wanted)
    return tomlkit.dumps(document)


def _merge(table: dict[str, Any], wanted: dict[str, Any]) -> None:
    for name, value in wanted.items():
        key = next((key for key in table if key.lower() == name), name)
        if isinstance(value, dict):
            _merge(table.setdefault(key, {}), value)
        elif value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = value


def _checked(table: dict[str, Any], record: Any, section: str) -> Any:
    given = {key.lower(): value for key, value in table.items()}
    known = {name: kind for name, kind in record.__annotations__.items() if name != "stamp"}
    for key, value in given.items():
        if key not in known:
            raise _mistake(f"has the unknown key {key!r}{section}; the keys are {', '.join(known)}")
        if known[key] in (Agents, Model, Mem0):
            if not isinstance(value, dict):
                raise _mistake(f"has a bad {key!r}, which must be a table: [{key}]")
            given[key] = _checked(value, known[key], f" under [{key}]")
            continue
        kind, expected = get_args(known[key])
        if type(value) is not (get_origin(kind) or kind) or not expected.test(value):
            raise _mistake(f"has a bad {key!r}{section}, which must be {expected.words}")
    return record(**given)


def _mistake(problem: str) -> HithertoError:
    return HithertoError(f"{paths.config()} {problem}. Correct the file and try again.")
