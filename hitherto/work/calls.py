"""What is kept of Claude Code's tool calls. The contents of files that were read never are."""

import re
from typing import Any, NamedTuple

from hitherto.model import Episode, Outcome
from hitherto.redact import Found, redact, unlabelled
from hitherto.system import paths
from hitherto.work import output, shell

EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
REFUSALS = (
    "The user doesn't want to",
    "Claude requested permissions",
    "Permission to use",
    "Permission for this",
)
_CUT_SHORT = (
    "<tool_use_error>Sibling tool call",
    "<tool_use_error>Cancelled",
    "[Request interrupted",
    "Command running in background",
)
_SECRET_FILE = re.compile(
    r"(?:^|[/\\:])(?:\.env(?:rc|[._-](?!example|sample|template)[\w.-]+)?|\.git-credentials"
    r"|\.htpasswd|\.my\.cnf|[._]netrc|\.npmrc|\.pypirc|\.pgpass"
    r"|credentials(?:\.json)?|secrets\.(?:ya?ml|json|toml)|id_(?:rsa|ed25519|ecdsa)"
    r"|[^/\\]{1,100}\.(?:pem|key|env|tfvars))$",
    re.I,
)
_SHOWS_VARIABLES = re.compile(r"(?:^|[;&] ?)(?:printenv\b|(?:env|export|set) ?(?:$|\|))", re.M)
_ASSIGNED = re.compile(r"""\b[A-Z][A-Z\d_]{0,60}+=["']?([^\s"']{12,200}+)""")
_LABELS = ("password", "secret", "token", "api_key", "apikey")
_GIVES_A_VALUE = r"""\w{0,12}+["']? ?[:=] ?["']?(?=[^\s"'(]{0,40}?\d)[^\s"'(]{8,200}+"""
_WRITTEN = re.compile(r'(?:^Remembered |"ref": ?")(m[0-9a-f]{12})', re.M)
_TELLING_ARGUMENTS = ("description", "subject", "title", "skill", "args", "pattern", "query", "url")


class Result(NamedTuple):
    text: str
    is_error: bool
    detail: dict[str, Any]


def name(tool: str, arguments: dict[str, Any]) -> str:
    """What a call is stored as, or nothing if it is not stored.

    Calls that only talk to Hitherto would let memory feed on itself. Of `remember`, the refs that
    it wrote are kept, to tie them to the prompt before.
    """
    command = str(arguments.get("command")) if tool == "Bash" else ""
    steps = shell.steps(command) if "hitherto" in command else []
    if steps and all(words[0].rpartition("/")[2] in ("hitherto", "cd") for words in steps):
        return "remember" if shell.runs(command, "hitherto", "remember") else ""
    if tool.startswith("mcp__hitherto__"):
        return "remember" if tool.endswith("__remember") else ""
    return tool


def describe(tool: str, arguments: dict[str, Any], secrets: Found) -> tuple[str, str]:
    """A call's path and text. ``secrets`` gets those in what is left out."""
    path = str(arguments.get("file_path") or arguments.get("notebook_path") or "")
    path = redact(paths.portable(path))
    if tool == "remember":
        return "", ""
    if tool in EDITS:
        added = _added_lines(arguments, secrets)
        if _SECRET_FILE.search(path):
            _note_secrets(added, secrets)
            return path, ""
        return path, added
    if tool == "Bash":
        purpose = " ".join(str(arguments.get("description") or "").split())
        return "", _less_secret_files(str(arguments.get("command", "")), secrets) + (
            f"\n# {purpose}" if purpose else ""
        )
    if tool == "TodoWrite":
        todos = [todo for todo in arguments.get("todos", []) if isinstance(todo, dict)]
        return "", "\n".join(f"{todo.get('status')}: {todo.get('content')}" for todo in todos)
    if tool == "TaskCreate":
        return "", f"{arguments.get('subject', '')}\n{arguments.get('description', '')}".strip()
    if tool == "TaskUpdate":
        return "", f"{arguments.get('taskId')} {arguments.get('status', '')}".strip()
    if tool == "ExitPlanMode":
        return "", str(arguments.get("plan", ""))
    return path, "\n".join(str(arguments[k]) for k in _TELLING_ARGUMENTS if arguments.get(k))


def paths_in(arguments: dict[str, Any]) -> list[str]:
    """Whatever the tool calls them, such as Grep's `path` and Glob's `pattern`."""
    values = (one for v in arguments.values() for one in (v if isinstance(v, list) else [v]))
    texts = [one for one in values if isinstance(one, str)]
    return [one for one in texts if one.startswith(("/", "~", "../")) or paths.is_windows(one)]


def finish(call: Episode, result: Result, secrets: Found) -> Episode:
    outcome = _outcome(call, result)
    if _shows_secrets(call):
        _note_secrets(result.text, secrets)
    else:
        _note_labelled(result.text, secrets)
    kept = []
    if call.via == "remember":
        kept += _WRITTEN.findall(result.text) if outcome == "ok" else []
    elif outcome == "failed":
        kept.append(_failure(call, result.text, secrets))
    if call.via == "Bash" and outcome != "refused":
        said = result.text + _reported_commit(call, result)
        kept.append(output.achievements(call.text, said, succeeded=outcome == "ok"))
    if call.via == "TaskCreate" and outcome == "ok":
        kept += re.findall(r"#(\w+)", result.text)[:1] or [str(result.detail["task"]["id"])]
    return call._replace(outcome=outcome, output="\n".join(filter(None, kept)))


def _outcome(call: Episode, result: Result) -> Outcome:
    if result.is_error and result.text.startswith(REFUSALS):
        return "refused"
    if result.text.startswith(_CUT_SHORT) or result.detail.get("interrupted"):
        return "unknown"
    if result.is_error or (call.via == "Bash" and output.hides_failure(call.text, result.text)):
        return "failed"
    return "ok"


def _failure(call: Episode, text: str, secrets: Found) -> str:
    if call.via == "Bash":
        return output.of_failure(redact(text, secrets))
    # A file tool's error goes on to quote the file.
    return re.sub("</?tool_use_error>", "", redact(text)).strip().partition("\n")[0][:300]


def _reported_commit(call: Episode, result: Result) -> str:
    """The line that git would have printed, for a quiet commit that the client noticed."""
    sha = ((result.detail.get("gitOperation") or {}).get("commit") or {}).get("sha")
    if not sha or output.COMMIT_LINE.search(result.text):
        return ""
    return f"\n[HEAD {sha}] {shell.commit_subject(call.text)}"


def _shows_secrets(call: Episode) -> bool:
    """Whether its result, which is not stored, tells the model values that it may go on to use."""
    if call.via != "Bash":
        return bool(_SECRET_FILE.search(call.path))
    command = call.text[:500]
    words = re.split(r"""[\s"';]++""", command)
    return bool(_SHOWS_VARIABLES.search(command)) or any(map(_SECRET_FILE.search, words))


def _note_secrets(contents: str, secrets: Found) -> None:
    """In a file of secrets, a random-looking value is one whatever its name."""
    for value in _ASSIGNED.findall(redact(contents[:100_000], secrets)):
        if unlabelled.is_generated(value):
            secrets.setdefault(value, "[redacted secret]")


def _note_labelled(output: str, secrets: Found) -> None:
    """Redacting all output would be slow, so only the lines that give a value to a telling name."""
    start, found = output[:20_000], dict[str, str]()
    lowered = start.lower()
    for word in _LABELS:
        for match in re.finditer(word + _GIVES_A_VALUE, lowered) if word in lowered else ():
            redact(start[max(match.start() - 20, 0) : match.end() + 1], found)
    secrets.update((value, mark) for value, mark in found.items() if any(map(str.isdigit, value)))


def _less_secret_files(command: str, secrets: Found) -> str:
    """Without what it writes into a file such as .env."""
    targets = re.findall(r"""(?:>|\btee(?: -a)? ) ?["']?([^\s"'<>;&|]++)""", command)
    if not any(map(_SECRET_FILE.search, targets)):
        return command
    _note_secrets(command, secrets)
    return re.sub(r"""=[^\s"']++""", "=[redacted]", shell.without_heredocs(command))


def _added_lines(arguments: dict[str, Any], secrets: Found) -> str:
    added = []
    for edit in arguments.get("edits") or [arguments]:
        new = edit.get("new_string") or edit.get("content") or edit.get("new_source") or ""
        old = set(str(edit.get("old_string", "")).splitlines())
        # Redact first: the lines that mark a secret as one may be among the unchanged.
        added += [line for line in redact(str(new), secrets).splitlines() if line not in old]
    return "\n".join(added).strip("\n")
