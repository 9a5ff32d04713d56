"""Asking the optional language model one question, in one of three protocols."""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from hitherto import clients
from hitherto.config import Model
from hitherto.errors import HithertoError
from hitherto.redact import redact
from hitherto.system import programs
from hitherto.text import one_line

OWN = "claude"  # the provider that is a command of the user's
SECONDS = 120
REPLY_TOKENS = 8000  # newer models think first, out of the same tokens
SMALL_MODEL = "claude-haiku-5-5"
OLDEST_OWN = (2, 1, 169)  # the first version with --safe-mode
# No hooks, MCP servers, CLAUDE.md, tools or transcript: memory must not feed on itself.
_BARE = ("-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--output-format", "json")


Json = dict[str, Any]


class Question(NamedTuple):
    instructions: str
    text: str
    schema: Json  # of the reply


class NoAnswer(HithertoError):
    """The model did not answer. ``status`` is that of HTTP, if it came so far."""

    def __init__(self, cause: str, status: int = 0, wait: int = 0) -> None:
        super().__init__(cause)
        self.status, self.wait = status, wait  # the seconds that the service asked for

    @property
    def is_passing(self) -> bool:
        return self.status in (408, 429) or self.status >= 500


class CutOff(HithertoError):
    """The reply ran out of tokens."""


def ask(model: Model, question: Question) -> str:
    """The reply's text, which is empty if it had none. Not every server keeps to the schema."""
    protocol = {"claude": _claude, "anthropic": _anthropic, "openai": _openai}[model.provider]
    try:
        return str(protocol(model, question) or "")
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
    except OSError as error:
        raise NoAnswer(f"{error.filename}: {error.strerror}") from None


def own_command(model: Model) -> dict[str, str]:
    """The settings for the user's own command. Cron knows neither its place nor its profile."""
    command, client = programs.find(model.command) or programs.find(OWN), clients.get(OWN)
    found = {"provider": OWN, "command": command or OWN}
    return found | ({"profile": client.home()} if os.environ.get(client.home_variable) else {})


def is_too_old(command: str) -> bool:
    said = programs.run(command, "--version", seconds=20).output
    version = re.match(r"(\d+)\.(\d+)\.(\d+)", said)
    return bool(version and tuple(map(int, version.groups())) < OLDEST_OWN)


def _claude(model: Model, question: Question) -> object:
    command = programs.find(model.command)
    if not command:
        raise NoAnswer(f"there is no command {model.command}")
    options = ["--model", model.name or "haiku", "--system-prompt", question.instructions]
    options += ["--json-schema", json.dumps(question.schema)]
    with tempfile.TemporaryDirectory() as empty:
        env = _environment(model, command)
        done = programs.run(
            command, *_BARE, *options, input=question.text, env=env, cwd=empty, seconds=SECONDS
        )
    said = done.output or done.complaint
    reply = json.loads(said) if said.startswith(("{", "[{")) else {"result": said}
    if isinstance(reply, list):  # all the messages, for a user who has set `verbose`
        reply = {message["type"]: message for message in reply}["result"]
    if reply.get("subtype") == "error_max_structured_output_retries":
        return ""
    if done.code or reply.get("is_error"):
        cause = _briefly(reply.get("result") or reply.get("errors"))
        raise NoAnswer(f"{command} said {cause}", int(reply.get("api_error_status") or 0))
    shaped = reply.get("structured_output")
    return json.dumps(shaped) if shaped else reply["result"]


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


def _anthropic(model: Model, question: Question) -> object:
    if not model.key_file:
        raise NoAnswer("the provider anthropic needs `key_file` under [model]")
    body = {
        "model": model.name or SMALL_MODEL,
        "max_tokens": REPLY_TOKENS,
        "system": question.instructions,
        "messages": [{"role": "user", "content": question.text}],
    }
    shape = {"output_config": {"format": {"type": "json_schema", "schema": question.schema}}}
    url = f"{(model.url or 'https://api.anthropic.com').rstrip('/')}/v1"
    headers = {"x-api-key": _key(model), "anthropic-version": "2023-06-01"}
    try:
        reply = _post(f"{url}/messages", headers, body, shape)
    except NoAnswer as error:
        if model.name or error.status != 404:
            raise
        body["model"] = _newest_small_model(url, headers)  # ours has been retired
        reply = _post(f"{url}/messages", headers, body, shape)
    if reply.get("stop_reason") == "max_tokens":
        raise CutOff(f"a reply was cut off at {REPLY_TOKENS:,} tokens")
    return "".join(block["text"] for block in reply["content"] if block["type"] == "text")


def _newest_small_model(url: str, headers: dict[str, str]) -> str:
    for listed in _request(f"{url}/models?limit=1000", headers)["data"]:  # the newest first
        if "haiku" in listed["id"]:
            return str(listed["id"])
    raise NoAnswer(f"there is no model {SMALL_MODEL}, so [model] needs a `name`")


def _openai(model: Model, question: Question) -> object:
    roles = {"system": question.instructions, "user": question.text}
    messages = [{"role": role, "content": content} for role, content in roles.items()]
    named = {"name": "reply", "strict": True, "schema": question.schema}
    shape = {"response_format": {"type": "json_schema", "json_schema": named}}
    headers = {"Authorization": f"Bearer {_key(model)}"} if model.key_file else {}
    url = f"{model.url.rstrip('/')}/chat/completions"
    choice = _post(url, headers, {"model": model.name, "messages": messages}, shape)["choices"][0]
    if choice.get("finish_reason") == "length":
        raise CutOff("a reply was cut off at the server's limit of tokens")
    return choice["message"]["content"]


def _key(model: Model) -> str:
    """The API key, only from the file that the user named and never from the environment."""
    try:
        return Path(model.key_file).expanduser().read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        raise NoAnswer(f"{model.key_file} is not UTF-8; save it as that") from None


def _post(url: str, headers: dict[str, str], body: Json, shape: Json) -> Any:
    """Ask for structured output, and without it where the server or the model has none."""
    try:
        return _request(url, headers, body | shape)
    except NoAnswer as error:
        if error.status not in (400, 422):
            raise
    return _request(url, headers, body)


def _request(url: str, headers: dict[str, str], body: Json | None = None) -> Any:
    import httpx

    try:
        method = "POST" if body else "GET"
        response = httpx.request(method, url, headers=headers, json=body, timeout=SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise NoAnswer(f"{redact(url)} cannot be reached ({type(error).__name__})") from None
    if not response.is_success:
        status, wait = response.status_code, response.headers.get("retry-after", "")
        cause = f"{redact(url)} answered {status} {response.reason_phrase}".strip()
        raise NoAnswer(cause, status, int(wait) if wait.isdecimal() else 0)
    return response.json()


def _briefly(said: object) -> str:
    return repr(one_line(redact(str(said)), 200))
