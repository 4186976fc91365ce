"""Lets in only this run's own page."""

import secrets

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 256 * 1024
# Scripts and styles lie under this and the token, so that a relative import carries the token by itself.
FILES_PREFIX = "/files/"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """The token keeps out other users of the machine. Host and Origin keep out other sites in the same browser."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        app = self._app if refusal is None else JSONResponse({"error": refusal[1]}, refusal[0])
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host, length = headers.get("host"), headers.get("content-length", "")
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "This server answers only its own page."
        token = headers.get("x-suffice-token") or QueryParams(scope["query_string"]).get("token", "")
        if scope["path"].startswith(FILES_PREFIX):
            token = scope["path"].removeprefix(FILES_PREFIX).partition("/")[0]
        if not secrets.compare_digest(token.encode(), self._token):
            return 403, "This address is out of date or incomplete. Open the one that suffice printed when it started."
        if scope["method"] == "POST" and (not length.isdecimal() or "transfer-encoding" in headers):
            return 411, "A request must state its length."
        if length.isdecimal() and int(length) > MAX_REQUEST_BYTES:
            return 413, f"A request may hold at most {MAX_REQUEST_BYTES // 1024} KB."
        return None
