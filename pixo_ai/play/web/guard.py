"""Keep other sites and oversized requests away from a server that runs on a person's own machine."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 128 * 1024
LOOPBACK = ("127.0.0.1", "localhost", "::1")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Guard:
    def __init__(self, app: ASGIApp, names: Collection[str] = (), is_public: bool = False) -> None:
        self.app = app
        self.names = {*LOOPBACK, *map(str.lower, names)}
        self.is_public = is_public

    def objection(self, method: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "")
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        # A bare address cannot be another site's name, rebound to this machine.
        if name not in self.names and not (self.is_public and is_address(name)):
            return 400, "This server does not answer to that host name. Start it with --allow-host to add one."
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return 403, "Requests from other sites are refused."
        if method not in ("GET", "HEAD"):
            length = headers.get("content-length", "")
            if "transfer-encoding" in headers or not length.isdecimal():
                return 411, "A request must state its length."
            if len(length) > 9 or int(length) > MAX_BODY:
                return 413, f"A request may hold {MAX_BODY // 1024} kB at most."
            if headers.get("content-type", "").split(";")[0].strip() != "application/json":
                return 415, "Send JSON, as application/json."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        objection = self.objection(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        app = JSONResponse({"error": objection[1]}, objection[0]) if objection else self.app
        await app(scope, receive, send_with_headers)
