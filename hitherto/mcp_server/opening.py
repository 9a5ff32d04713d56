"""The answers to what a client asks before it calls a tool.

They stand in for the SDK's, which takes longer to import than Codex waits for a server. A test
compares the two in each version of the protocol.
"""

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)  # with no handshake: each request names its version
UNSUPPORTED_VERSION = -32022
SERVER = {"name": "hitherto", "version": ""}
CAPABILITIES: "Message" = {"tools": {}, "prompts": {}}
TOOLS = os.path.join(os.path.dirname(__file__), "tools.json")  # written by scripts/tool-list
LEARN = {"name": "learn", "description": "Go through this project's candidate rules and decisions"}
_LISTS: "dict[str, Message]" = {
    "prompts/list": {"prompts": [LEARN | {"arguments": []}]},
    "resources/list": {"resources": []},
    "resources/templates/list": {"resourceTemplates": []},
}


def parse(line: bytes) -> "Message":
    """A message's `method`, its `params` and any `id`. Empty if the line is no such message."""
    try:
        message = {"params": {}} | json.loads(line)
    except (ValueError, TypeError, RecursionError):
        return {}
    params = message["params"] = message["params"] or {}
    has_params = isinstance(params, dict) and isinstance(params.get("_meta", {}), dict)
    return message if has_params and isinstance(message.get("method"), str) else {}


def answer(request: "Message") -> "Message | None":
    """The `result` or the `error`, or None if the request is one for the SDK."""
    method, params = request["method"], request["params"]
    if method == "initialize":
        asked = params.get("protocolVersion")
        agreed = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
        hello = {"protocolVersion": agreed, "capabilities": CAPABILITIES, "serverInfo": SERVER}
        return {"result": hello}
    listed = _listed(method)
    version = params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion")
    if version is None:
        return {"result": listed} if listed or method == "ping" else None
    if version not in STATELESS_VERSIONS:
        data = {"supported": STATELESS_VERSIONS, "requested": version}
        error = {"code": UNSUPPORTED_VERSION, "message": "Unsupported protocol version"}
        return {"error": error | {"data": data}}
    if method == "server/discover":
        listed = {"supportedVersions": STATELESS_VERSIONS, "capabilities": CAPABILITIES}
    envelope = {"resultType": "complete", "cacheScope": "private", "ttlMs": 0}
    signature = {"_meta": {"io.modelcontextprotocol/serverInfo": SERVER}}
    return {"result": listed | envelope | signature} if listed else None


def _listed(method: str) -> "Message":
    if method == "tools/list":
        with open(TOOLS, "rb") as file:
            return {"tools": json.load(file)}
    return _LISTS.get(method, {})
