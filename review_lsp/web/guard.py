"""Who may see the page: a browser on this machine that holds the token, and no other site in it."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from review_lsp.core.language import _

ADDRESS = "127.0.0.1"
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # any port, since ssh may forward another one
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # the token is in the address, and the preview is another site
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Access:
    """The token travels in each address. A cookie would also go to every other port, such as the preview's."""

    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(24)
        self._port = "" if port == 80 else f":{port}"
        self._tickets: set[str] = set()

    @property
    def url(self) -> str:
        return self._url(self.token)

    def ticket_url(self) -> str:
        """Good for one visit, since other users of the machine can read a browser's command line."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return self._url(ticket)

    def _url(self, token: str) -> str:
        return f"http://{ADDRESS}{self._port}/?token={token}"

    def turn_away(self, request: Request) -> Response | None:
        host, token = request.headers.get("host", "").lower(), request.query_params.get("token", "")
        if _LOOPBACK.fullmatch(host) and request.headers.get("origin") in (None, f"http://{host}"):
            # Scripts import each other by plain names, and hold nothing of the review.
            if request.scope["path"].startswith("/static/") or secrets.compare_digest(
                token.encode(), self.token.encode()
            ):
                return None
            if token in self._tickets:
                self._tickets.remove(token)
                return RedirectResponse(self.url, 303)
        return PlainTextResponse(_("Forbidden. Open the address that `review-lsp web` printed."), 403)


def guarded(app: ASGIApp, access: Access) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (access.turn_away(Request(scope)) or app)(scope, receive, send_with_headers)

    return answer
