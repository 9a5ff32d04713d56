"""Serving over HTTP, to this machine and the holder of the token only.

The SDK itself refuses a foreign Host or Origin.
"""

import hmac
import secrets
import socket
from pathlib import Path

import uvicorn
from mcp.server import MCPServer
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from hitherto import files, paths
from hitherto.errors import HithertoError


def token() -> str:
    """The same from run to run, so that clients are set up once. Delete the file to change it."""
    path = Path(paths.home("token"))
    if not (files.read(path) or b"").strip():
        files.write(path, secrets.token_urlsafe(32).encode())
    return path.read_text().strip()


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise HithertoError(
            f"Cannot use port {port} ({error.strerror}). Choose another --port."
        ) from None


def serve(server: MCPServer, listener: socket.socket, secret: str) -> None:
    inner = server.streamable_http_app(stateless_http=True, json_response=True)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        offered = dict(scope.get("headers", ())).get(b"authorization", b"")
        is_allowed = hmac.compare_digest(offered, f"Bearer {secret}".encode())
        app = inner if is_allowed or scope["type"] == "lifespan" else Response(status_code=401)
        await app(scope, receive, send)

    uvicorn.Server(uvicorn.Config(guarded, log_level="warning", ws="none")).run([listener])
