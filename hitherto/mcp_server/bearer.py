"""Serving over HTTP, to the holder of the token only.

The SDK itself refuses a foreign Host or Origin.
"""

import hmac
import secrets
from pathlib import Path

from mcp.server import MCPServer
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from hitherto.system import files, paths


def token() -> str:
    """The same from run to run, so that clients are set up once. Delete the file to change it."""
    path = Path(paths.home("token"))
    if not (files.read(path) or b"").strip():
        files.write(path, secrets.token_urlsafe(32).encode())
    return path.read_text().strip()


def app(server: MCPServer, secret: str) -> ASGIApp:
    inner = server.streamable_http_app(stateless_http=True, json_response=True)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        offered = dict(scope.get("headers", ())).get(b"authorization", b"")
        is_allowed = hmac.compare_digest(offered, f"Bearer {secret}".encode())
        answer = inner if is_allowed or scope["type"] == "lifespan" else Response(status_code=401)
        await answer(scope, receive, send)

    return guarded
