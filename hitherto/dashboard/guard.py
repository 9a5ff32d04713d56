"""Letting in only the holder of the token, from our own pages."""

import hmac

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp

POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard(BaseHTTPMiddleware):
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        super().__init__(app)
        self.token, self.cookie = token, f"hitherto-{port}"  # a host's ports share their cookies
        self.hosts = [f"{name}:{port}" for name in ("127.0.0.1", "localhost")]

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        host = request.headers.get("host")
        has_token = self._is_token(request.query_params.get("token", ""))
        response: Response
        if host not in self.hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            response = PlainTextResponse("This answers only its own pages, on this machine.", 403)
        elif not (has_token or self._is_token(request.cookies.get(self.cookie, ""))):
            response = PlainTextResponse("Open the address that `hitherto dashboard` printed.", 401)
        else:
            response = await call_next(request)
            if has_token:
                response.set_cookie(self.cookie, self.token, httponly=True, samesite="strict")
        response.headers.update(HEADERS)
        return response

    def _is_token(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(errors="replace"), self.token.encode())
