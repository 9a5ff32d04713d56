"""Asking the optional language model one question, in one of three protocols."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hitherto import clients
from hitherto.config import Model
from hitherto.errors import HithertoError
from hitherto.redact import redact
from hitherto.system import programs
from hitherto.text import one_line

OWN = "claude"  # the provider that is a command of the user's
SECONDS = 120
REPLY_TOKENS = 1000
# No hooks, MCP servers, CLAUDE.md, tools or transcript: memory must not feed on itself.
_BARE = ("-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--output-format", "json")


class NoAnswer(HithertoError):
    """The model did not answer, and asking again now would not help."""


def ask(model: Model, instructions: str, text: str) -> str:
    """The reply's text, which is empty if the reply had none."""
    protocol = {"claude": _claude, "anthropic": _anthropic, "openai": _openai}[model.provider]
    try:
        return str(protocol(model, instructions, text))
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
    except OSError as error:
        raise NoAnswer(f"{error.filename}: {error.strerror}") from None


def own_command(model: Model) -> dict[str, str]:
    """The settings for the user's own command. Cron knows neither its place nor its profile."""
    command, client = (
        shutil.which(os.path.expanduser(model.command)) or shutil.which(OWN),
        clients.get(OWN),
    )
    found = {"provider": OWN, "command": os.path.abspath(command) if command else OWN}
    return found | ({"profile": client.home()} if os.environ.get(client.home_variable) else {})


def _claude(model: Model, instructions: str, text: str) -> object:
    command = shutil.which(os.path.expanduser(model.command))
    if not command:
        raise NoAnswer(f"there is no command {model.command}")
    options = ("--model", model.name or "haiku", "--system-prompt", instructions)
    with tempfile.TemporaryDirectory() as empty:
        env = _environment(model, command)
        done = programs.run(
            command, *_BARE, *options, input=text, env=env, cwd=empty, seconds=SECONDS
        )
    said = done.output or done.complaint
    reply = json.loads(said) if said.startswith("{") else {"result": said}
    if done.code or reply.get("is_error"):
        raise NoAnswer(f"{command} said {_briefly(reply.get('result'))}")
    return reply["result"]


def _environment(model: Model, command: str) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("CLAUDE_CODE_SESSION")}
    if "ANTHROPIC_BASE_URL" not in inherited:  # else the key belongs to that gateway
        inherited.pop("ANTHROPIC_API_KEY", None)  # it would be billed in place of the login
    if model.profile:
        inherited["CLAUDE_CONFIG_DIR"] = os.path.expanduser(model.profile)
    return inherited | {
        "PATH": os.pathsep.join([os.path.dirname(command), *os.get_exec_path()]),  # for its node
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a prompt would send that file
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "HITHERTO_OFF": "1",
    }


def _anthropic(model: Model, instructions: str, text: str) -> object:
    if not model.key_file:
        raise NoAnswer("the provider anthropic needs `key_file` under [model]")
    body = {
        "model": model.name or "claude-haiku-4-5",
        "max_tokens": REPLY_TOKENS,
        "system": instructions,
        "messages": [{"role": "user", "content": text}],
    }
    url = f"{(model.url or 'https://api.anthropic.com').rstrip('/')}/v1/messages"
    reply = _post(url, {"x-api-key": _key(model), "anthropic-version": "2023-06-01"}, body)
    return "".join(block["text"] for block in reply["content"] if block["type"] == "text")


def _openai(model: Model, instructions: str, text: str) -> object:
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    headers = {"Authorization": f"Bearer {_key(model)}"} if model.key_file else {}
    url = f"{model.url.rstrip('/')}/chat/completions"
    reply = _post(url, headers, {"model": model.name, "messages": messages})
    return reply["choices"][0]["message"]["content"]


def _key(model: Model) -> str:
    """Only from the file that the user named, never from the environment."""
    return Path(model.key_file).expanduser().read_text(encoding="utf-8-sig").strip()


def _post(url: str, headers: dict[str, str], body: dict[str, Any]) -> Any:
    import httpx

    try:
        response = httpx.post(url, headers=headers, json=body, timeout=SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise NoAnswer(f"{redact(url)} cannot be reached ({type(error).__name__})") from None
    if not response.is_success:
        raise NoAnswer(f"{redact(url)} answered {response.status_code} {response.reason_phrase}")
    return response.json()


def _briefly(said: object) -> str:
    return repr(one_line(redact(str(said)), 200))
