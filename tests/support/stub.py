"""A JSON service on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: object
    body: object


@contextmanager
def serving(answer):
    """Yields its address. `answer` turns a request into a status, a body and any headers."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, size = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
            sent = json.loads(self.rfile.read(size) or "null")
            query = dict(parse_qsl(url.query))
            status, body, *more = answer(Request(self.command, url.path, query, self.headers, sent))
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **(more[0] if more else {})}.items():
                self.send_header(name, str(value))
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_POST = do_PUT = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
