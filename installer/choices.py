"""What the user asked `install` for, and the part of that which config.toml keeps."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from hitherto import config, paths
from hitherto.errors import HithertoError
from hitherto.installer import edits
from hitherto.installer.plan import Plan, Step


@dataclass(frozen=True)
class Choices:
    memory_dir: str | None = None
    no_cron: bool = False
    with_semantic: bool = False
    with_model: bool = False


def configure(choices: Choices, plan: Plan) -> Step | None:
    wanted: dict[str, Any] = {}
    if choices.memory_dir:
        wanted["memory_dir"] = _vault(choices.memory_dir)
    if choices.with_model:
        wanted["model"] = _model(plan)
    file = edits.File(paths.config())
    before = (file.read() or "").removeprefix("\ufeff")
    settings = tomlkit.parse(before)
    _merge(settings, wanted)
    if tomlkit.dumps(settings) == before:
        return None
    return edits.replacing(f"Set {' and '.join(wanted)} in {{}}", file, tomlkit.dumps(settings))


def _merge(table: dict[str, Any], wanted: dict[str, Any]) -> None:
    for name, value in wanted.items():
        key = next((key for key in table if key.lower() == name), name)
        if isinstance(value, dict):
            _merge(table.setdefault(key, {}), value)
        elif table.get(key) != value:
            table[key] = value


def _vault(memory_dir: str) -> str:
    vault = Path(memory_dir).expanduser().absolute()
    if vault.exists() and not vault.is_dir():
        raise HithertoError(f"{vault} is a file. Give --memory-dir a folder.")
    edits.File(vault / "MEMORY.md").check_writable()
    return str(vault)


def _model(plan: Plan) -> dict[str, str]:
    """The user's own `claude`, by its full path, unless config.toml names another provider."""
    model = config.load().model
    plan.warnings.append(
        f"After a day with new sessions, the prompts and replies of up to {model.max_calls} of "
        f"them go to the model ({model.provider or 'claude'}), less any secrets."
    )
    if model.provider not in ("", "claude"):
        return {}
    command = shutil.which(os.path.expanduser(model.command)) or shutil.which("claude")
    if not command:
        plan.warnings.append("There is no `claude` on your PATH, so the model will not answer yet.")
    found = {"provider": "claude", "command": os.path.abspath(command) if command else "claude"}
    return found | ({"profile": paths.claude()} if os.environ.get("CLAUDE_CONFIG_DIR") else {})
