"""Serving on stdio: `opening` answers at once, and the SDK takes over at the first tool call."""

import gc
import importlib
import json
import os
import sys

from hitherto import clients
from hitherto.mcp_server import opening
from hitherto.privacy import policy
from hitherto.system import INSTALLER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    StandIn = Callable[[opening.Message], opening.Message | None]  # None calls for the SDK

INTERNAL_ERROR = -32603
CANNOT_LOAD = (
    "Hitherto cannot load its libraries ({}). If it was upgraded, start a new session; "
    f"otherwise run {INSTALLER} again, or reinstall the plugin. No memory is lost."
)


def main(project: str | None = None, stand_in: "StandIn" = opening.answer) -> None:
    """Serve until the client leaves. The launcher comes here without the command line's imports."""
    gc.set_threshold(100_000)  # as in the command line
    for client in clients.every():
        if policy.is_off() and (session := os.environ.get(client.session_variable)):
            policy.keep_out(session)  # in case no hook runs
    try:
        _serve(project or clients.project_folder(), stand_in)
    except* (BrokenPipeError, KeyboardInterrupt):
        pass  # the client has gone, or is ending us


def _serve(project: str, stand_in: "StandIn") -> None:
    agreed = None  # the protocol's version, if there was a handshake
    for line in sys.stdin.buffer:
        request = opening.parse(line)
        if request and "id" not in request:
            continue  # a notification, and nothing is running that it could concern
        answer = stand_in(request) if request else None
        if answer is None:
            try:
                from hitherto.mcp_server import handover, tools
            except ImportError as error:
                importlib.invalidate_caches()  # so that the next call looks again
                answer = {"error": {"code": INTERNAL_ERROR, "message": CANNOT_LOAD.format(error)}}
            else:
                handover.serve(tools.build(project, in_session=True), agreed, line)
                return
        agreed = answer.get("result", {}).get("protocolVersion", agreed)
        _send({"jsonrpc": "2.0", "id": request.get("id"), **answer})


def _send(message: dict[str, object]) -> None:
    """Write a message, but not through sys.stdout, which would retry a broken pipe at exit."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        stdout.write(json.dumps(message).encode() + b"\n")
