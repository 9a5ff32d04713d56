"""config.toml, the one file of settings. Every key is optional."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hitherto import clock
from hitherto.errors import HithertoError
from hitherto.model import AGENTS
from hitherto.system import files, paths

# What the folder named by `embedding_model` holds.
MODEL_WEIGHTS, MODEL_TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
PROVIDERS = ("claude", "anthropic", "openai")
BACKENDS = ("hosted", "server", "library")


@dataclass(frozen=True)
class Model:
    """The optional language model."""

    provider: str = ""  # none: no model is ever called
    name: str = ""
    url: str = ""
    key_file: str = ""
    command: str = "claude"
    profile: str = ""  # the command's CLAUDE_CONFIG_DIR, which cron would not pass on
    max_calls: int = 10


@dataclass(frozen=True)
class Mem0:
    """The optional mirror."""

    backend: str = ""  # none: nothing is mirrored
    url: str = ""
    user_id: str = "hitherto"
    tool_calls: bool = False
    library: dict[str, Any] = field(default_factory=dict)  # in Mem0's own terms
    packages: list[str] = field(default_factory=list)  # that its library needs for those

    @property
    def key_file(self) -> Path:
        return Path(paths.home("mem0.key"))


@dataclass(frozen=True)
class Config:
    greeting: bool = True
    hints: bool = True
    semantic: bool = True  # if its extra is installed
    embedding_model: str = ""  # a folder; by default the model comes from Hugging Face
    exclude: list[str] = field(default_factory=list)
    memory_dir: str = ""
    retention_days: int = 0  # 0 keeps episodes for ever
    agents: dict[str, bool] = field(default_factory=dict)
    model: Model = Model()
    mem0: Mem0 = field(default_factory=Mem0)
    sync_remote: str = ""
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
        return [name for name in AGENTS if self.agents.get(name, True)]


def _is_full_path(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("/", "~")) and "*" not in value


def _is_folder(value: object) -> bool:
    """Of this machine, or of a history from Windows."""
    return _is_full_path(value) or (paths.is_windows(str(value)) and "*" not in str(value))


def _is_package(value: object) -> bool:
    return isinstance(value, str) and value[:1].isalnum() and value.isprintable()


Rule = tuple[Callable[[Any], bool], str]  # a test, and what it expects
_SWITCH: Rule = (lambda value: isinstance(value, bool), "true or false")
_TEXT: Rule = (lambda value: isinstance(value, str), "text in quotes")
_COUNT: Rule = (lambda value: type(value) is int and 0 <= value <= 36_500, "from 0 to 36500")
_PATH: Rule = (_is_full_path, 'a full path, like "~/notes/memory"')
_URL: Rule = (
    lambda value: isinstance(value, str) and value.startswith(("http://", "https://")),
    'an address, like "http://localhost:11434/v1"',
)
RULES: dict[str, Any] = {
    "greeting": _SWITCH,
    "hints": _SWITCH,
    "semantic": _SWITCH,
    "embedding_model": _PATH,
    "exclude": (
        lambda value: isinstance(value, list) and all(map(_is_folder, value)),
        'a list of full paths without wildcards, like ["~/clients"]',
    ),
    "memory_dir": _PATH,
    "retention_days": _COUNT,
    "agents": dict.fromkeys(AGENTS, _SWITCH),
    "model": {
        "provider": (lambda value: value in ("", *PROVIDERS), f"one of {', '.join(PROVIDERS)}"),
        "name": _TEXT,
        "url": _URL,
        "key_file": _PATH,
        "command": _TEXT,
        "profile": _PATH,
        "max_calls": _COUNT,
    },
    "mem0": {
        "backend": (lambda value: value in ("", *BACKENDS), f"one of {', '.join(BACKENDS)}"),
        "url": _URL,
        "user_id": (lambda value: isinstance(value, str) and bool(value.strip()), "a name"),
        "tool_calls": _SWITCH,
        "library": (lambda value: isinstance(value, dict), "a table: [mem0.library]"),
        "packages": (
            lambda value: isinstance(value, list) and all(map(_is_package, value)),
            'a list of packages as pip names them, like ["psycopg[binary,pool]"]',
        ),
    },
    "sync_remote": _TEXT,
}


def load() -> Config:
    """Read the settings. A mistake is an error: an ignored `exclude` would store too much."""
    stamp = paths.config_stamp()  # first, so that an edit made meanwhile is seen as a later one
    try:
        table = tomllib.loads((files.read(Path(paths.config())) or b"").decode("utf-8-sig"))
    except ValueError as error:
        raise _mistake(f"is not valid TOML in UTF-8 ({error})") from None
    settings = _checked(table, RULES, "")
    model = Model(**settings.pop("model", {}))
    if model.provider == "openai" and not (model.url and model.name):
        raise _mistake("needs 'url' and 'name' under [model] for the provider openai")
    mem0 = Mem0(**settings.pop("mem0", {}))
    if mem0.backend == "server" and not mem0.url:
        raise _mistake("needs 'url' under [mem0] for the backend server")
    return Config(**settings, model=model, mem0=mem0, stamp=stamp)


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


def _checked(table: dict[str, Any], rules: dict[str, Any], section: str) -> dict[str, Any]:
    found = {key.lower(): value for key, value in table.items()}
    for key, value in found.items():
        rule = rules.get(key)
        if not rule:
            raise _mistake(f"has the unknown key {key!r}{section}; the keys are {', '.join(rules)}")
        if isinstance(rule, dict):
            if not isinstance(value, dict):
                raise _mistake(f"has a bad {key!r}, which must be a table: [{key}]")
            found[key] = _checked(value, rule, f" under [{key}]")
        elif not rule[0](value):
            raise _mistake(f"has a bad {key!r}{section}, which must be {rule[1]}")
    return found


def _mistake(problem: str) -> HithertoError:
    return HithertoError(f"{paths.config()} {problem}. Correct the file and try again.")
