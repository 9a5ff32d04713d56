"""config.toml, the one file of settings. Every key is optional."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hitherto import files, paths
from hitherto.errors import HithertoError

AGENTS = ("briefing",)
# What the folder named by `embedding_model` holds.
MODEL_WEIGHTS, MODEL_TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"


@dataclass(frozen=True)
class Config:
    greeting: bool = True
    hints: bool = True
    semantic: bool = True  # if its extra is installed
    embedding_model: str = ""  # a folder; by default the model comes from Hugging Face
    exclude: list[str] = field(default_factory=list)
    memory_dir: str = ""
    agents: dict[str, bool] = field(default_factory=dict)

    @property
    def excluded_folders(self) -> list[str]:
        return [os.path.realpath(os.path.expanduser(folder)) for folder in self.exclude]

    @property
    def vault(self) -> Path:
        return Path(self.memory_dir or paths.home("memory")).expanduser()


def _is_full_path(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("/", "~")) and "*" not in value


def _is_folder_list(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_full_path, value))


def _is_switch(value: object) -> bool:
    return isinstance(value, bool)


def _is_agent_table(value: object) -> bool:
    return isinstance(value, dict) and all(k in AGENTS and _is_switch(v) for k, v in value.items())


RULES = {
    "greeting": (_is_switch, "true or false"),
    "hints": (_is_switch, "true or false"),
    "semantic": (_is_switch, "true or false"),
    "embedding_model": (_is_full_path, 'a full path, like "~/models/minilm"'),
    "exclude": (_is_folder_list, 'a list of full paths without wildcards, like ["~/clients"]'),
    "memory_dir": (_is_full_path, 'a full path, like "~/notes/memory"'),
    "agents": (_is_agent_table, f"a table of true or false for: {', '.join(AGENTS)}"),
}


def load() -> Config:
    """Read the settings. A mistake is an error: an ignored `exclude` would store too much."""
    try:
        text = (files.read(Path(paths.config())) or b"").decode("utf-8-sig")
        settings = _lower_keys(tomllib.loads(text))
    except ValueError as error:
        raise _mistake(f"is not valid TOML in UTF-8 ({error})") from None
    for key, value in settings.items():
        if key not in RULES:
            raise _mistake(f"has the unknown key {key!r}; the keys are {', '.join(RULES)}")
        is_valid, expected = RULES[key]
        if not is_valid(value):
            raise _mistake(f"has a bad {key!r}, which must be {expected}")
    return Config(**settings)


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {k.lower(): _lower_keys(v) if isinstance(v, dict) else v for k, v in table.items()}


def _mistake(problem: str) -> HithertoError:
    return HithertoError(f"{paths.config()} {problem}. Correct the file and try again.")
