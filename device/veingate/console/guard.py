"""What every request must pass before any route sees it, and the headers of every answer."""

import re
from collections.abc import Iterable

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from veingate.site.spreadsheet import LARGEST_FILE

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
LARGEST_BODY = 64_000
_UPLOADS = ("/import", "/api/import")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, hostnames: Iterable[str]) -> None:
        self._app = app
        self._hostnames = LOOPBACK_NAMES | {name.lower().strip("[]") for name in hostnames}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "max-age=300" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        # Any other name may be a stranger's, pointed at this computer.
        if hostname(headers) not in {*self._hostnames, scope["server"][0]}:
            return PlainTextResponse("Unknown host. Add it to `hostnames` in [console].", 400)
        if scope["method"] not in ("GET", "HEAD") and _from_another_site(headers):
            return PlainTextResponse("Another site sent this request, so it was ignored.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("Send the request with a Content-Length.", 411)
        largest = LARGEST_BODY + (LARGEST_FILE if scope["path"] in _UPLOADS else 0)
        if int(headers.get("content-length", 0)) > largest:
            return PlainTextResponse(f"Too large: the limit is {largest // 1000:,} kB.", 413)
        return None


def hostname(headers: Headers) -> str:
    found = re.fullmatch(r"(\[[0-9a-f:]+\]|[\w.-]+)(:\d+)?", headers.get("host", "").lower())
    return found[1].strip("[]") if found else ""


def _from_another_site(headers: Headers) -> bool:
    """Browsers always say so in one of these. Other programs send neither, and hold no cookie."""
    host = headers["host"].lower()
    origin = headers.get("origin", f"://{host}").partition("://")[2].lower()
    return origin != host or headers.get("sec-fetch-site") in ("cross-site", "same-site")
