"""Hitherto's launcher on Windows. `hitherto install` copies it to bin/hitherto.py, with a call.

It does what templates/launcher.sh.j2 does elsewhere. It runs after every tool call, so it imports
nothing of Hitherto's unless there may be something to say.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

GONE = (
    "Hitherto cannot start: its runtime is gone. Run install.ps1 again to repair it; "
    "no memory is lost."
)
FAILURE = (
    "error|fail|fatal|panic|exception|not |no such|no rule|denied|refused|rejected|illegal|invalid"
    "|unrecognized|unknown|unable|in use|issues:|err!"
)


def main(home: str, folders: list[str], calls: "Json", guests: "Json", usual: str) -> None:
    """``calls`` has, by a hook's arguments, how its client tells of a tool call.

    ``guests`` has the events that matter to each program that borrows the usual client's hooks, by
    a variable that gives it away. That client itself sets the variable ``usual``.
    """
    sys.argv[1:] = without_own_path(sys.argv[1:], home)
    home = os.environ["HITHERTO_HOME"] = os.environ.get("HITHERTO_HOME") or home
    sys.path += folders
    verb, event, client = [*sys.argv[1:], "", "", ""][:3]
    if verb == "hook" and not (client or os.environ.get(usual)):
        for variable, events in guests.items():
            if os.environ.get(variable) and event not in events:
                sys.stdin.buffer.read()
                os._exit(0)
    is_on = os.environ.get("HITHERTO_OFF", "").lower() in ("", "0", "false", "no")
    if is_on and (form := calls.get(" ".join(sys.argv[1:]))):
        _leave_unless_of_interest(home, form)
    if not os.path.isdir(folders[0]):
        if verb == "hook" and not is_on:
            keep_out(home, sys.stdin.buffer.read())
        if event == "SessionStart":
            print(f'{{"systemMessage": "{GONE}"}}')
        sys.exit(0 if verb == "hook" else GONE)
    module = "hooks.main"
    if verb != "hook":
        from hitherto.system import programs

        programs.use_libraries(folders[0])
        module = "mcp_server.stdio" if sys.argv[1:] == ["serve"] else "cli"
        if not sys.stdout:  # in a scheduled task, which has no console
            sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    __import__(f"hitherto.{module}", fromlist=["main"]).main()


def without_own_path(arguments: list[str], home: str) -> list[str]:
    """The arguments less the end of hitherto.exe's own path, which under cmd it cuts at a space."""
    rest, is_hook, own = " ".join(arguments).rpartition("/bin/hitherto.exe hook ")
    is_cut = is_hook and " ".join(home.split()).endswith(rest)
    return ["hook", *own.split()] if is_cut else arguments


def keep_out(home: str, data: bytes) -> None:
    """Leave the mark of privacy/policy.py, or the repair would import the session."""
    import contextlib
    import json

    with contextlib.suppress(Exception):
        name = json.loads(data)["session_id"].encode(errors="replace")[-100:].hex()
        os.makedirs(f"{home}/off", exist_ok=True)
        open(f"{home}/off/{name}.session", "ab").close()


def _leave_unless_of_interest(home: str, form: "Json") -> None:
    import io

    data = sys.stdin.buffer.read()
    try:
        if not is_of_interest(home, form, data.decode("utf-8", "replace").lstrip("\ufeff \r\n")):
            os._exit(0)
    except Exception:
        pass  # the hook itself logs what is wrong
    sys.stdin = io.TextIOWrapper(io.BytesIO(data))


class _Parser:
    """What json's scanner needs. Importing `json` itself takes a whole start-up."""

    strict, object_hook, object_pairs_hook = False, None, None
    parse_int = parse_float = parse_constant = str


def is_of_interest(home: str, form: "Json", text: str) -> bool:
    import _json

    payload: Json = _json.make_scanner(_Parser)(text, 0)[0]  # type: ignore[arg-type]
    given = payload.get("tool_input")
    given = given if isinstance(given, dict) else {"command": given}
    command = str(given.get("command") or "")
    named = f"{given.get(form['file']) or ''} {command}".replace("\\", "/").lower()
    if transcript := str(payload.get("transcript_path") or "").replace("\\", "/"):
        entry = f"{home}/spool/{transcript.rpartition('/')[2]}"
        if (noted := _json.encode_basestring_ascii(transcript)) not in _lines(entry):
            with open(entry, "ab") as file:  # as capture/backlog.py reads it
                file.write(f"{noted}\n".encode())
    session = payload.get(form["parent"]) or payload.get("session_id") or ""
    agent = payload.get("agent_id") or ""
    if not f"{session}{agent}".replace("-", "").replace("_", "").isalnum():
        return True
    own = agent and _lines(f"{home}/waiting/{session}.{agent}.waiting")  # see hooks/waiting.py
    awaited = (own or _lines(f"{home}/waiting/{session}.waiting") or [""])[0]
    changed = dict(
        line.partition(" ")[::2] for line in _lines(f"{home}/waiting/running.sessions.waiting")
    )
    is_known = _fits(changed.pop(session, ""), named)
    if changed and not is_known and payload.get("tool_name") in form["editors"]:
        from hitherto.system import spawn

        spawn.start()  # so that the others hear of this edit at once
    return _fits(" ".join([awaited, *changed.values()]), named) or bool(
        command and _may_have_failed(form, payload, command)
    )


def _may_have_failed(form: "Json", payload: "Json", command: str) -> bool:
    """Whether its output reads like a failure that no other event will tell of."""
    result = payload.get("tool_response") or payload.get("tool_result")
    output = " ".join(map(str, result.values() if isinstance(result, dict) else [result]))
    if form["failed"]:  # a shell pattern, which has at most a class of digits
        start, _, digits = form["failed"].partition("[")
        if any(not digits or after[:1] != "0" for after in output.split(start)[1:]):
            return True
    may_be_hidden = form["passed"] or any(mark in command for mark in "|;\n")
    return bool(may_be_hidden) and any(map(output.lower().__contains__, FAILURE.split("|")))


def _fits(patterns: str, named: str) -> bool:
    return any(all(p in named for p in one.split("*")) for one in patterns.lower().split())


def _lines(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            return file.read().decode("utf-8", "replace").splitlines()
    except OSError:
        return []
