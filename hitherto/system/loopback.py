"""Serving HTTP to this machine only."""

import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from hitherto.errors import HithertoError


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise HithertoError(f"Cannot use port {port}: {cause}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply can wait 40 ms
    return listener


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Serve the application until Ctrl-C."""
    settings = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
