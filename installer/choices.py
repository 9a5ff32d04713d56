"""What the user asked `install` for, and the part of that which config.toml keeps."""

import getpass
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hitherto import config, llm
from hitherto.errors import HithertoError
from hitherto.installer import edits
from hitherto.installer.plan import Plan, Step
from hitherto.mirrors.vault import owner, survey
from hitherto.redact import redact
from hitherto.system import paths
from hitherto.text import count
from hitherto.views import pages


@dataclass(frozen=True)
class Choices:
    memory_dir: str | None = None
    no_cron: bool = False
    with_semantic: bool = False
    with_model: bool = False
    with_mem0: bool = False
    mem0_key: str | None = None
    mem0_user_id: str | None = None
    mem0_url: str | None = None

    @property
    def key(self) -> str:
        """The Mem0 key. MEM0_API_KEY counts only with --with-mem0, and for the hosted service."""
        ambient = os.environ.get("MEM0_API_KEY") if self.with_mem0 else ""
        is_hosted = not self.mem0_url and config.load().mem0.backend != "server"
        return (self.mem0_key or (is_hosted and ambient) or "").strip()

    @property
    def mem0_backend(self) -> str:
        """The backend that these choices set up, if they say anything about Mem0."""
        before = config.load().mem0.backend
        if self.mem0_url or (self.key and before == "server"):
            return "server"
        if self.key:
            return "hosted"
        return (before or "library") if self.with_mem0 or self.mem0_user_id else ""


def configure(choices: Choices, plan: Plan) -> Step | None:
    wanted: dict[str, Any] = {}
    if choices.memory_dir:
        wanted["memory_dir"] = _vault(choices.memory_dir, plan)
    if choices.with_model:
        wanted["model"] = _model(plan)
    if choices.mem0_backend:
        wanted["mem0"] = _mem0(choices, plan)
    text = config.edited(wanted)
    if text == config.edited({}):
        return None
    return edits.replacing(f"Set {' and '.join(wanted)} in {{}}", edits.File(paths.config()), text)


def keep_key(choices: Choices) -> Step | None:
    """Save the Mem0 key in a file, since neither cron nor a client passes on the environment."""
    key, file = choices.key, edits.File(config.load().mem0.key_file)
    if not (key.isascii() and key.isprintable()):
        raise HithertoError("The Mem0 key has characters that no key has. Copy it again.")
    if not key and choices.mem0_url and choices.mem0_url != config.load().mem0.url and file.read():
        return edits.replacing("Take the key for your former Mem0 out of {}", file, "")
    return edits.replacing("Keep your Mem0 key in {}, for you alone", file, key) if key else None


def _mem0(choices: Choices, plan: Plan) -> dict[str, str | None]:
    before, backend = config.load().mem0, choices.mem0_backend
    url = choices.mem0_url or (before.url if backend == before.backend else "")
    if url and not url.startswith(("http://", "https://")):
        raise HithertoError(f"{url[:80]!r} is not an address. Write it like http://localhost:8888.")
    if backend == "library" and not before.library:
        plan.warnings.append("Mem0 will run on this machine, so nothing leaves it.")
    else:
        where = {"hosted": "api.mem0.ai", "library": "the stores that config.toml names"}
        plan.warnings.append(
            f"These will leave this machine for {redact(url) or where[backend]}, without secrets: "
            "your active memories, a summary of each session, "
            f"{'its tool calls, ' if before.tool_calls else ''}and what you ask recall."
        )
    user = (choices.mem0_user_id or "").strip() or (before.backend and before.user_id)
    return {"backend": backend, "url": url or None, "user_id": user or getpass.getuser()}


def _vault(memory_dir: str, plan: Plan) -> str:
    vault = Path(memory_dir).expanduser().absolute()
    if vault.exists() and not vault.is_dir():
        raise HithertoError(f"{vault} is a file. Give --memory-dir a folder.")
    owner.check(vault)
    if vault != config.load().vault:
        if taken := pages.foreign(vault):
            raise HithertoError(
                f"{taken[0]} has the name of a page of ours. Move it, or choose a new folder."
            )
        if notes := survey.notes_in(vault / "global"):
            plan.warnings.append(
                f"Hitherto will take over {count(len(notes), 'note')} in {vault / 'global'} as "
                "memories, and may rewrite, move or erase them."
            )
    edits.File(vault / "MEMORY.md").check_writable()
    return str(vault)


def _model(plan: Plan) -> dict[str, str]:
    """The user's own `claude`, by its full path, unless config.toml names another provider."""
    model = config.load().model
    plan.warnings.append(
        f"After a day with new sessions, the prompts and replies of up to {model.max_calls} of "
        f"them go to the model ({model.provider or llm.OWN}), without secrets."
    )
    if model.provider not in ("", llm.OWN):
        return {}
    if not paths.is_full((found := llm.own_command(model))["command"]):
        plan.warnings.append(
            f"There is no `{found['command']}` on your PATH, so the model will not answer yet."
        )
    elif llm.is_too_old(found["command"]):
        plan.warnings.append(
            f"The model will not answer until `{llm.OWN}` is at least version "
            f"{'.'.join(map(str, llm.OLDEST_OWN))}. Run `{llm.OWN} update`."
        )
    return found
